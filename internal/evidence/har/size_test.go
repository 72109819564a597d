package har_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/har"
	"hostcheck/internal/sweep"
)

func TestAHARIsKnownWhateverTheOrderAndSizeOfItsKeys(t *testing.T) {
	var file struct{ Log map[string]json.RawMessage }
	if err := json.Unmarshal(version1(t), &file); err != nil {
		t.Fatal(err)
	}
	run := fmt.Sprintf(`"entries": %s, "_hostcheck": %s`, file.Log["entries"], file.Log["_hostcheck"])
	long, want := `"`+strings.Repeat("x", 100_000)+`"`, open(t, version1(t)).Report.Summary
	for name, text := range map[string]string{
		"pages first":   `{"log": {"pages": [{"title": ` + long + `}], ` + run + `}}`,
		"comment first": `{"log": {"comment": ` + long + `, ` + run + `, "version": "1.2"}}`,
		"log last":      `{"_exporter": {"log": ` + long + `}, "log": {` + run + `}}`,
	} {
		if report := open(t, []byte(text)).Report; report.Summary != want || report.Error != "" {
			t.Errorf("%s: %+v, %q", name, report.Summary, report.Error)
		}
	}
	for _, message := range []string{
		`{"ok": true, "log": {"entries": []}}`, `{"log": "entries"}`, `{"log": {"level": "creator"}}`, `{"a": {"log": {"entries": []}}}`,
	} {
		if har.Is([]byte(message)) {
			t.Errorf("%s is taken for a HAR", message)
		}
	}
}

type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}

// sameReply answers every request with one body, so that a long run takes little memory.
type sameReply []byte

func (r sameReply) RoundTrip(context.Context, *checks.Request) (*checks.Response, error) {
	return &checks.Response{Status: 200, Body: checks.NewBody("", r)}, nil
}

func TestARunStopsWhileItCanStillBeSaved(t *testing.T) {
	sweep.SkipIfShort(t)
	run := &checks.Run{Transcript: &checks.Transcript{Options: checks.DefaultOptions()}, HTTP: sameReply(make([]byte, 20<<20))}
	for !run.Stopped(t.Context()) {
		run.Do(t.Context(), checks.Call{Role: "decision"})
	}
	var size counter
	result := &engine.Result{Transcript: run.Transcript, Report: &checks.Report{}}
	if err := result.WriteHAR(&size); err != nil || size > checks.MaxRun || size < checks.MaxRun*3/4 {
		t.Errorf("%d bytes: %v", size, err)
	}

	size = 0
	run.Do(t.Context(), checks.Call{Role: "decision"})
	if err := result.WriteHAR(&size); err == nil || size > 0 {
		t.Errorf("%d bytes were written of a run that could not be opened: %v", size, err)
	}
}

func TestTextThatJSONWouldSwellIsSavedAsBase64(t *testing.T) {
	page := bytes.Repeat([]byte("<&>"), 10_000)
	transcript := &checks.Transcript{Options: checks.DefaultOptions(), Documents: []*checks.Document{{Body: checks.NewBody("page", page)}}}
	saved := save(t, &engine.Result{Transcript: transcript, Report: &checks.Report{}})
	file, err := har.Read(saved)
	if err != nil || len(saved) > len(page)*3/2 || !bytes.Equal(file.Transcript.Documents[0].Body.Data, page) {
		t.Errorf("%d bytes: %v", len(saved), err)
	}
}

func TestLongTextIsSavedWhole(t *testing.T) {
	for shift := range 4 {
		text := []byte(strings.Repeat("a", shift) + strings.Repeat("🤖 é \"plain text\"\n", 20_000))
		transcript := &checks.Transcript{Options: checks.DefaultOptions(), Documents: []*checks.Document{{Body: checks.NewBody("log", text)}}}
		saved := save(t, &engine.Result{Transcript: transcript, Report: &checks.Report{}})
		file, err := har.Read(saved)
		if err != nil || bytes.Contains(saved, []byte("base64")) || !bytes.Equal(file.Transcript.Documents[0].Body.Data, text) {
			t.Errorf("after %d bytes: %v", shift, err)
		}
	}
}
