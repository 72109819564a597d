package intake

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"hostcheck/contract/wire"
)

// A form takes off one layer. It returns no pieces if the layer is not its own.
// Its error is a limit, or a recording that cannot be read.
type form func(*reader, piece) ([]piece, error)

// plain makes a form of a reader that cannot fail.
func plain(read func(piece) []piece) form {
	return func(_ *reader, p piece) ([]piece, error) { return read(p), nil }
}

// forms are tried in order. What one finds is offered to them all again, which is how they compose.
var forms = []form{
	(*reader).gunzip,
	plain(readByteOrderMark),
	(*reader).readRecording,
	readBare,
	plain(readCarriageReturns),
	plain(readColours),
	plain(readIndented),
	(*reader).undump,
	refuseLongText,
	plain(readFences),
	plain(readMeter),
	plain(readTerminal),
	readPython,
	plain(readQuoted),
	plain(readHex),
	plain(readBase64),
}

// maxLayers bounds how many forms may lie around a message.
const maxLayers = 8

var errLayers = errors.New("it is past hostcheck's limit of 8 layers of packing and quoting")

// peel returns the innermost pieces of p.
func (r *reader) peel(p piece) ([]piece, error) {
	if p.last || p.body == nil {
		return []piece{p}, nil
	}
	if len(p.forms) > maxLayers {
		return nil, errLayers
	}
	for _, read := range forms {
		found, err := read(r, p)
		if err != nil {
			return nil, err
		}
		var pieces []piece
		for _, inner := range found {
			innermost, err := r.peel(inner)
			if err != nil {
				return nil, err
			}
			pieces = append(pieces, innermost...)
		}
		if len(pieces) > 0 {
			return pieces, nil
		}
	}
	return []piece{p}, nil
}

// readBare ends the search at a message that needs no reading. The body keeps
// what was parsed, so the checks do not scan it again.
func readBare(_ *reader, p piece) ([]piece, error) {
	if size := len(p.body.Data); size > wire.MaxMessage {
		return nil, wire.TooLarge("a message", size, wire.MaxMessage)
	}
	if p.body.Value().Kind() != wire.Map {
		return nil, nil
	}
	p.last = true
	return []piece{p}, nil
}

// maxTextLines bounds the text that is searched for messages a line at a time.
const maxTextLines = 500_000

func refuseLongText(_ *reader, p piece) ([]piece, error) {
	if bytes.Count(p.body.Data, []byte("\n")) > maxTextLines && !p.startsAsMessage() && utf8.Valid(p.body.Data) {
		return nil, fmt.Errorf("it is past hostcheck's limit of %d lines for a log or a terminal's text: give only the part that matters", maxTextLines)
	}
	return nil, nil
}
