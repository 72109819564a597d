package web

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/internal/protocols"
)

func wholeForm() (v Validator) {
	for _, c := range protocols.All.Contracts {
		v.Contracts = append(v.Contracts, Contract{Protocol: c.Protocol})
	}
	return v
}

func html(t *testing.T, component templ.Component) string {
	t.Helper()
	var out strings.Builder
	if err := component.Render(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestANewProtocolGetsItsFormFromItsDescription(t *testing.T) {
	const both = checks.InSaved | checks.InLive
	usage := checks.Usage{Address: "tcp://127.0.0.1:5555", Options: []*checks.Option{
		{Name: "count", Type: checks.OptionInteger, In: checks.InLive, Default: 7},
		{Name: "ratio", Type: checks.OptionNumber, In: checks.InSaved, Unset: "worked out"},
		{Name: "for", Type: checks.OptionDuration, In: checks.InLive},
		{Name: "arm", Type: checks.OptionChoice, In: both, Choices: []checks.Choice{{Value: "left"}}},
		{Name: "baseline", Type: checks.OptionFile, In: checks.InLive},
		{Name: "scene", Type: checks.OptionJSON, In: both, Files: &checks.FileSet{}},
		{Name: "port", Type: checks.OptionInteger, In: checks.InLive, CommandOnly: true},
		{Name: "move", Type: checks.OptionSwitch, In: checks.InLive, Consent: true, Warning: "The arm moves."},
	}}
	v := wholeForm()
	v.Contracts = append(v.Contracts, Contract{Protocol: &checks.Protocol{Name: "new", Schemes: []string{"tcp"}, Usage: usage}})
	options, live := html(t, v.options()), html(t, v.live())
	for _, pattern := range []string{
		`data-for="new" data-in="live demo" hidden>\s*<span>\s*<small></small></span>\s*<input[^>]*"numeric" placeholder="7"[^>]*name="count"`,
		`data-in="paste files" hidden>\s*<span>\s*<small></small></span>\s*<input[^>]*"decimal" placeholder="worked out"[^>]*name="ratio"`,
		`<input[^>]*name="for"`,
		`name="arm">.*<option value="left">left<`,
		`data-in="live" hidden>\s*<span>\s*<small></small></span>\s*<input type="file"[^>]*name="baseline"`,
		`<input type="file" multiple[^>]*name="scene"`,
	} {
		if !regexp.MustCompile(pattern).MatchString(options) {
			t.Errorf("the options lack %s", pattern)
		}
	}
	for _, name := range []string{"port", "move", "evict", "spendEpisode"} {
		if strings.Contains(options, `name="`+name+`"`) {
			t.Errorf("%s is among the options, which are stored", name)
		}
	}
	for _, want := range []string{
		`data-consent id="move"`, "The arm moves.", "hostcheck --url tcp://127.0.0.1:5555", `id="evict"`, `id="episode"`,
	} {
		if !strings.Contains(live, want) {
			t.Errorf("the live form lacks %s", want)
		}
	}
}

func TestOnlyAClientsFaultNamesItsParty(t *testing.T) {
	server := checks.Result{Status: checks.Fail, Party: checks.Server}
	client := checks.Result{Status: checks.Fail, Party: checks.Client}
	for want, failed := range map[string][]checks.Result{
		"":                                     {server},
		"It is the client that has to change.": {client},
		"The client has to change for 1, and the server for 2.": {server, client, server},
	} {
		report := &checks.Report{Checks: failed, Summary: checks.Summary{Fail: len(failed)}}
		view := Result{Report: report, Transcript: &checks.Transcript{}}
		tags := strings.Count(html(t, view.View()), `class="party"`)
		if got := view.verdict().detail; got != want || tags != min(len(want), 1) {
			t.Errorf("got %q and %d tags, want %q", got, tags, want)
		}
	}
}

func TestAReplayThatPassesClaimsNoConformance(t *testing.T) {
	replayed := &checks.Transcript{URL: "http://h"}
	replayed.Options.Set(replay.BaselineOption, json.RawMessage("{}"))
	same := checks.Result{ID: replay.BaselineCheck.ID, Status: checks.Pass, Message: "the answers are the recorded ones"}
	report := &checks.Report{OK: true, Checks: []checks.Result{same}, Summary: checks.Summary{Pass: 1}}
	got := Result{Report: report, Transcript: replayed}.verdict()
	if want := (verdict{"pass", "The replay passes", "The answers are the recorded ones."}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
