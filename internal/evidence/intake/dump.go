package intake

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// A dump's first line has the offset 0, and then groups of digits.
var dumpStart = pattern(`^0{4,16}(?::|\s)\s*[[:xdigit:]]{2}`)

// dump reads the output of xxd, hexdump and od.
type dump struct {
	text []byte
	decoded
	base     int // of the offsets, once a line has shown it
	lastLine int // where the bytes of the previous line start
	layout
}

func (r *reader) undump(p piece) ([]piece, error) {
	d := dump{text: p.body.Data}
	at := skipSpace(d.text, 0)
	if !starts(d.text[at:], "0000") {
		return nil, nil
	}
	line, _ := lineAt(d.text, at)
	offsetSize := countHex(line)
	d.chooseLayout(at+offsetSize, at+len(line))
	if d.cellsInLine == 0 && !dumpStart().Match(first(d.text[at:], 100)) {
		return nil, nil
	}
	d.data = make([]byte, 0, len(d.text)/4)
	for star, next := -1, 0; at < len(d.text); at = skipSpace(d.text, next) {
		line, next = lineAt(d.text, at)
		size := countHex(line)
		if size != offsetSize && at > 1 && string(d.text[at-2:at]) == "  " && !starts(line, "*") && promptSize(line) < 0 {
			continue // the same bytes in od's second format
		}
		if string(bytes.TrimSpace(line)) == "*" {
			star = at
			d.restoreSpaces(at, math.MaxInt)
			continue
		}
		if size < 4 || size < len(line) && line[size] != ':' && !isSpace(line[size]) {
			if holds(line, "...", "…") {
				return p.spoilt(Wrong{
					What: "a hex dump that is abridged with ...",
					Fix:  fixSaveBytes, At: between(at, at+len(line)),
				}), nil
			}
			break // a prompt
		}
		final := len(bytes.TrimSpace(line)) == size
		if !final {
			d.restoreSpaces(at, math.MaxInt)
		}
		offset := d.offset(string(line[:size]))
		if star >= 0 && offset > min(r.room, wire.MaxMessage) {
			return nil, fmt.Errorf("it unpacks past hostcheck's limit of %d MiB for a message, or %d MiB for all inputs",
				wire.MaxMessage>>20, checks.MaxRun>>20)
		}
		if star >= 0 {
			d.repeat(star, offset)
		} else {
			d.restoreSpaces(at, offset)
		}
		if final && offset == len(d.data)-1 && offset > 0 { // the last word was padded
			d.data = d.data[:offset]
		}
		if offset != len(d.data) {
			return p.spoilt(Wrong{
				What: fmt.Sprintf("a hex dump that lacks some lines after byte %d, or has a layout that hostcheck does not read", len(d.data)),
				Fix:  fixSaveBytes, At: between(at, at+size),
			}), nil
		}
		d.lastLine, star = len(d.data), -1
		d.readLine(at+size, at+len(line))
	}
	r.room -= max(len(d.data)-len(d.text), 0)
	p.exact = true
	return []piece{p.inner("a hex dump", d.body(p.body))}, nil
}

func countHex(text []byte) (n int) {
	for n < len(text) && hexDigit(text[n]) >= 0 {
		n++
	}
	return n
}

// offset reads a line's offset, which od writes in octal or decimal. It is -1 if it is no number.
func (d *dump) offset(text string) int {
	for _, base := range []int{16, 8, 10} {
		if d.base != 0 && base != d.base {
			continue
		}
		n, err := strconv.ParseUint(text, base, 31)
		switch gap := len(d.data) - int(n); {
		case err != nil:
		case base == d.base || d.base == 0 && len(d.data) < 8 && (gap == 0 || gap == 1):
			return int(n)
		case d.base == 0 && (gap == 0 || gap == 1):
			d.base = base
			return int(n)
		}
	}
	if n, err := strconv.ParseUint(text, 16, 31); err == nil {
		return int(n)
	}
	return -1
}

// repeat fills in the lines that a star stands for.
func (d *dump) repeat(star, offset int) {
	line := d.data[d.lastLine:]
	if len(line) == 0 || len(d.data)+len(line) > offset {
		return
	}
	d.mark(star, 1, 0)
	d.data = append(d.data, bytes.Repeat(line, (offset-len(d.data))/len(line))...)
}
