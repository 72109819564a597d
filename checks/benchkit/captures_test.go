package benchkit_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
)

func TestThereAre54Checks(t *testing.T) {
	if n := len(benchkit.Protocol.Checks); n != 54 {
		t.Errorf("there are %d", n)
	}
}

func TestRecordedExchanges(t *testing.T) {
	for name, c := range map[string]struct {
		findings []string
		passes   string
	}{
		"episode-ok":       {passes: "obs.step obs.images obs.feedback obs.leak action.vector budget.cap artifact.read lifecycle.finished"},
		"smoke-two-steps":  {[]string{"fail obs.step result.transition.observation.step"}, "obs.state obs.images"},
		"errors-stateless": {passes: "http.auth http.route probe.json probe.envelope probe.identity probe.unknown envelope.request envelope.echo describe.stable"},
		"errors-lifecycle": {passes: "open.once open.busy action.vector action.refused action.receipt sequence.strict lifecycle.state finish.repeat artifact.read"},
		"adapter-faults": {[]string{
			"fail obs.fields error.code", "fail transition.fields error.code", "warn budget.cap ok", "fail metrics.success error.code", "fail finish.cleanup result.cleanup_error",
		}, "sequence.strict lifecycle.state"},
	} {
		t.Run(name, func(t *testing.T) {
			report := check(t, load(t, name).input())
			expect(t, report, c.findings...)
			if expectStatus(t, report, checks.Pass, strings.Fields(c.passes)...); report.Dialect != "A" {
				t.Errorf("the dialect is %q", report.Dialect)
			}
		})
	}
}

func TestExchangesAsPeopleSaveThem(t *testing.T) {
	exchanges := load(t, "smoke-two-steps")
	lines := string(exchanges.input().Data)
	array, _ := json.Marshal(exchanges)
	var indented, parsed, log string
	for _, l := range exchanges {
		text, _ := json.MarshalIndent(l, "", "  ")
		indented += string(text) + "\n"
		parsed += `{"request":{"body":` + *l.Request.Body + `},"response":{"status":200,"body":` + *l.Response.Body + "}}\n"
		log += *l.Request.Body + "\n" + *l.Response.Body + "\n"
	}
	for _, text := range []string{"\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"), string(array), indented, parsed} {
		expect(t, check(t, pasted(text)), "fail obs.step result.transition.observation.step")
	}
	expect(t, check(t, pasted(replace(t, log, `"state":[0.8]`, `"state":[]`))), "fail obs.state result.observation.state")
	for text, want := range map[string]string{lines[:len(lines)-9]: "cut short in line 6", lines + "{}": "line 7 is not like", lines + "done": "line 7 is not JSON"} {
		if r := check(t, pasted(text)); !strings.Contains(r.Error, want) || r.Summary.Fail > 0 {
			t.Errorf("want %q, got %q", want, r.Error)
		}
	}
}

func TestCapturesOfSeveralServersAreKeptApart(t *testing.T) {
	expect(t, check(t, slices.Concat(load(t, "episode-ok"), load(t, "errors-stateless"), load(t, "errors-lifecycle")).input()))
}

// A capture that starts late, or leaves a line out, proves nothing against the server.
func TestPartialCapturesNeverFail(t *testing.T) {
	for _, name := range []string{"episode-ok", "errors-stateless", "errors-lifecycle"} {
		whole := load(t, name)
		for i := 1; i < len(whole); i++ {
			parts := []capture{whole[i:], whole[:i]}
			if name == "episode-ok" && whole[i].Name != "finish" {
				parts = append(parts, slices.Delete(slices.Clone(whole), i, i+1))
			}
			for j, part := range parts {
				for _, result := range check(t, part.input()).Checks {
					if result.Status == checks.Fail {
						t.Errorf("%s, part %d at line %d: %s: %s", name, j, i+1, result.ID, result.Message)
					}
				}
			}
		}
	}
}

