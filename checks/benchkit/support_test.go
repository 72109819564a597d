package benchkit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

type half struct {
	Method  string            `json:"method,omitempty"`
	Path    string            `json:"path,omitempty"`
	Status  int               `json:"status,omitempty"`
	Headers map[string]string `json:"headers"`
	Body    *string           `json:"body"`
}

type line struct {
	Name     string `json:"name"`
	Request  half   `json:"request"`
	Response half   `json:"response"`
}

// capture is recorded exchanges that a test may change. Lines count from 1.
type capture []line

func load(t testing.TB, name string) (c capture) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for text := range strings.Lines(string(data)) {
		var l line
		if err := json.Unmarshal([]byte(text), &l); err != nil {
			t.Fatal(err)
		}
		c = append(c, l)
	}
	return c
}

func (c capture) clone() capture {
	c = slices.Clone(c)
	for i, l := range c {
		c[i].Request.Headers, c[i].Response.Headers = maps.Clone(l.Request.Headers), maps.Clone(l.Response.Headers)
	}
	return c
}

func replace(t testing.TB, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("no %s in %s", old, text)
	}
	return strings.Replace(text, old, replacement, 1)
}

func (h *half) change(t testing.TB, old, replacement string) {
	t.Helper()
	h.set(replace(t, *h.Body, old, replacement))
}

func (h *half) set(body string) {
	if h.Body = &body; h.Headers["Content-Length"] != "" {
		h.Headers["Content-Length"] = fmt.Sprint(len(body))
	}
}

// answer replaces all of a reply that follows its request_id.
func (h *half) answer(tail string) {
	head, _, _ := strings.Cut(*h.Body, `"ok":`)
	h.set(head + tail + "}")
}

func (c capture) named(name string) *line {
	return &c[slices.IndexFunc(c, func(l line) bool { return l.Name == name })]
}

func (c capture) input() intake.Input {
	var data []byte
	for _, l := range c {
		text, _ := json.Marshal(l)
		data = append(append(data, text...), '\n')
	}
	return intake.Input{Name: "capture.jsonl", Data: data}
}

func pasted(text string) intake.Input { return intake.Input{Name: "paste", Data: []byte(text)} }

func judged(t testing.TB, contract string, inputs ...intake.Input) *engine.Result {
	t.Helper()
	result, err := protocols.All.Check(inputs, contract, checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func check(t testing.TB, inputs ...intake.Input) *checks.Report {
	t.Helper()
	return judged(t, "", inputs...).Report
}

// expect compares every finding of a report, each as "level check path", and wants no error.
func expect(t *testing.T, report *checks.Report, want ...string) {
	t.Helper()
	var got, messages []string
	for _, result := range report.Checks {
		for _, f := range result.Findings {
			got, messages = append(got, strings.TrimSpace(fmt.Sprint(f.Level, " ", result.ID, " ", f.Path))), append(messages, f.Message)
			if f.Fix == "" || strings.Contains(f.Message, "%!") {
				t.Errorf("badly worded: %+v", f)
			}
		}
	}
	want = slices.DeleteFunc(slices.Clone(want), func(s string) bool { return s == "" })
	if !slices.Equal(got, want) || report.Error != "" {
		t.Errorf("got %q\nwant %q\n%s\n%s", got, want, strings.Join(messages, "\n"), report.Error)
	}
}

func expectStatus(t *testing.T, report *checks.Report, status checks.Status, ids ...string) {
	t.Helper()
	for _, id := range ids {
		if result := report.Check(id); result.Status != status {
			t.Errorf("%s is %s (%s), want %s", id, result.Status, result.Message, status)
		}
	}
}

// expectSaid wants each text in the message or the fix of a check's first finding.
func expectSaid(t *testing.T, report *checks.Report, id string, texts ...string) {
	t.Helper()
	result := report.Check(id)
	if len(result.Findings) == 0 {
		t.Fatalf("%s found nothing, and is %s: %s", id, result.Status, result.Message)
	}
	said := result.Findings[0].Message + "\n" + result.Findings[0].Fix
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("%s says %q, want %q in it", id, said, text)
		}
	}
}

func expectSkip(t *testing.T, report *checks.Report, id string, reason checks.SkipReason, text string) {
	t.Helper()
	if result := report.Check(id); result.Status != checks.Skipped || result.SkipReason != reason || !strings.Contains(result.Message, text) {
		t.Errorf("%s is %s (%s: %s), want it skipped (%s: %s)", id, result.Status, result.SkipReason, result.Message, reason, text)
	}
}
