package contract_test

import (
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

func TestALongerNameAllowsMoreSlips(t *testing.T) {
	for name, c := range map[string]struct{ near, far string }{
		"seed":             {"SEED se_ed seeds", "sed sead esed"},
		"steps":            {"step xteps stepx xsteps stepsx teps stes tseps stesp setps", "xtepx tsesp xxsteps eps ste xstep tepsx sxtps xseps tstps sptes"},
		"abcdefghi":        {"abcdefgh", "abcdefg"},
		"abcdefghij":       {"abcdefgh abcdefghijxx xxabcdefghij cdefghij badcefghij xbcdefghix", "abcdefg abcdefghijxxx badcfeghij xxxdefghij bcdefghxx"},
		"abcdefghijklmnop": {"abcdefghijklmn", "abcdefghijklm"},
	} {
		for word := range strings.FieldsSeq(c.near) {
			if contract.Nearest(word, []string{name}) != name {
				t.Errorf("%s is a slip for %s", word, name)
			}
		}
		for word := range strings.FieldsSeq(c.far) {
			if contract.Nearest(word, []string{name}) != "" {
				t.Errorf("%s is no slip for %s", word, name)
			}
		}
	}
}

func TestTheNearestNameWinsInAnyOrder(t *testing.T) {
	for _, names := range [][]string{{"abcdefghix", "abcdefghxx"}, {"abcdefghxx", "abcdefghix"}} {
		if got := contract.Nearest("abcdefghij", names); got != "abcdefghix" {
			t.Errorf("of %q, got %q", names, got)
		}
	}
}

func TestTheSearchForSlipsIsBounded(t *testing.T) {
	for length, want := range map[int]string{64: "name", 65: ""} {
		if got := contract.Nearest("name"+strings.Repeat("_", length-4), []string{"name"}); got != want {
			t.Errorf("%d bytes: got %q", length, got)
		}
	}
	for before, want := range map[int]string{999: "Name", 1000: ""} {
		v := js(t, "{"+strings.Repeat(`"": 0, `, before)+`"Name": 0}`)
		if got := contract.Misspelling(v, "name", nil).Text(); got != want {
			t.Errorf("after %d keys: got %q", before, got)
		}
	}
}

func TestAMisspellingIsAnUnknownStringKey(t *testing.T) {
	v := parse(t, wire.Msgpack, wire.Obj([]byte("Name"), 0, "name", 0, "names", 0, "other", 0, "NAME", 0))
	if got := contract.Misspelling(v, "name", []string{"names"}); got.Text() != "NAME" {
		t.Errorf("got %s", got)
	}
}