func TestChangedReplies(t *testing.T) {
	const reset, step, observation = "result.observation.", "result.transition.", "result.transition.observation."
	const pixels = "AAoUHigyPEZQWmRueIKMlqCq"
	deep := func(n int) string { return strings.Repeat("[", n) + "0" + strings.Repeat("]", n) }
	for _, c := range []struct{ line, old, replacement, want string }{
		{"open", `"1ec73a24941a42e2bc723b4ace63ba85"}`, `"1ec73a24941a42e2bc723b4ace63ba85","x":1}`, "fail open.result result.x"},
		{"reset", `"ok":true`, `"ok":1`, "fail envelope.response ok"},
		{"reset", `"ok":true`, `"ok":true,"ok":true`, "fail json.strict ok"},
		{"reset", `sim-server/v1`, `sim-server/v2`, "fail envelope.response protocol"},
		{"reset", `"f9eb`, `"09eb`, "fail envelope.echo request_id"},
		{"reset", `"step":0`, `"step":0.0`, "fail obs.step " + reset + "step"},
		{"reset", `"step":0`, `"step":false`, "fail obs.step " + reset + "step"},
		{"reset", `"step":0`, `"step":18446744073709551616`, "fail obs.step " + reset + "step"},
		{"reset", `Push the block.`, ` `, "fail obs.fields " + reset + "instruction"},
		{"step", `Push the block.`, ``, ""},
		{"reset", `Push`, `\ud800`, "fail json.strict " + reset + "instruction"},
		{"reset", `"metadata":{}`, `"metadata":null`, "fail obs.fields " + reset + "metadata"},
		{"reset", `"metadata":{}`, `"metadata":{"x":` + deep(60) + `}`, ""},
		{"reset", `"metadata":{}`, `"metadata":{"x":` + deep(61) + `}`, "fail json.strict"},
		{"reset", `"top":`, `"side":`, "fail obs.images " + reset + "images.side|fail obs.images " + reset + "images.top"},
		{"reset", `[2,3,3]`, `[2,3.0,3]`, "fail obs.images " + reset + "images.top.shape"},
		{"reset", `[2,3,3]`, `[2,3,3,1]`, "fail obs.images " + reset + "images.top.shape"},
		{"reset", `[2,3,3]`, `[4294967296,4294967296,3]`, "fail obs.images " + reset + "images.top.shape"},
		{"reset", `"uint8"`, `"float32"`, "fail obs.images " + reset + "images.top.dtype"},
		{"reset", pixels, pixels[4:], "fail obs.images " + reset + "images.top.data"},
		{"reset", pixels, pixels[2:] + "==", "fail obs.images " + reset + "images.top.data"},
		{"reset", pixels, "-" + pixels[1:], "fail obs.images " + reset + "images.top.data"},
		{"reset", pixels, `\/9j\/` + pixels[4:], ""}, // pixels that happen to start as a JPEG does, escaped as PHP would
		{"step", `[2,3,3]`, `[3,2,3]`, "warn obs.images.stable " + observation + "images.top.shape"},
		{"reset", `[0.0,0.0]`, `[0,0]`, ""},
		{"reset", `[0.0,0.0]`, `[0.0,true]`, "fail obs.state " + reset + "state[1]"},
		{"reset", `[0.0,0.0]`, `[0.0,NaN]`, "fail json.strict " + reset + "state[1]"},
		{"reset", `[0.0,0.0]`, `null`, "fail obs.state " + reset + "state"},
		{"reset", `,"control_feedback":null`, ``, "fail obs.feedback " + reset + "control_feedback"},
		{"reset", `"control_feedback":null`, `"control_feedback":{}`, "fail obs.feedback " + reset + "control_feedback"},
		{"step", `"control_target":1`, `"control_target":1.0`, "fail obs.feedback " + observation + "control_feedback.control_target"},
		{"step", `demo.ack/v1`, `demo.ack/v2`, "fail obs.feedback " + observation + "control_feedback.schema"},
		{"step", `"reached":true`, `"log":[{"isSuccess":true}]`, "warn obs.leak " + observation + "control_feedback.log[0].isSuccess"},
		{"step", `"metadata":{}`, `"metadata":{"obj1_pose":[],"ee_pose":[],"underscore":1,"segment":2}`, "warn obs.leak " + observation + "metadata.obj1_pose"},
		{"step", `"ticks":10`, `"seed":1,"success":true`, ""},
		{"step", `"reward":0.0`, `"reward":"0"`, "fail transition.fields " + step + "reward"},
		{"step", `"reward":0.0`, `"reward":1e999`, "fail json.strict " + step + "reward"},
		{"step", `"truncated":false`, `"done":false`, "fail transition.fields " + step + "truncated|fail transition.fields " + step + "done"},
		{"metrics", `"success":true`, `"success":1`, "fail metrics.success result.metrics.success"},
		{"finish", `"result":{"session_id":"1`, `"result":{"session_id":"2`, "fail finish.inventory result.session_id"},
		{"finish", `"path":"claim.json"`, `"path":"../claim.json"`, "fail finish.inventory result.files[0].path"},
		{"finish", `"size_bytes":81`, `"size_bytes":81.0`, "fail finish.inventory result.files[0].size_bytes"},
		{"finish", `"size_bytes":81`, `"size_bytes":17179869184`, "fail finish.inventory result.files"},
		{"finish", `"size_bytes":81`, `"size_bytes":80`, "fail artifact.read result.data"},
		{"finish", `"f3c5`, `"F3C5`, "fail finish.inventory result.files[0].sha256"},
		{"finish", `"f3c5`, `"f3c6`, "fail artifact.read result.files[0].sha256"},
		{"finish", `"files":[`, `"files":[{"path":"notes.txt/a","size_bytes":1,"sha256":"` + strings.Repeat("0", 64) + `"},`, "fail finish.inventory result.files[2].path"},
		{"finish", `"files":[`, `"files":[{"path":"empty","size_bytes":0,"sha256":"` + strings.Repeat("0", 64) + `"},`, "fail artifact.read result.files[0].sha256"},
		{"finish", `"notes":`, `"sim_server_receipt":`, "fail finish.inventory result.artifacts.sim_server_receipt"},
		{"read_artifact", `"data":"ewog`, `"data":"\newog`, "fail artifact.read result.data"},
	} {
		t.Run(c.line+" "+c.replacement[:min(40, len(c.replacement))], func(t *testing.T) {
			exchanges := load(t, "episode-ok")
			exchanges.named(c.line).Response.change(t, c.old, c.replacement)
			expect(t, check(t, exchanges.input()), strings.Split(c.want, "|")...)
		})
	}
}

