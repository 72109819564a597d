package main

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
)

// tableMagic starts the table of functions that Go has written since 1.20, with 8-byte pointers.
const tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

// Offsets in the runtime's pcHeader, and in its _func.
const (
	headerCount, headerTables, headerFuncs = 8, 56, 64

	funcStack, funcFile, funcLine, funcDataCount, funcStartLine, funcData = 16, 20, 24, 28, 36, 44
)

// dropLineNumbers zeroes the tables that give a program counter's file and line, which no linker flag drops.
// The runtime takes a missing one for "?", so a crash still names its functions. The tables that
// the collector and the stacks need stay. The module's data segments must have been joined.
func dropLineNumbers(module []byte) error {
	if bytes.Count(module, []byte(tableMagic)) != 1 {
		return errLayout
	}
	header := module[bytes.Index(module, []byte(tableMagic)):]
	number := func(data []byte, at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }
	tables := header[number(header, headerTables):number(header, headerFuncs)]
	funcs := header[number(header, headerFuncs):]

	// Functions share equal tables, so one is needed if any of its uses is.
	needed := map[int]bool{}
	var lineTables []int
	for i := range number(header, headerCount) {
		f := funcs[number(funcs, 8*i+4):]
		if number(f, 0) != number(funcs, 8*i) { // both are the function's entry
			return errLayout
		}
		needed[number(f, funcStack)] = true
		for j := range number(f, funcDataCount) {
			needed[number(f, funcData+4*j)] = true
		}
		lineTables = append(lineTables, number(f, funcFile), number(f, funcLine))
		for _, field := range []int{funcFile, funcLine, funcStartLine} {
			clear(f[field : field+4])
		}
	}
	starts := slices.AppendSeq(append(lineTables, len(tables)), maps.Keys(needed))
	slices.Sort(starts)
	starts = slices.Compact(starts)
	for i, start := range starts[:len(starts)-1] {
		if !needed[start] {
			clear(tables[start:starts[i+1]])
		}
	}
	return nil
}
