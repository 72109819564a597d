package help

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/diagnose"
	"hostcheck/internal/protocols"
)

func contract(t *testing.T, name string) engine.Contract {
	t.Helper()
	c, err := protocols.All.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestOnlyWaysThatCanHelpAreOffered(t *testing.T) {
	const cors, relay, capture, command = "Add", "Go", "Capture", "Run"
	for _, c := range []struct {
		d    diagnose.Diagnosis
		want []string
	}{
		{diagnose.Diagnosis{Contract: contract(t, "model-host"), URL: "http://h", Kind: diagnose.Withheld}, []string{cors, relay, capture, command}},
		{diagnose.Diagnosis{Contract: contract(t, "model-host"), URL: "http://h", Kind: diagnose.Forbidden}, []string{relay, capture, command}},
		{diagnose.Diagnosis{Contract: contract(t, "benchkit"), URL: "http://h", Kind: diagnose.Withheld}, []string{relay, command}},
		{diagnose.Diagnosis{Contract: contract(t, "openpi"), URL: "ws://h", Kind: diagnose.Handshake}, []string{relay, command}},
	} {
		var got []string
		for _, w := range ways(&c.d) {
			got = append(got, strings.Fields(w.title)[0])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: %v", c.d, got)
		}
	}
}

func TestAddressesStayText(t *testing.T) {
	const awkward = `http://h/<b>"$(id)'`
	d := &diagnose.Diagnosis{
		Contract: contract(t, "model-host"), URL: awkward, Kind: diagnose.Withheld, Options: checks.DefaultOptions(),
		Page: diagnose.Page{Origin: awkward, Relay: awkward},
	}
	var html strings.Builder
	if err := Blocked(d).Render(t.Context(), &html); err != nil || strings.Contains(html.String(), "<b>") {
		t.Errorf("%v: %s", err, &html)
	}
	for _, line := range []string{relayCommand(d), healthCommand(d)} {
		if !strings.Contains(line, `'http://h/<b>"$(id)'\''`) {
			t.Error(line)
		}
	}
	for _, s := range snippets(awkward) {
		if !strings.Contains(s.code, `"http://h/<b>\"$(id)'"`) {
			t.Error(s.code)
		}
	}
}

func TestAStarredQueryIsPointedOut(t *testing.T) {
	for url, want := range map[string]bool{"ws://h/?token=***": true, "ws://h/": false} {
		var html strings.Builder
		err := Blocked(&diagnose.Diagnosis{Contract: contract(t, "openpi"), URL: url}).Render(t.Context(), &html)
		if got := strings.Contains(html.String(), "Put yours back"); err != nil || got != want {
			t.Errorf("%s: %v, %v", url, got, err)
		}
	}
}
