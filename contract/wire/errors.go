package wire

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Limits on one message.
const (
	MaxMessage  = 64 << 20 // bytes
	MaxDepth    = 64       // the top value is at depth 0
	MaxOpenKeys = 1 << 14  // entries of the maps that are open at one point

	// MaxKeys is more keys than any message may have.
	//
	// Deprecated: the limit is [MaxOpenKeys].
	MaxKeys = 1 << 20

	// maxValues allows 64 MiB of float64 waypoints, or three 720p pictures as plain lists.
	maxValues = 12_000_000
	maxLists  = 3_000_000
	// maxOthers bounds the values that are neither lists nor numbers in a list, which cost the rules far more.
	maxOthers = 1_500_000
)

// LimitError reports input past a limit of hostcheck's own. It says nothing
// about whether the input conforms.
type LimitError struct {
	Message string
	// TooDeep marks nesting past MaxDepth, which some contracts forbid too.
	TooDeep bool
	Offset  int
}

func (e *LimitError) Error() string { return e.Message }

// TooLarge is the error for a thing ("a declaration") of size bytes that is
// past a limit of whole MiB.
func TooLarge(thing string, size, limit int) *LimitError {
	return &LimitError{Message: fmt.Sprintf("%d bytes is past hostcheck's limit of %d MiB for %s", size, limit>>20, thing)}
}

func tooDeep(offset int) *LimitError {
	return &LimitError{
		Message: fmt.Sprintf("the value at byte %d is past hostcheck's limit of %d levels of nesting", offset, MaxDepth),
		TooDeep: true, Offset: offset,
	}
}

// tally counts the values of a message, keys included, while it is parsed.
type tally struct{ values, lists, others int }

func (t *tally) isOver() bool {
	return t.values > maxValues || t.lists > maxLists || t.others > maxOthers
}

func (t *tally) tooMany(offset int) *LimitError {
	limit, things := maxValues, "values"
	switch {
	case t.lists > maxLists:
		limit, things = maxLists, "lists"
	case t.others > maxOthers:
		limit, things = maxOthers, "values besides its lists of numbers"
	}
	message := fmt.Sprintf("by byte %d the message is past hostcheck's limit of %d %s", offset, limit, things)
	return &LimitError{Message: message, Offset: offset}
}

// Problem is the kind of a syntax error.
type Problem uint8

// The kinds of syntax error.
const (
	Malformed   Problem = iota // bytes that the format does not allow
	Empty                      // no value at all
	Truncated                  // the bytes end inside a value
	Trailing                   // bytes follow the value
	InvalidUTF8                // in a string
)

// SyntaxError reports bytes that are not exactly one value.
type SyntaxError struct {
	Format  Format
	Problem Problem
	Span    Span
	// Message says what is wrong, without the position. Fix says how to mend it.
	Message, Fix string
	// Line and Column are those of Span, in JSON only.
	Line, Column int
}

func (e *SyntaxError) Error() string {
	switch {
	case e.Problem == Empty:
		return e.Message
	case e.Format == JSON:
		return fmt.Sprintf("broken JSON at line %d, column %d: %s", e.Line, e.Column, e.Message)
	}
	return fmt.Sprintf("broken msgpack at byte %d: %s", e.Span.Offset, e.Message)
}

func (d *document) syntaxError(problem Problem, offset, length int, message, fix string) *SyntaxError {
	offset = min(offset, len(d.data))
	e := &SyntaxError{
		Format: d.format, Problem: problem, Message: message, Fix: fix,
		Span: Span{offset, min(length, len(d.data)-offset)},
	}
	if d.format == JSON {
		e.Line, e.Column = Position(d.data, offset)
	}
	return e
}

// Position gives the line and column of a byte offset in UTF-8 text. Both
// count from 1, and the column counts characters.
func Position(text []byte, offset int) (line, column int) {
	before := text[:min(offset, len(text))]
	start := bytes.LastIndexByte(before, '\n') + 1
	return bytes.Count(before, []byte{'\n'}) + 1, utf8.RuneCount(before[start:]) + 1
}

// firstInvalid is the offset of the first byte of text that is not UTF-8.
func firstInvalid(text []byte) int {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
	return len(text)
}
