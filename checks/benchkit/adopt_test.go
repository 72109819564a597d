package benchkit_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
)

func TestALoneMessageIsKnownByItsKeys(t *testing.T) {
	const (
		record      = `"schema_version":"starvla-rsi.eval/v1"`
		report      = `"schema_version":"starvla-rsi.basic-result/v1"`
		result      = `{` + record + `,"episode":{}}`
		observation = `{"step":0,"instruction":"","images":{}}`
		transition  = `{"observation":{},"reward":0}`
	)
	for role, texts := range map[string][]string{
		benchkit.RoleReport:   {`{` + report + `}`, `{` + report + "," + record},
		benchkit.RoleStatus:   {`{"episodes_written":1}`},
		benchkit.RoleSummary:  {`{"attempted":1,"successes":1}`},
		benchkit.RoleResult:   {result},
		benchkit.RoleEpisodes: {result + "\n{"},
		benchkit.RoleManifest: {`{` + record + `}`, `{` + record, `{` + record + "}\n{", result + "\u00a0"},
		benchkit.RoleMessage: {
			`{"protocol":"starvla-rsi.x"}`, `{"protocol":1,"request_id":1,"op":1}`, `{"protocol":1,"request_id":1,"ok":1}`,
			`{"observation_spec":1}`, `{"server_id":1,"descriptor":1}`, `{"cleanup_error":1,"files":1}`,
			observation, `{"observation":` + observation + `}`, transition, `{"observation":{},"terminated":0}`, `{"transition":` + transition + `}`,
			`{starvla-rsi.sim-server/v1`, `{starvla-rsi.action-rejection/v1`, `{"observation_spec"`, `{"base64-rgb"`,
		},
		"": {
			`{}`, `[]`, `{`, `"observation_spec" {`, `{"attempted":1}`, `{"successes":1}`, `{"episode":{}}`, `{"episode":{}}` + "\n{",
			`{"protocol":1,"request_id":1}`, `{"protocol":1,"op":1}`, `{"request_id":1,"ok":1}`,
			`{"server_id":1}`, `{"descriptor":1}`, `{"cleanup_error":1}`, `{"files":1}`, `{"observation":{}}`, `{"reward":0,"terminated":0}`,
			`{"step":0,"instruction":""}`, `{"step":0,"images":{}}`, `{"instruction":"","images":{}}`,
		},
	} {
		for _, text := range texts {
			if got := benchkit.Protocol.Recognise(checks.NewBody("", []byte(text))); got != role {
				t.Errorf("%s is %q, want %q", text, got, role)
			}
		}
	}
}

func TestOnlyTheExchangesOfAHostThatSpeaksTheProtocolAreAdopted(t *testing.T) {
	const envelope = `{"protocol":"starvla-rsi.sim-server/v1","op":"open"}`
	exchange := func(url, request, response string) *checks.Exchange {
		return &checks.Exchange{
			Request:  checks.Request{URL: url, Body: checks.NewBody("", []byte(request))},
			Response: &checks.Response{Body: checks.NewBody("", []byte(response))},
		}
	}
	for contract, want := range map[string]string{
		"":         "open #1|request #2||request #4|||mine||",
		"benchkit": "open #1|request #2||request #4|request #5||mine|request #8|request #9",
	} {
		taken, named := exchange("http://c/rpc", envelope, ""), exchange("http://a/rpc", "", "")
		taken.Role, named.Label = "another's", "mine"
		transcript := &checks.Transcript{Contract: contract, Exchanges: []*checks.Exchange{
			exchange("http://a/relay", envelope, ""), exchange("http://a/rpc", "", ""), exchange("http://a/icon", "", ""),
			exchange("http://b/rpc", "", envelope), exchange("http://c/rpc", "", ""), taken, named, exchange("", "", ""), exchange(":", "", ""),
		}}
		found := benchkit.Protocol.Adopt(transcript)
		var labels []string
		for _, x := range transcript.Exchanges {
			labels = append(labels, x.Label)
		}
		if got := strings.Join(labels, "|"); !found || got != want {
			t.Errorf("for the contract %q: got %s, want %s", contract, got, want)
		}
	}
}
