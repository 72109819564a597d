package loongforge

import (
	"bytes"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

const tracebackStart = "Traceback (most recent call last):"

// IsTraceback reports whether text is a Python traceback, which is how these servers report a crash.
func IsTraceback(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte(tracebackStart))
}

// LastLine finds the line of a text frame that says most: the last one, which
// in a traceback names the exception.
func LastLine(text []byte) wire.Span {
	trimmed := bytes.TrimRight(text, " \t\r\n")
	start := bytes.LastIndexByte(trimmed, '\n') + 1
	return wire.Span{Offset: start, Length: len(trimmed) - start}
}

// isPickle knows the opening and the end of pickle protocols 2 to 5.
func isPickle(data []byte) bool {
	return len(data) > 3 && data[0] == 0x80 && data[1] >= 2 && data[1] <= 5 && data[len(data)-1] == '.'
}

const fixPack = "Send each message as one binary frame that holds msgpack.packb(message)."

// ReviewSyntax words the fault of a binary frame that is not one msgpack value.
func ReviewSyntax(fs *contract.Findings, data []byte, err *wire.SyntaxError) {
	whole := contract.Finding{Level: contract.Fail, Span: wire.Span{Length: len(data)}, Fix: fixPack}
	if value, _ := wire.Parse(wire.JSON, data); value.Kind() == wire.Map {
		whole.Message = "the frame holds JSON, not msgpack: the client cannot unpack it"
		fs.Add(whole)
	} else if isPickle(data) {
		whole.Message = "the frame is a Python pickle, not msgpack: the client cannot unpack it, and hostcheck never loads one"
		fs.Add(whole)
	} else {
		fs.Syntax(err)
	}
}

// ReviewKeys judges the keys of a whole message, as msgpack.unpackb does by default.
func ReviewKeys(fs *contract.Findings, v wire.Value) {
	for _, key := range v.Quirks(wire.OtherKey) {
		fs.Fail(key, "has the key %s, which is neither str nor bin: msgpack.unpackb refuses the whole frame", key).
			WithFix("Make every key a string.").WithCode("{str(key): value for key, value in mapping.items()}")
	}
}

// walk visits every value below v, and v itself, until visit refuses to go into one. It steps over lists of numbers.
func walk(v wire.Value, visit func(wire.Value) bool) {
	if !visit(v) || v.OnlyNumbers() {
		return
	}
	switch v.Kind() {
	case wire.Array:
		for _, item := range v.Items() {
			walk(item, visit)
		}
	case wire.Map:
		for _, value := range v.Entries() {
			walk(value, visit)
		}
	}
}
