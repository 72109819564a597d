package main

import (
	"bytes"
	"slices"
	"testing"
)

func TestJoinSegments(t *testing.T) {
	module := func(section ...byte) []byte {
		return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"), []byte{1, 1, 0, dataSection, byte(len(section))}, section, []byte{0, 1, 0})
	}
	got, err := joinSegments(module(3,
		0, opConst, 0xc3, 0, opEnd, 1, 'c', // at 67
		0, opConst, 0xc0, 0, opEnd, 2, 'a', 'b', // at 64, which needs a second byte to stay positive
		0, opConst, 0x80, 0x80, 1, opEnd, 1, 'z')) // at 16384
	want := module(2,
		0, opConst, 0xc0, 0, opEnd, 4, 'a', 'b', 0, 'c',
		0, opConst, 0x80, 0x80, 1, opEnd, 1, 'z')
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := joinSegments(module(1, 1, 1, 'p')); err == nil {
		t.Error("a passive segment must be refused")
	}
}
