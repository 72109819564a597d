package intake

import (
	"bytes"
	"strconv"
	"strings"
)

// layout is how the lines of a dump show their bytes. With neither field set, they are groups of digits.
type layout struct {
	// cellsInLine is the number of bytes in a full line of od -c or hexdump -c.
	cellsInLine int
	// wordsInLine and wordDigits are those of xxd -e, whose words are little-endian.
	wordsInLine, wordDigits int
}

// cellWidth is the columns that od -c gives each byte.
const cellWidth = 4

// A cell is a character, an escape, an octal byte, or a hex one when od shows both.
var cellsText = pattern(`^(?: {3}.| {2}(?:\\[0abfnrtv]|[[:xdigit:]]{2}|\*\*)| [0-3][0-7]{2}){2,} *$`)

// chooseLayout reads the first line, after its offset.
func (d *dump) chooseLayout(at, end int) {
	const usualLine, longestLine, longestWord = 16, 2000, 32
	line := d.text[at:end]
	switch {
	case len(line) > longestLine:
	case cellsText().Match(line):
		d.cellsInLine = max(usualLine, len(bytes.TrimRight(line, " "))/cellWidth)
	case starts(line, ": "):
		// Only the column of text tells xxd -e from xxd -g4.
		words := dump{text: d.text, layout: layout{wordsInLine: len(line), wordDigits: min(countHex(line[2:]), longestWord)}}
		words.readLine(at, end)
		groups := dump{text: d.text}
		groups.readLine(at, end)
		if words.wordDigits > 2 && words.isShownIn(line) && !groups.isShownIn(line) {
			d.wordDigits, d.wordsInLine = words.wordDigits, (2*len(words.data)+words.wordDigits-1)/words.wordDigits
		}
	}
}

// isShownIn reports whether a line of xxd ends in the text of the bytes that were read.
func (d *dump) isShownIn(line []byte) bool {
	text := bytes.Clone(d.data)
	for i, b := range text {
		if b < ' ' || b > '~' {
			text[i] = '.'
		}
	}
	return bytes.HasSuffix(bytes.TrimRight(line, " "), bytes.TrimRight(text, " "))
}

// readLine reads the bytes of one line, after its offset.
func (d *dump) readLine(at, end int) {
	switch {
	case d.cellsInLine > 0:
		d.cells(at, at+len(bytes.TrimRight(d.text[at:end], " ")))
	case d.wordDigits > 0:
		d.words(at+len(": "), end)
	default:
		d.groups(at, end)
	}
}

// words reads a line of xxd -e. A last word that is not whole is set to the right of its place.
func (d *dump) words(at, end int) {
	for range d.wordsInLine {
		if at+d.wordDigits > end {
			return
		}
		digits := bytes.TrimLeft(d.text[at:at+d.wordDigits], " ")
		if len(digits) == 0 || len(digits)%2 != 0 || countHex(digits) < len(digits) {
			return
		}
		word := make([]byte, len(digits)/2)
		for i := range word {
			word[len(word)-1-i] = byte(hexDigit(digits[2*i])<<4 | hexDigit(digits[2*i+1]))
		}
		d.add(at+d.wordDigits-len(digits), len(digits), word...)
		if len(digits) < d.wordDigits {
			return
		}
		at += d.wordDigits + 1
	}
}

// cells reads a line of od -c. BSD's shows a character of several bytes once, and ** for each further byte.
func (d *dump) cells(at, end int) {
	var cell []rune
	start := at
	for i, r := range string(d.text[at:end]) {
		cell = append(cell, r)
		if len(cell) < cellWidth {
			continue
		}
		next := min(at+i+len(string(r)), end)
		if content := cellBytes(strings.TrimLeft(string(cell), " ")); len(content) > 0 {
			d.add(start, next-start, content...)
		}
		cell, start = cell[:0], next
	}
}

func cellBytes(cell string) []byte {
	switch {
	case cell == "":
		return []byte{' '}
	case cell == "**":
		return nil
	case len(cell) == 2 && cell[0] == '\\':
		if i := strings.IndexByte("0abfnrtv", cell[1]); i >= 0 {
			return []byte{"\x00\a\b\f\n\r\t\v"[i]}
		}
	case len(cell) == 2 || len(cell) == 3:
		base := 16
		if len(cell) == 3 {
			base = 8
		}
		if b, err := strconv.ParseUint(cell, base, 8); err == nil {
			return []byte{byte(b)}
		}
	}
	return []byte(cell)
}

// restoreSpaces adds the spaces with which the last line of od -c ended, and
// which no terminal shows, up to an offset or the line's full length.
func (d *dump) restoreSpaces(at, offset int) {
	for len(d.data) > 0 && len(d.data) < min(offset, d.lastLine+d.cellsInLine) {
		d.add(at, 0, ' ')
	}
}

// groups reads the digits of one line, up to the column that shows them as text.
func (d *dump) groups(at, end int) {
	xxd := at < end && d.text[at] == ':'
	if xxd {
		at++
	}
	for count := 0; at < end; count++ {
		start := skipSpace(d.text[:end], at)
		size := countHex(d.text[start:end])
		// A wide gap comes before the text, but also halves a line of hexdump -C and spreads that of hexdump -x.
		if wide := start-at > 1; size < 2 || wide && count > 0 && (xxd || size == 2 && (count != 8 || start-at > 2)) {
			return
		}
		at = start + size
		if !xxd && size > 2 {
			d.word(start, size)
			continue
		}
		for i := start; i+1 < at; i += 2 {
			d.add(i, 2, byte(hexDigit(d.text[i])<<4|hexDigit(d.text[i+1])))
		}
	}
}

// word reads a group of od or hexdump that is a number: an octal byte, or a little-endian word.
func (d *dump) word(at, size int) {
	base, width := 16, size/2
	if size%3 == 0 {
		base, width = 8, size/3
	}
	n, err := strconv.ParseUint(string(d.text[at:at+size]), base, 64)
	if err != nil || size > 16 {
		return
	}
	word := make([]byte, width)
	for i := range word {
		word[i] = byte(n >> (8 * i))
	}
	d.add(at, size, word...)
}
