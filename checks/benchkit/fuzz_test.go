package benchkit_test

import (
	"io"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/internal/engine"
	"hostcheck/internal/intake"
	reference "hostcheck/internal/refhost/benchkit"
	"hostcheck/web/views"
)

// survive wants a whole report whose findings lie in their sources, and draws it.
func survive(t *testing.T, result *engine.Result) {
	for _, r := range result.Report.Checks {
		for _, f := range r.Findings {
			if f.Offset < 0 || f.Body != nil && f.End() > len(f.Body.Source.Data) || f.Fix == "" {
				t.Errorf("%s: %+v", r.ID, f)
			}
		}
		if r.Message == "" {
			t.Errorf("%s has no message", r.ID)
		}
	}
	for _, panel := range views.Panels(result.Transcript, result.Report) {
		if err := panel.Content.Render(t.Context(), io.Discard); err != nil {
			t.Error(err)
		}
	}
}

func surviveInputs(t *testing.T, inputs ...intake.Input) {
	result, err := engine.Check(inputs, "benchkit", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	survive(t, result)
}

// FuzzInput goes through the readers of JSON lines and zips, and lone messages.
func FuzzInput(f *testing.F) {
	for _, example := range reference.Reference.Examples() {
		if len(example.Data) < 20_000 {
			f.Add(example.Data)
		}
	}
	f.Add(load(f, "smoke-two-steps").input().Data)
	f.Fuzz(func(t *testing.T, data []byte) { surviveInputs(t, intake.Input{Name: "input", Data: data}) })
}

// FuzzExchange replaces one exchange of an episode, so that the model of the server meets it in every state.
func FuzzExchange(f *testing.F) {
	for i, l := range load(f, "episode-ok") {
		f.Add(uint8(i), *l.Request.Body, *l.Response.Body)
	}
	f.Fuzz(func(t *testing.T, at uint8, request, reply string) {
		exchanges := load(t, "episode-ok")
		l := &exchanges[int(at)%len(exchanges)]
		l.Request.set(request)
		l.Response.set(reply)
		surviveInputs(t, exchanges.input())
	})
}

func FuzzRecord(f *testing.F) {
	for i, input := range recordFiles() {
		f.Add(uint8(i), input.Data)
	}
	f.Fuzz(func(t *testing.T, at uint8, data []byte) {
		inputs := recordFiles()
		inputs[int(at)%len(inputs)].Data = data
		surviveInputs(t, inputs...)
	})
}

// FuzzLive changes the text of a server's replies. Whatever they say, a session that was opened gets finish.
func FuzzLive(f *testing.F) {
	f.Add(`"size":3`, `"size":1`)
	f.Add(`"low":[-1.0`, `"low":[1e308`)
	f.Add(`"session_id":"`, `"session_id":[],"x":"`)
	f.Add(`"ok":true,"result":{"tr`, `"ok":true,"result":7,"x":{"tr`)
	f.Fuzz(func(t *testing.T, old, replacement string) {
		if old == "" {
			t.Skip()
		}
		s := newSpy("")
		s.after = func(_, reply string) string { return strings.Replace(reply, old, replacement, 1) }
		result := live(t.Context(), t, s.target("reach-0"))
		if _, open := benchkit.OpenSession(result.Transcript); open {
			t.Error("a session was left open")
		}
		survive(t, result)
	})
}
