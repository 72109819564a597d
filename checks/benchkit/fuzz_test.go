package benchkit_test

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"hostcheck/checks/benchkit"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	reference "hostcheck/internal/refhost/benchkit"
	"hostcheck/internal/sweep"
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
	survive(t, judged(t, "benchkit", inputs...))
}

// FuzzInput goes through the readers of JSON lines and zips, and lone messages.
func FuzzInput(f *testing.F) {
	for _, example := range reference.Reference.Examples() {
		if len(example.Data) < 8000 {
			f.Add(example.Data)
		}
	}
	f.Add(load(f, "smoke-two-steps").input().Data)
	f.Fuzz(func(t *testing.T, data []byte) { surviveInputs(t, intake.Input{Name: "input", Data: data}) })
}

// FuzzExchange replaces one exchange of an episode, so that the model of the server meets it in every state.
func FuzzExchange(f *testing.F) {
	sound := load(f, "episode-ok")[:9] // the later lines are more reads
	for i, l := range sound {
		f.Add(uint8(i), *l.Request.Body, *l.Response.Body)
	}
	f.Fuzz(func(t *testing.T, at uint8, request, reply string) {
		exchanges := sound.clone()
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
	var sound strings.Builder
	run(f, func(_, reply string) string {
		sound.WriteString(reply)
		return reply
	})
	f.Fuzz(func(t *testing.T, old, replacement string) {
		if old == "" || old == replacement || !strings.Contains(sound.String(), old) {
			return // it would be the sound run again
		}
		surviveLive(t, func(_, reply string) string { return strings.Replace(reply, old, replacement, 1) })
	})
}

// run plays a short episode with images of one pixel, since the size of a run is most of its cost.
func run(t testing.TB, change func(op, reply string) string) *engine.Result {
	s := newSpy("")
	s.after = func(op, reply string) string { return change(op, shrink(reply)) }
	target := s.target("reach-0")
	target.Options.Decisions = 2
	return live(t.Context(), t, target)
}

// shrink cuts each image of a reply to one pixel, and the schedule to its first two episodes.
func shrink(reply string) string {
	root, _ := wire.Parse(wire.JSON, []byte(reply))
	result := root.Get("result")
	if episodes := result.Get("episodes"); episodes.Exists() {
		return reply[:episodes.At(1).Span().End()] + reply[episodes.Span().End()-1:]
	}
	for _, images := range []wire.Value{result.Get("observation", "images"), result.Get("transition", "observation", "images")} {
		if at := images.Span(); images.Exists() {
			const pixel = `{"shape":[1,1,3],"dtype":"uint8","encoding":"base64-rgb","data":"AAAA"}`
			return reply[:at.Offset] + `{"top":` + pixel + `,"wrist":` + pixel + `}` + reply[at.End():]
		}
	}
	return reply
}

func surviveLive(t *testing.T, change func(op, reply string) string) {
	result := run(t, change)
	if _, open := benchkit.OpenSession(result.Transcript); open {
		t.Error("a session was left open")
	}
	survive(t, result)
}

// spoil replaces one value of a JSON text with one of another kind.
func spoil(r *rand.Rand, text string) string {
	junk := []string{`null`, `[]`, `{}`, `""`, `"x"`, `-1`, `0`, `1.5`, `true`, `1e308`, `NaN`, `9223372036854775807`, `99999999999999999999`, `[[]]`, `[null]`, `{"":{}}`}
	root, err := wire.Parse(wire.JSON, []byte(text))
	if err != nil {
		return text
	}
	var spans []wire.Span
	var walk func(wire.Value)
	walk = func(v wire.Value) {
		spans = append(spans, v.Span())
		for i, item := range v.Items() {
			if i < 3 {
				walk(item)
			}
		}
		for _, value := range v.Entries() {
			walk(value)
		}
	}
	walk(root)
	at := spans[r.IntN(len(spans))]
	return text[:at.Offset] + junk[r.IntN(len(junk))] + text[at.End():]
}

func TestAnyValueInAnyPlaceGivesAReport(t *testing.T) {
	sweep.SkipIfShort(t)
	r := rand.New(rand.NewPCG(8, 54))
	sound := load(t, "episode-ok")
	for range 150 {
		exchanges, inputs := sound.clone(), recordFiles()
		for range 3 {
			l, file := &exchanges[r.IntN(len(exchanges))], &inputs[r.IntN(len(inputs))]
			l.Response.set(spoil(r, *l.Response.Body))
			if r.IntN(3) == 0 {
				l.Request.set(spoil(r, *l.Request.Body))
			}
			first, rest, _ := strings.Cut(string(file.Data), "\r")
			file.Data = []byte(spoil(r, first) + rest)
		}
		surviveInputs(t, append(inputs, exchanges.input())...)

		op := []string{"describe", "describe", "open", "reset", "step", "finish"}[r.IntN(6)]
		surviveLive(t, func(asked, reply string) string {
			if asked != op {
				return reply
			}
			return spoil(r, reply)
		})
	}
}
