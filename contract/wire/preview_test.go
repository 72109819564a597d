package wire_test

import (
	"math"
	"strings"
	"testing"

	"hostcheck/contract/wire"
)

func TestFloatsAreWrittenAsPythonWritesThem(t *testing.T) {
	for f, want := range map[float64]string{
		0: "0.0", 0.0001: "0.0001", 0.00009: "9e-05", -0.00009: "-9e-05", 1234567.5: "1234567.5",
		1e15: "1000000000000000.0", 1e16: "1e+16", math.Inf(1): "Infinity", math.NaN(): "NaN",
	} {
		if got := string(wire.Encode(wire.JSON, f)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhereAPreviewIsCut(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	for text, want := range map[string]string{
		`"` + x(60) + `"`:     `"` + x(60) + `"`,
		`"` + x(61) + `"`:     `"` + x(60) + `…"`,
		`"` + x(59) + `é"`:    `"` + x(59) + `…"`,
		`["` + x(55) + `",1]`: `["` + x(55) + `", 1]`,
		`["` + x(56) + `",1]`: `["` + x(56) + `", …]`,
	} {
		if got := js(t, text).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for text, want := range map[string]string{x(300): x(300), x(301): x(300) + "…", strings.Repeat("\x80", 301): "…"} {
		if got := wire.Quote(text); got != `"`+want+`"` {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
