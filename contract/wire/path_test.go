package wire_test

import (
	"strconv"
	"strings"
	"testing"

	"hostcheck/contract/wire"
)

func TestATrailEndsAtTheInnermostValueThatHoldsTheByte(t *testing.T) {
	const text = `{"a": [10, 2], "b": 3}`
	const want = `-aaaaaa00aa1a--bbbbbb-` // by byte: the last key or index of its trail
	root, got := js(t, text), "-"
	for offset := 1; offset < len(text); offset++ {
		switch trail := root.Trail(offset); len(trail) {
		case 0:
			got += "-"
		case 1:
			got += trail[0].Key.Text()
		default:
			got += strconv.Itoa(trail[1].Index)
		}
	}
	if got != want {
		t.Errorf("got\n%s\n%s", text, got)
	}
	if step := root.Trail(strings.Index(text, "3"))[0]; step.Index != 1 || step.Value.Number() != "3" {
		t.Errorf("got %+v", step)
	}
}

func TestOnlyAPlainKeyIsJoinedWithADot(t *testing.T) {
	long := strings.Repeat("k", 60)
	for key, want := range map[string]string{
		"azAZ09_": "p.azAZ09_", long: "p." + long, long + "k": `p["` + long + `k"]`,
		"": `p[""]`, "a.b": `p["a.b"]`, "@": `p["@"]`, "[": `p["["]`, "{": `p["{"]`, "İ": `p["İ"]`,
	} {
		if got := wire.Join("p", key); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