func TestWrongRequestsWronglyAnswered(t *testing.T) {
	const served = `"ok":true,"result":{}`
	code := func(name string) string { return `"ok":false,"error":{"code":"` + name + `"}` }
	for _, c := range []struct{ capture, line, answer, want string }{
		{"stateless", "unknown_op", served, "fail envelope.request op|fail probe.unknown ok"},
		{"stateless", "unknown_op", code("invalid_fields"), "warn probe.unknown error.code"},
		{"stateless", "unknown_op", code("unknown_operations"), "warn error.code error.code|warn probe.unknown error.code"},
		{"stateless", "unknown_op", `"ok":false,"error":"unknown_operation"`, "fail error.shape error"},
		{"stateless", "wrong_server_id", served, "fail probe.identity ok"},
		{"stateless", "not_json", code("invalid_envelope"), "warn probe.json error.code"},
		{"stateless", "describe", code("service_request_failed"), "fail describe.fields error.code"},
		{"lifecycle", "open_same_again", code("server_busy"), ""},
		{"lifecycle", "open_other_while_active", code("invalid_session_state"), "warn open.busy error.code"},
		{"lifecycle", "metrics_after_finish", `"ok":true,"result":{"metrics":{"success":true}}`, "fail lifecycle.state ok"},
		{"lifecycle", "artifact_unlisted", `"ok":true,"result":{"data":""}`, "fail artifact.read ok"},
		{"lifecycle", "finish_again", code("invalid_session_state"), "warn finish.repeat error.code"},
		{"lifecycle", "action_too_short", code("invalid_action"), "warn action.receipt error.code"},
		{"lifecycle", "action_too_short", `"ok":false,"error":{"code":"invalid_action","executed":true,"next_sequence":1,"rejection":{"code":"invalid_length"}}`, "fail action.receipt error.executed"},
	} {
		t.Run(c.line, func(t *testing.T) {
			exchanges := load(t, "errors-"+c.capture)
			exchanges.named(c.line).Response.answer(c.answer)
			expect(t, check(t, exchanges.input()), strings.Split(c.want, "|")...)
		})
	}
}

