package main

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
)

func TestACopyInBrotliLastsAsLongAsItsEngine(t *testing.T) {
	folder := t.TempDir()
	lean, whole := brotliPath(folder, leanFile), brotliPath(folder, wholeFile)
	files := map[string][]byte{leanFile: compress([]byte("lean")), wholeFile: compress([]byte("whole"))}
	longAgo := time.Unix(1e9, 0)
	if err := errors.Join(dropStaleBrotli(folder, files), addBrotli(folder, files), os.Chtimes(whole, longAgo, longAgo)); err != nil {
		t.Fatal(err)
	}

	files[leanFile] = compress([]byte("rebuilt"))
	if err := dropStaleBrotli(folder, files); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(lean); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the copy of an older engine is left: %v", err)
	}

	if err := addBrotli(folder, files); err != nil {
		t.Fatal(err)
	}
	packed, _ := os.ReadFile(lean)
	if held, err := io.ReadAll(brotli.NewReader(bytes.NewReader(packed))); err != nil || string(held) != "rebuilt" {
		t.Errorf("the copy holds %q, %v", held, err)
	}
	if info, err := os.Stat(whole); err != nil || !info.ModTime().Equal(longAgo) {
		t.Errorf("an engine that had not changed was packed again: %v", err)
	}
}
