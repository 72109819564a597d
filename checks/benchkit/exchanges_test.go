package benchkit_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/internal/evidence/intake"
)

// A clause of a scenario is a call, and then any of these marks:
//
//	> ANSWER    how it is answered, if not with a sound result: see [answer]
//	~ CHANGE    a change of the reply's text: see [changed]
//	< CHANGE    a change of the request's text
//	^ NAME: X   a header of the reply; with no X it is left out, and with no NAME all are
//	@ URL       where it is sent, if not to /rpc
//	% BEARER    the token that it has, if not the right one
var mark = regexp.MustCompile(` [>~<^@%] `)

func marks(clause string) (call string, marked []string) {
	texts := mark.Split(clause, -1)
	for i, sign := range mark.FindAllString(clause, -1) {
		marked = append(marked, sign[1:2]+texts[i+1])
	}
	return texts[0], marked
}

// changed applies "OLD=>NEW", "is TEXT", "empty", "unseen" or "padded to N" to a body.
func changed(t *testing.T, body *checks.Body, change string) *checks.Body {
	t.Helper()
	text := string(body.Data)
	if whole, found := strings.CutPrefix(change, "is "); found {
		text = whole
	} else if size, found := strings.CutPrefix(change, "padded to "); found {
		n, _ := strconv.Atoi(size)
		text += strings.Repeat(" ", n-len(text))
	} else if change == "empty" {
		text = ""
	} else if change == "unseen" {
		return nil
	} else {
		old, replacement, _ := strings.Cut(change, "=>")
		text = replace(t, text, old, replacement)
	}
	return checks.NewBody("", []byte(text))
}

func altered(t *testing.T, input intake.Input, marked []string) intake.Input {
	for _, m := range marked {
		input.Data = changed(t, checks.NewBody("", input.Data), m[1:]).Data
	}
	return input
}

func reply(status int, body *checks.Body) *checks.Response {
	length := 1 // of a body that is unseen
	if body != nil {
		length = len(body.Data)
	}
	header := checks.Header{{Name: "Content-Type", Value: "application/json"}, {Name: "Cache-Control", Value: "no-store"}, {Name: "Content-Length", Value: strconv.Itoa(length)}}
	return &checks.Response{Status: status, Header: header, Body: body}
}

// answer replies to a request with "{RESULT}", "CODE", "CODE, no id", "receipt", "HTTP STATUS" or "!FAILURE".
func answer(request *checks.Body, how string) (*checks.Response, *checks.Failure) {
	id := string(request.Value().Get("request_id").Raw())
	how, anonymous := strings.CutSuffix(how, ", no id")
	if anonymous {
		id = "null"
	}
	tail := `"ok":false,"error":{"code":"` + how + `"}`
	switch {
	case how[0] == '!':
		return nil, &checks.Failure{Kind: checks.FailureKind(how[1:]), Message: how[1:]}
	case strings.HasPrefix(how, "HTTP "):
		status, _ := strconv.Atoi(how[5:])
		return reply(status, checks.NewBody("", []byte("<html>"))), nil
	case how[0] == '{':
		tail = `"ok":true,"result":` + how
	case how == "receipt":
		tail = fmt.Sprintf(`"ok":false,"error":{"code":"invalid_action","executed":false,"next_sequence":%s,"rejection":{"code":"invalid_action"}}`,
			request.Value().Get("params", "sequence").Raw())
	}
	return reply(200, checks.NewBody("", []byte(`{"protocol":"starvla-rsi.sim-server/v1","request_id":`+id+","+tail+"}"))), nil
}

// soundCall gives a call's parameters and its sound result. The session lists
// the file "ab", whose two bytes are those of its name. Its id is that of its episode.
func soundCall(call, session, described string) (op, params, result string) {
	words := append(strings.Fields(call), "", "")
	inSession := `"session_id":"` + session + `"`
	observation := `{"step":%s,"instruction":"Push.","state":[0,0],"metadata":{},"control_feedback":%s,
"images":{"top":{"shape":[1,2,3],"dtype":"uint8","encoding":"base64-rgb","data":"AAAAAAAA"}}}`
	switch op = words[0]; op {
	case "describe":
		return op, "", described
	case "open":
		return op, `"episode_id":"` + session + `"`, "{" + inSession + "}"
	case "reset":
		return op, inSession + `,"sequence":` + cmp.Or(words[1], "0"), `{"observation":` + fmt.Sprintf(observation, "0", "null") + "}"
	case "step":
		observation = fmt.Sprintf(observation, words[1], `{"schema":"demo.ack/v1","control_target":`+words[1]+"}")
		return op, inSession + `,"sequence":` + words[1] + `,"action":` + cmp.Or(words[2], "[0,0]"),
			`{"transition":{"observation":` + observation + `,"reward":0,"terminated":false,"truncated":false,"info":{}}}`
	case "metrics":
		return op, inSession, `{"metrics":{"success":false}}`
	case "finish":
		return op, inSession, fmt.Sprintf(`{%s,"files":[{"path":"ab","size_bytes":2,"sha256":"%x"}],"artifacts":{},"cleanup_error":null}`, inSession, sha256.Sum256([]byte("ab")))
	case "read":
		return "read_artifact", inSession + `,"path":"` + words[1] + `","offset":` + words[2], `{"data":"YWI="}`
	}
	return op, "", "{}"
}

