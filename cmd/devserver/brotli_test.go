package main

import (
	"bytes"
	"io"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/andybalholm/brotli"
)

func TestAnEngineGoesInBrotliOnlyToABrowserThatTakesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		module := bytes.Repeat([]byte("\x00asm"), 100)
		s := newSite(fstest.MapFS{"a.wasm.gz": {Data: compress(module)}, "broken.wasm.gz": {Data: module}})
		s.repackEngines()
		synctest.Wait()

		taken := get(s, "/a.wasm.gz", "Accept-Encoding", "gzip, br")
		data, err := io.ReadAll(brotli.NewReader(taken.Body))
		if err != nil || !bytes.Equal(data, module) || taken.Header().Get("Content-Encoding") != "br" {
			t.Errorf("%v, %v", err, taken.Header())
		}
		plain := get(s, "/a.wasm.gz", "Accept-Encoding", "gzip, br;q=0")
		if !bytes.Equal(plain.Body.Bytes(), compress(module)) || plain.Header().Get("ETag") == taken.Header().Get("ETag") {
			t.Errorf("without brotli: %v", plain.Header())
		}
		if broken := get(s, "/broken.wasm.gz", "Accept-Encoding", "br"); !bytes.Equal(broken.Body.Bytes(), module) {
			t.Errorf("a file that is not gzip: %v", broken.Header())
		}
	})
}