func TestChangedExchanges(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*testing.T, capture)
		want   string
	}{
		"an executed action out of bounds": {func(t *testing.T, c capture) { c[3].Request.change(t, "[0.5,0.0]", "[1.5,0.0]") }, "fail action.vector ok"},
		"an executed short action":         {func(t *testing.T, c capture) { c[3].Request.change(t, "[0.5,0.0]", "[0.5]") }, "fail action.vector params.action|fail action.refused ok"},
		"an executed float sequence":       {func(t *testing.T, c capture) { c[3].Request.change(t, `"sequence":1`, `"sequence":1.0`) }, "fail sequence.strict ok"},
		"a wrong length":                   {func(_ *testing.T, c capture) { c[1].Response.Headers["Content-Length"] = "3" }, "fail http.framing"},
		"no length":                        {func(_ *testing.T, c capture) { delete(c[1].Response.Headers, "Content-Length") }, "fail http.framing"},
		"a crash":                          {func(_ *testing.T, c capture) { c[6].Response.Status = 500; c[6].Response.set("<html>") }, "fail http.status"},
		"a request with no token":          {func(_ *testing.T, c capture) { delete(c[6].Request.Headers, "Authorization") }, "fail http.auth ok"},
		"a capture of a relay": {func(_ *testing.T, c capture) {
			for i := range c {
				c[i].Request.Path = "/relay"
			}
		}, ""},
		"tokens left out of the file": {func(_ *testing.T, c capture) {
			for _, l := range c {
				delete(l.Request.Headers, "Authorization")
			}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			exchanges := load(t, "episode-ok")
			c.change(t, exchanges)
			expect(t, check(t, exchanges.input()), strings.Split(c.want, "|")...)
		})
	}
}

func TestAReceiptsSequenceMustStillWork(t *testing.T) {
	exchanges := load(t, "errors-lifecycle")
	i := slices.IndexFunc(exchanges, func(l line) bool { return l.Name == "action_too_short" })
	next := *exchanges.named("step_on_bounds")
	next.Response.answer(`"ok":false,"error":{"code":"invalid_sequence"}`)
	expect(t, check(t, append(exchanges[:i+1:i+1], next, *exchanges.named("finish")).input()), "fail action.receipt error.code")
}

func TestRefusedRequestsAreCountedOnlyInACapture(t *testing.T) {
	stateless := load(t, "errors-stateless")
	for want, exchanges := range map[string]capture{
		"1 request in due form": stateless[:1],
		"1 request in due form, and 1 malformed that the server refused": {stateless[0], *stateless.named("unknown_op")},
	} {
		if got := check(t, exchanges.input()).Check("envelope.request").Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	// The malformed requests of a live run are hostcheck's own.
	if got := live(t.Context(), t, newSpy("").target("")).Report.Check("envelope.request").Message; !strings.HasSuffix(got, "requests in due form") {
		t.Error(got)
	}
}

func TestThePathsOfAnInventory(t *testing.T) {
	const unsafe = "fail finish.inventory result.files[0].path"
	for path, want := range map[string]string{
		"a": "", "a/.b/c..": "", strings.Repeat("é", 4096): "", strings.Repeat("a", 4097): unsafe,
		"": unsafe, "/a": unsafe, "a/": unsafe, "a//b": unsafe, "./a": unsafe, "a/../b": unsafe, `a\\b`: unsafe, `a\u0000`: unsafe,
	} {
		exchanges := load(t, "episode-ok")
		exchanges.named("finish").Response.change(t, `"files":[`, `"files":[{"path":"`+path+`","size_bytes":1,"sha256":"`+strings.Repeat("0", 64)+`"},`)
		expect(t, check(t, exchanges.input()), want)
	}
}

func TestLeaksAreFoundByWholeWordsInAnyCase(t *testing.T) {
	for want, keys := range map[checks.Status]string{
		checks.Warn: "objPosX Seed SEED resetSeed RESET_SEED cameraSeg xyzScore rewardA rewardZ seed2 2seed",
		checks.Pass: "eePosX X underscore UNDERSCORE Underscore aseed seedz ASEED SEEDZ",
	} {
		for key := range strings.FieldsSeq(keys) {
			exchanges := load(t, "episode-ok")
			exchanges.named("step").Response.change(t, `"metadata":{}`, `"metadata":{"`+key+`":1}`)
			if got := check(t, exchanges.input()).Check("obs.leak").Status; got != want {
				t.Errorf("%s is %s, want %s", key, got, want)
			}
		}
	}
}
