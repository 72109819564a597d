package intake

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// A printed dict is told from JSON by its first key. With a double-quoted one it is JSON, and a True in it is a mistake.
var pythonStart = pattern(`^(?:\w*Dict\()?\{\s*(?:b?'|b")`)

// maxPrinted bounds a printout, which costs ten times as much to read as a message.
const maxPrinted = 4 << 20

// readPython turns a printed dict into msgpack, the format that can hold all that it shows.
func readPython(_ *reader, p piece) ([]piece, error) {
	text := p.body.Data
	if p.exact || !holds(first(trimmed(text), 20), "{") || !pythonStart().Match(first(trimmed(text), 200)) {
		return nil, nil
	}
	if len(text) > maxPrinted {
		return nil, wire.TooLarge("a printed dict", len(text), maxPrinted)
	}
	py := &python{text: text, printout: p.body}
	py.pack = msgpack.NewEncoder(&py.out)
	err := py.value(0)
	if rest, _ := lineAt(text, py.at); err == nil && skipSpace(text, py.at) < len(text) && (!p.loose || len(trimmed(rest)) > 0) {
		py.space()
		err = py.unexpected("the end")
	}
	var broken *pythonError
	switch {
	case err == nil:
		body := derive(p.body, py.out.Bytes(), py.locate)
		body.Printed, p.last, p.python = true, true, py
		return []piece{p.inner("a printed Python dict", body)}, nil
	case !errors.As(err, &broken):
		return nil, err
	case broken.isJSON:
		return nil, nil
	}
	return p.spoilt(broken.Wrong), nil
}

// pythonError is text that is no Python literal.
type pythonError struct {
	Wrong
	// isJSON marks text with both a word such as true and keys in double quotes: JSON with one wrong quote.
	isJSON bool
}

func (e *pythonError) Error() string { return e.What }

// placed ties the packed bytes of a value to its text.
type placed struct{ at, end, from, to int32 }

// python transcodes a literal. Writes to out cannot fail.
type python struct {
	printout *checks.Body
	text     []byte
	at       int
	out      bytes.Buffer
	pack     *msgpack.Encoder
	values   []placed // by at
}

func (py *python) locate(span wire.Span) wire.Span {
	i := sort.Search(len(py.values), func(i int) bool { return int(py.values[i].at) > span.Offset })
	v := py.values[max(i-1, 0)]
	if int(v.at) == span.Offset && span.Length <= 1 && span.End() < int(v.end) { // an opening bracket
		return wire.Span{Offset: int(v.from), Length: span.Length}
	}
	return between(int(v.from), int(v.to))
}

func (py *python) space() { py.at = skipSpace(py.text, py.at) }

// take steps over a token if it is next.
func (py *python) take(token string) bool {
	py.space()
	if !starts(py.text[py.at:], token) {
		return false
	}
	py.at += len(token)
	return true
}

// word is the number or dotted name that comes next.
func (py *python) word() string {
	end := py.at
	for ; end < len(py.text); end++ {
		if b := py.text[end]; (b|0x20 < 'a' || b|0x20 > 'z') && (b < '0' || b > '9') && b != '.' && b != '-' && b != '+' && b != '_' {
			break
		}
	}
	return string(py.text[py.at:end])
}

func (py *python) unexpected(wanted string) error {
	word := py.word()
	at := within(wire.Span{Offset: py.at, Length: max(len(word), 1)}, len(py.text))
	e := &pythonError{Wrong: Wrong{At: at, mistyped: true}}
	inPython := map[string]string{"true": "True", "false": "False", "null": "None"}[word]
	switch {
	case inPython != "":
		e.isJSON = holds(py.text, `":`) && !holds(py.text, "True", "False", "None")
		e.What = "a Python dict that is broken: " + word + " is JSON's word"
		e.Fix = "Write " + inPython + ". If the text is meant as JSON, put every string in double quotes instead."
	case starts(py.text[py.at:], "...", "…"):
		e.Wrong = Wrong{At: at, What: "a printout that is abridged with ..., so some values are left out", Fix: fixSaveBytes}
	case py.at == len(py.text):
		e.At = wire.Span{Offset: len(bytes.TrimRight(py.text, " \t\r\n")) - 1, Length: 1}
		e.What = "a printed Python dict that is truncated: it ends where " + wanted + " should follow"
		e.Fix = "Copy the whole printout, up to its last closing bracket."
	default:
		e.What, e.Fix = "a printed Python dict that is broken: expected "+wanted, "Print only plain values, lists and dicts, or save the host's own bytes."
	}
	return e
}

