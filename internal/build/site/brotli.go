package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/andybalholm/brotli"
)

// qualities has the level of brotli for each engine. 10 packs an eighth tighter than 6 and takes
// twenty times as long, which is worth it only for the engine that a first visit waits for.
var qualities = map[string]int{leanFile: 10, wholeFile: 6}

// brotliPath is where the dev server looks for an engine's copy in brotli.
func brotliPath(folder, name string) string {
	return filepath.Join(folder, strings.TrimSuffix(name, ".gz")+".br")
}

// dropStaleBrotli removes each copy in brotli that does not hold the engine among files.
func dropStaleBrotli(folder string, files map[string][]byte) error {
	for name := range qualities {
		module, err := gunzip(files[name])
		if err != nil {
			return err
		}
		path := brotliPath(folder, name)
		packed, _ := os.ReadFile(path) // one that is missing holds nothing
		held, err := io.ReadAll(brotli.NewReader(bytes.NewReader(packed)))
		if err == nil && bytes.Equal(held, module) {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// addBrotli writes the copies in brotli that the folder lacks.
func addBrotli(folder string, files map[string][]byte) error {
	outcomes := make(chan error)
	for name, quality := range qualities {
		go func() { outcomes <- repack(brotliPath(folder, name), files[name], quality) }()
	}
	var err error
	for range qualities {
		err = errors.Join(err, <-outcomes)
	}
	return err
}

func repack(path string, gzipped []byte, quality int) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	module, err := gunzip(gzipped)
	if err != nil {
		return err
	}
	const window = 24 // 16 MiB, the most that browsers take
	var packed bytes.Buffer
	writer := brotli.NewWriterOptions(&packed, brotli.WriterOptions{Quality: quality, LGWin: window})
	_, _ = writer.Write(module) // a buffer takes every write
	_ = writer.Close()
	return os.WriteFile(path, packed.Bytes(), 0o644)
}

func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