// exchanged makes the capture of a scenario. "start" stands for "describe; open; reset".
func exchanged(t *testing.T, clauses []string, described string) *checks.Transcript {
	if clauses[0] == "start" {
		clauses = append([]string{"describe", "open", "reset"}, clauses[1:]...)
	}
	transcript, session := &checks.Transcript{Contract: "benchkit", Options: checks.DefaultOptions()}, "push-0"
	for i, clause := range clauses {
		call, marked := marks(clause)
		if id, found := strings.CutPrefix(call, "open "); found {
			session = id
		}
		op, params, result := soundCall(call, session, described)
		server := `"c588d1f8cbff4a36a3d4a58928af29b6"`
		if op == "describe" {
			server = "null"
		}
		sent := checks.NewBody("", fmt.Appendf(nil, `{"protocol":"starvla-rsi.sim-server/v1","request_id":"%032d","server_id":%s,"op":"%s","params":{%s}}`, i, server, op, params))
		x := &checks.Exchange{Request: checks.Request{Method: "POST", URL: "http://sim.invalid/rpc", Body: sent}}
		x.Response, _ = answer(sent, result)
		for _, m := range marked {
			switch text := m[1:]; m[0] {
			case '>':
				x.Response, x.Failure = answer(sent, text)
			case '~':
				x.Response = reply(x.Response.Status, changed(t, x.Response.Body, text))
			case '<':
				x.Request.Body = changed(t, x.Request.Body, text)
			case '^':
				name, values, _ := strings.Cut(text, ":")
				if x.Response.Header = x.Response.Header.Without(name); name == "" {
					x.Response.Header = nil
				}
				for value := range strings.FieldsSeq(values) {
					x.Response.Header = append(x.Response.Header, checks.HeaderField{Name: name, Value: value})
				}
			case '@':
				x.Request.URL = "http://sim.invalid" + text
			case '%':
				x.Bearer = checks.Bearer(text)
			}
		}
		transcript.Exchanges = append(transcript.Exchanges, x)
	}
	benchkit.Protocol.Adopt(transcript)
	for _, x := range transcript.Exchanges {
		for name, body := range map[string]*checks.Body{" request": x.Request.Body, "": x.Body()} {
			if body != nil {
				body.Source.Name = x.Label + name
			}
		}
	}
	return transcript
}

// judgeCaptures also shows each check that passed a refusal. Few scenarios
// reach finish, so the warning of that is shown only if it is asked for.
func judgeCaptures(t *testing.T, name string) {
	described := description(t)
	scenarios(t, name, func(t *testing.T, clauses, asked []string) []string {
		report := benchkit.Protocol.Report(exchanged(t, clauses, described))
		report.Checks = slices.DeleteFunc(report.Checks, func(r checks.Result) bool {
			return r.ID == "lifecycle.finished" && !slices.Contains(asked, r.ID) && !slices.Contains(asked, "all")
		})
		for _, result := range report.Checks {
			if result.Status == checks.Pass && result.ID != "envelope.request" && strings.Contains(result.Message, "refused") {
				asked = append(asked, result.ID)
			}
		}
		return outline(report, asked)
	})
}

func TestTheHTTPOfACapture(t *testing.T)      { judgeCaptures(t, "http") }
func TestTheEnvelopesOfACapture(t *testing.T) { judgeCaptures(t, "envelopes") }
func TestTheServersOfACapture(t *testing.T)   { judgeCaptures(t, "servers") }
func TestTheSessionsOfACapture(t *testing.T)  { judgeCaptures(t, "sessions") }
func TestTheResultsOfACapture(t *testing.T)   { judgeCaptures(t, "results") }
func TestTheArtifactsOfACapture(t *testing.T) { judgeCaptures(t, "artifacts") }
