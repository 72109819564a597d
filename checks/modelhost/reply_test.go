package modelhost_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
)

func TestAnErrorReplyIsQuotedOnlyIfItSaysSomething(t *testing.T) {
	for body, tail := range map[string]string{
		"": "", " \n": "", `{"a": 1}`: "", "\xff\xfe": "",
		" no\n": `, with the text "no"`, "<html>": ", with an HTML error page", `{"error": "no"}`: `, with error "no"`,
	} {
		f := live(t, script{"open": reply(500, body)}).Report.Check("session.open").Findings[0]
		if f.Message != "POST /v1/sessions got HTTP 500"+tail || f.Source != "open reply" {
			t.Errorf("%q: got %q in %q", body, f.Message, f.Source)
		}
	}
}

func TestAnErrorWhoseBodyWasNotCaptured(t *testing.T) {
	transcript := &checks.Transcript{Options: checks.DefaultOptions(), Exchanges: calls{invoke(nil, &checks.Response{Status: 502})}}
	modelhost.Protocol.Adopt(transcript)
	if f := modelhost.Protocol.Report(transcript).Check("invoke.accepted").Findings[0]; f.Message != "decision 1 got HTTP 502" || f.Source != "decision 1" {
		t.Errorf("got %+v", f)
	}
}

func TestTheFixFitsBothTheCallAndTheStatus(t *testing.T) {
	const anyCause, theLogs = "Remove the cause that the host names.", "Look in the host's log, and in that of any proxy"
	for _, c := range []struct {
		label  string
		status int
		fix    string
	}{
		{"healthz", 204, "Answer with status 200"}, {"healthz", 400, anyCause}, {"healthz", 503, theLogs},
		{"open", 200, anyCause}, {"open", 400, anyCause}, {"open", 500, theLogs},
		{"decision 1", 400, "Read the request body as msgpack"}, {"decision 1", 503, theLogs},
		{"close", 400, anyCause}, {"close", 503, theLogs},
	} {
		findings, _ := allFindings(live(t, script{c.label: reply(c.status, `{"ok": false}`)}).Report)
		if len(findings) != 1 || !strings.HasPrefix(findings[0].Fix, c.fix) {
			t.Errorf("%s got %d: %+v", c.label, c.status, findings)
		}
	}
}

func TestALongCodeIsNotTakenForTheRunsError(t *testing.T) {
	code := strings.Repeat("x", 200)
	for sent, want := range map[string]string{code: code, code + "x": "model_host_error"} {
		if got := live(t, script{"open": refusal(400, sent)}).Report.Check("session.open").RunError; got != want {
			t.Errorf("%d bytes: got %s", len(sent), got)
		}
	}
}
