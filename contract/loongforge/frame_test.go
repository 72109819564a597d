package loongforge_test

import (
	"errors"
	"testing"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func TestAFrameThatIsNoMsgpackIsNamed(t *testing.T) {
	for frame, says := range map[string]string{
		`{"ok": true}`: "fail: the frame holds JSON, not msgpack",
		"\x80\x04N.":   "fail: the frame is a Python pickle",
		"\x80\n":       "Send exactly one packed value",
	} {
		var fs contract.Findings
		var syntax *wire.SyntaxError
		if _, err := wire.Parse(wire.Msgpack, []byte(frame)); !errors.As(err, &syntax) {
			t.Fatalf("%q gave %v", frame, err)
		}
		spec.ReviewSyntax(&fs, []byte(frame), syntax)
		expect(t, &fs, says)
	}
}

func TestTheLastLineOfAText(t *testing.T) {
	for text, want := range map[string]string{"": "", "one": "one", "one\ntwo \r\n\n": "two"} {
		if span := spec.LastLine([]byte(text)); text[span.Offset:span.End()] != want {
			t.Errorf("%q ends in %+v", text, span)
		}
	}
}
