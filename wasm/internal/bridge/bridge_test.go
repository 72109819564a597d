package bridge

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/diagnose"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// node is a browser with no origin, and so no diagnosis.
type node struct{}

func (node) Probe(context.Context, diagnose.Probe) bool { return false }
func (node) Origin() string                             { return "" }
func (node) Permission(context.Context, string) string  { return "" }
func (node) PolicyViolations() int                      { return 0 }

func ask(t *testing.T, s *Server, request Request) Reply {
	t.Helper()
	return s.Handle(t.Context(), &request, func(Reply) {})
}

func sample(t *testing.T, contract, file, role string) Input {
	t.Helper()
	reply := ask(t, &Server{Engine: protocols.All}, Request{Op: "example", Contract: contract, Name: file})
	if reply.Error != "" {
		t.Fatal(reply.Error)
	}
	return Input{Name: file, Role: role, Data: reply.Data}
}

func firstExample(c engine.Contract) Input {
	return Input{Name: "first", Data: c.Reference.Examples()[0].Data}
}

func TestTheEditorJudgesOnlyAnswersThatLackADeclaration(t *testing.T) {
	answer, declaration := sample(t, "", "answer.msgpack", ""), sample(t, "", "healthz.json", "")
	spare := sample(t, "", "healthz-qwen-drive.json", roleSpare)
	for _, c := range []struct {
		name   string
		inputs []Input
		used   bool
		note   string
	}{
		{"no declaration", []Input{answer}, false, "with no declaration"},
		{"the editor's", []Input{answer, spare}, true, "declaration in healthz-qwen-drive.json"},
		{"a dropped one wins", []Input{answer, declaration, spare}, false, "declaration in healthz.json"},
		{"an answer in the editor", []Input{answer, sample(t, "", "answer-nan.msgpack", roleSpare)}, false, "with no declaration"},
		{"prose in the editor", []Input{answer, {Name: "notes", Role: roleSpare, Data: []byte("to do")}}, false, "with no declaration"},
	} {
		reply := ask(t, &Server{Engine: protocols.All}, Request{Op: "check", Slot: "files", Inputs: c.inputs})
		if reply.UsedEditor != c.used || !reply.Report.OK || !strings.Contains(reply.HTML, c.note) {
			t.Errorf("%s: used %v, ok %v, want the note %q", c.name, reply.UsedEditor, reply.Report.OK, c.note)
		}
	}
}

func TestAMenusChoiceNeverFailsAnotherContractsSoundInput(t *testing.T) {
	// A lone reply of these has nothing that tells it from the other's, so only the menu can.
	twins := map[string]string{"starvla": "loongforge", "roboarena": "openpi"}
	for _, menu := range protocols.All.Contracts {
		for _, own := range protocols.All.Contracts {
			reply := ask(t, &Server{Engine: protocols.All}, Request{Op: "check", Contract: menu.Name, Loose: true, Inputs: []Input{firstExample(own)}})
			want := own.Name
			if twin := twins[own.Name]; twin != "" && menu.Name != own.Name {
				want = twin
			}
			if !reply.Report.OK || reply.Contract != want {
				t.Errorf("under the menu's %s, the example of %s was judged by %s: ok %v", menu.Name, own.Name, reply.Contract, reply.Report.OK)
			}
		}
	}
	fixed := ask(t, &Server{Engine: protocols.All}, Request{Op: "check", Contract: "benchkit", Inputs: []Input{firstExample(protocols.All.Contracts[0])}})
	if fixed.Contract != "benchkit" || fixed.Report.OK {
		t.Errorf("a named contract gave way to %s", fixed.Contract)
	}
}

func TestUnreadInputPastTheLimitIsOurRefusal(t *testing.T) {
	inputs := []Input{{Name: "a", Size: checks.MaxRun}, {Name: "b", Size: 1}}
	report := ask(t, &Server{Engine: protocols.All}, Request{Op: "check", Inputs: inputs}).Report
	if report.ExitStatus() != 2 || report.Summary.Fail != 0 || !strings.HasPrefix(report.Error, "b is past hostcheck's limit of 256 MiB") {
		t.Errorf("got %+v, %q", report.Summary, report.Error)
	}
}

