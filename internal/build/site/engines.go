package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"slices"
	"sync"
)

// The engines' files. A page asks for the lean one first. web/src/hostcheck.js names them too.
const (
	leanFile  = "hostcheck-lean.wasm.gz"
	wholeFile = "hostcheck.wasm.gz"
)

// engines are the two builds of the WebAssembly module.
type engines struct{ lean, whole []byte }

func (e engines) with(sections []byte) engines {
	return engines{slices.Concat(e.lean, sections), slices.Concat(e.whole, sections)}
}

func (e engines) compressed() (packed engines) {
	var both sync.WaitGroup
	both.Go(func() { packed.lean = compress(e.lean) })
	both.Go(func() { packed.whole = compress(e.whole) })
	both.Wait()
	return packed
}

// customSection is a section that may follow any WebAssembly module, and that JavaScript can read by name.
func customSection(name, content string) []byte {
	payload := append(binary.AppendUvarint(nil, uint64(len(name))), name+content...)
	return append(binary.AppendUvarint([]byte{0}, uint64(len(payload))), payload...)
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid, and a buffer takes every write
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed.Bytes()
}