func (py *python) value(depth int) error {
	py.space()
	if depth > wire.MaxDepth {
		return &wire.LimitError{Message: fmt.Sprintf("the value at byte %d is past hostcheck's limit of %d levels of nesting", py.at, wire.MaxDepth)}
	}
	if py.out.Len() > wire.MaxMessage {
		return wire.TooLarge("a message", py.out.Len(), wire.MaxMessage)
	}
	if py.isGrouped() {
		return py.grouped(depth)
	}
	i := len(py.values)
	py.values = append(py.values, placed{at: int32(py.out.Len()), from: int32(py.at)})
	var err error
	switch {
	case py.take("{"):
		err = py.container(msgpcode.Map32, "}", depth)
	case py.take("["):
		err = py.container(msgpcode.Array32, "]", depth)
	case py.take("("):
		err = py.container(msgpcode.Array32, ")", depth)
	case isQuote(py.text[py.at:]):
		err = py.quoted()
	default:
		err = py.scalar(depth)
	}
	py.values[i].end, py.values[i].to = int32(py.out.Len()), int32(py.at)
	return err
}

// isGrouped reports whether brackets only hold the parts of a long string together, as pprint's do.
func (py *python) isGrouped() bool {
	if !starts(py.text[py.at:], "(") || !isQuote(trimmed(py.text[py.at+1:])) {
		return false
	}
	end, _, closed := unquote(py.text, skipSpace(py.text, py.at+1), &decoded{})
	return closed && starts(trimmed(py.text[end:]), ")")
}

func (py *python) grouped(depth int) error {
	py.take("(")
	err := py.value(depth)
	py.take(")")
	return err
}

// container writes the widest header, so that the count can be filled in afterwards.
func (py *python) container(code byte, closer string, depth int) error {
	header := py.out.Len() + 1
	py.out.Write([]byte{code, 0, 0, 0, 0})
	count := uint32(0)
	for ; !py.take(closer); count++ {
		if count > 0 && !py.take(",") {
			return py.unexpected("a comma or " + closer)
		}
		if py.take(closer) {
			break
		}
		err := py.value(depth + 1)
		if err == nil && code == msgpcode.Map32 {
			if !py.take(":") {
				return py.unexpected("a colon")
			}
			err = py.value(depth + 1)
		}
		if err != nil {
			return err
		}
	}
	binary.BigEndian.PutUint32(py.out.Bytes()[header:], count)
	return nil
}

func (py *python) quoted() error {
	var content decoded
	end, isBytes, closed := unquote(py.text, py.at, &content)
	py.at = end
	if !closed {
		return py.unexpected("a closing quote")
	}
	if isBytes {
		return py.pack.EncodeBytes(append([]byte{}, content.data...))
	}
	return py.pack.EncodeString(strings.ToValidUTF8(string(content.data), "\ufffd"))
}

func (py *python) scalar(depth int) error {
	word := py.word()
	start := py.at
	py.at += len(word)
	switch word {
	case "None":
		return py.pack.EncodeNil()
	case "True", "False":
		return py.pack.EncodeBool(word == "True")
	case "np.True_", "np.False_":
		py.numpyScalar("|b1", word == "np.True_")
		return nil
	}
	if !strings.Contains(word, ".") {
		if n, err := strconv.ParseInt(word, 10, 64); err == nil {
			return py.pack.EncodeInt(n)
		}
		if n, err := strconv.ParseUint(word, 10, 64); err == nil {
			return py.pack.EncodeUint(n)
		}
	}
	if word != "" && starts(py.text[py.at:], "(") {
		return py.call(word, start, depth)
	}
	if f, err := strconv.ParseFloat(word, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return py.pack.EncodeFloat64(f)
	}
	py.at = start
	return py.unexpected("a value")
}