func TestTokensLeaveNeitherInThePasteNorInAShare(t *testing.T) {
	const token = "tok-5d1e9c0b77aa"
	curl := []byte("> GET /healthz HTTP/1.1\n> Authorization: Bearer " + token + "\n>\n< HTTP/1.1 200 OK\n<\n{\"family\": \"" + token + "\"}")
	reply := ask(t, &Server{Engine: protocols.All}, Request{Op: "check", Slot: "paste", Inputs: []Input{{Name: "p", Role: rolePaste, Data: curl}}})
	starred := ask(t, &Server{Engine: protocols.All}, Request{Op: "redact", Inputs: []Input{{Name: "p", Role: rolePaste, Data: curl}}}).Data
	if !bytes.Contains(starred, []byte("< HTTP/1.1 200")) || strings.Contains(string(starred)+reply.HTML+reply.Spoken, token) {
		t.Errorf("the token is in a reply, or the paste is not: %s", starred)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(curl)
	writer.Close()
	for name, c := range map[string]struct {
		data    []byte
		token   string
		changed bool
	}{
		"curl":                {curl, "", true},
		"gzip":                {packed.Bytes(), "", true},
		"the live form's own": {[]byte(`{"family": "` + token + `"}`), "Bearer " + token, true},
		"clean":               {[]byte(`{"family": "mine"}`), token, false},
	} {
		reply := ask(t, &Server{Engine: protocols.All}, Request{Op: "shareable", Token: c.token, Inputs: []Input{{Name: name, Data: c.data}}})
		var files []struct{ Data []byte }
		if err := json.Unmarshal(reply.Data, &files); err != nil {
			t.Fatal(err, reply.Error)
		}
		data := files[0].Data
		if bytes.Equal(data, c.data) == c.changed || bytes.Contains(data, []byte(token)) || !bytes.Contains(data, []byte("family")) {
			t.Errorf("%s: %s", name, data)
		}
	}
}

func TestOnlyTheTabKeepsATextOfWhichNothingWasJudged(t *testing.T) {
	inputs := []Input{{Name: "p", Role: rolePaste, Data: []byte("curl --user ana:secret h:1/half-typ")}}
	if stored := ask(t, &Server{Engine: protocols.All}, Request{Op: "redact", Name: forStorage, Inputs: inputs}).Data; string(stored) != "curl --user ana:****** h:1/half-typ" {
		t.Errorf("the tab keeps %s", stored)
	}
	if linked := ask(t, &Server{Engine: protocols.All}, Request{Op: "redact", Inputs: inputs}).Data; len(linked) == 0 || bytes.Contains(linked, []byte("ana")) {
		t.Errorf("a link holds %s", linked)
	}
}

func TestASlotKeepsOnlyItsNewestResult(t *testing.T) {
	s := &Server{Engine: protocols.All}
	export := Request{Op: "export", Slot: "paste", Name: "json"}
	slow := s.claim("paste")
	ask(t, s, Request{Op: "check", Slot: "paste", Inputs: []Input{sample(t, "", "healthz.json", "")}})
	slow(nil)
	if reply := ask(t, s, export); !bytes.Contains(reply.Data, []byte(`"ok": true`)) {
		t.Errorf("the export is %q, %s", reply.Error, reply.Data)
	}
	ask(t, s, Request{Op: "release", Slot: "paste"})
	if reply := ask(t, s, export); !strings.Contains(reply.Error, "check again") || len(s.kept) != 0 {
		t.Errorf("after a release: %q, and %d kept", reply.Error, len(s.kept))
	}
}

func TestALiveRunReportsEachStepAndPhase(t *testing.T) {
	s := &Server{Engine: protocols.All, HTTP: protocols.All.Contracts[0].Reference.New(refhost.Config{}).HTTP, Browser: node{}}
	var steps, drawn []string
	request := &Request{Op: "live", Slot: "live", URL: "host.invalid", Options: []byte(`{"frameSize": "8x8"}`)}
	reply := s.Handle(t.Context(), request, func(note Reply) {
		if note.Progress {
			drawn = append(drawn, note.HTML)
		}
		steps = append(steps, note.Step)
	})
	if !strings.Contains(reply.HTML, "The host conforms") || !strings.Contains(strings.Join(steps, "|"), "decision 3") || len(drawn) < 5 {
		t.Fatalf("%q after the steps %q", reply.Spoken+reply.Error, steps)
	}
	for _, html := range drawn {
		if strings.Contains(html, "conforms") {
			t.Error("a run that had not ended said that the host conforms")
		}
	}
}

func TestAGivenCountOfDecisionsHoldsThoughItIsTheDefault(t *testing.T) {
	for options, want := range map[string]int{`"clients": 2`: 50, `"clients": 2, "decisions": 3`: 3} {
		s := &Server{Engine: protocols.All, HTTP: protocols.All.Contracts[0].Reference.New(refhost.Config{}).HTTP, Browser: node{}}
		reply := ask(t, s, Request{Op: "live", Slot: "live", URL: "host.invalid", Options: []byte(`{"frameSize": "8x8", ` + options + "}")})
		if reply.Error != "" || reply.Report.Timings.Count != want {
			t.Errorf("%s: %s%+v", options, reply.Error, reply.Report)
		}
	}
}

func TestAPanicIsAnErrorAndNoVerdict(t *testing.T) {
	reply := ask(t, &Server{Engine: protocols.All, Browser: node{}}, Request{Op: "live", URL: "host.invalid"}) // it has no transport
	if reply.Report != nil || !strings.Contains(reply.Error, "a fault of its own") {
		t.Errorf("got %+v", reply)
	}
}
