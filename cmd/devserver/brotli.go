package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"

	"github.com/andybalholm/brotli"
)

// repackEngines has the site pack each engine with brotli too. That takes about
// a minute for each, so it goes on in the background, and gzip is served meanwhile.
func (s *site) repackEngines() {
	s.repack = true
	names, _ := fs.Glob(s.files, "*"+engineEnding) // the pattern is valid
	for _, name := range names {
		if info, err := fs.Stat(s.files, name); err == nil {
			_, _ = s.load(name, info) // a request for the file reports the error
		}
	}
}

const engineEnding = ".wasm.gz"

// repack unpacks the file and packs it with brotli. A file that is not gzip is left as it is.
func (a *asset) repack() {
	unpacked, err := gzip.NewReader(bytes.NewReader(a.plain))
	if err != nil {
		return
	}
	const window = 24 // 16 MiB, which holds a whole engine
	var packed bytes.Buffer
	writer := brotli.NewWriterOptions(&packed, brotli.WriterOptions{Quality: brotli.BestCompression, LGWin: window})
	_, err = io.Copy(writer, unpacked)
	if err == nil && writer.Close() == nil {
		a.brotli.Store(new(packed.Bytes()))
	}
}
