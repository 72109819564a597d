package benchkit_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	reference "hostcheck/internal/refhost/benchkit"
	"hostcheck/internal/sweep"
)

const (
	won  = `{"schema_version":"starvla-rsi.eval/v1","episode":{"id":"a","task":"push","seed":-1},"status":"completed","success":true,"error":null,"termination_reason":"environment:terminated","duration_s":1,"metrics":{"success":true,"score":null},"policy_calls":4,"action_decisions":3,"environment_steps":9,"rejected_actions":1,"usage":{"calls":4,"input_tokens":10,"cached_input_tokens":10,"latency_s":0.1},"component_usage":{"m":{"calls":4}}}`
	lost = `{"schema_version":"starvla-rsi.eval/v1","episode":{"id":"b","task":"push","seed":2},"status":"error","success":null,"error":{"type":"Timeout","category":"policy"},"termination_reason":"error:policy","duration_s":0,"metrics":{},"policy_calls":1,"action_decisions":0,"environment_steps":0,"usage":{"calls":1,"latency_s":0.2},"component_usage":{"m":{"calls":1}}}`

	manifest = `{"schema_version":"starvla-rsi.eval/v1","run_id":"r1","policy":{"name":"p"},"benchmark":{"name":"demo","version":"1","protocol_version":"demo/v1","source_revision":"abc"},
"action_spec":{"size":2},"observation_spec":{"privileged":false},"protocol":{"episode_ids":["a","b","c"],"max_steps":9,"max_policy_calls":4,"fail_fast":true},
"method":{"schema_version":"starvla-rsi.method/v1","id":"mine","models":[{"id":"m","role":"policy"}],"configuration":{"max_tokens":5}}}`
	status  = `{"status":"completed_with_errors","episodes_written":2}`
	summary = `{"run_id":"r1","benchmark":"demo","policy":"p","attempted":2,"completed":1,"errors":1,"successes":1,"policy_calls":5,"rejected_actions":1,
"usage":{"calls":5,"input_tokens":null,"latency_s":0.3},"component_usage":{"m":{"calls":5}},"success_rate":1,"attempt_success_rate":0.5,"completion_rate":0.5,"selected_success_rate":0.3333333333}`
)

func inFolder(name, text string) intake.Input {
	return intake.Input{Name: "run/" + name, Data: []byte(text), InFolder: true}
}

// recordFiles is a run that fail_fast ended after the second of three episodes.
func recordFiles() []intake.Input {
	return []intake.Input{
		inFolder("manifest.json", manifest), inFolder("status.json", status), inFolder("summary.json", summary),
		inFolder("episodes.jsonl", won+"\r\n\n"+lost), inFolder("episodes/x/result.json", won), inFolder("episodes/y/result.json", lost),
		inFolder("harness_source/manifest.json", `{"files":[]}`),
	}
}

var recordChecks = strings.Fields("record.files record.manifest record.episode record.counters record.schedule record.usage record.summary")

func TestRecords(t *testing.T) {
	sound := check(t, recordFiles()...)
	if expectStatus(t, sound, checks.Pass, recordChecks...); !sound.OK || !sound.Complete {
		t.Errorf("%+v", sound)
	}
	for _, c := range []struct{ file, old, replacement, want string }{
		{"x/", `"duration_s":1`, `"duration_s":1.0`, ""},
		{"x/", `"duration_s":1`, `"duration_s":2`, "fail record.files duration_s"},
		{"x/", `"id":"a"`, `"id":"z"`, "fail record.files episode.id|fail record.files episode.id"},
		{"x/", `{`, "\ufeff{", "fail record.files"},
		{"status", `2}`, `2,}`, "fail record.files"},
		{".jsonl", `"duration_s":0,`, `"duration_s":0`, "fail record.files"},
		{"episodes", `"score":null`, `"score":NaN`, "fail record.files metrics.score|fail record.files metrics.score"},
		{"manifest", `"run_id":"r1"`, `"run_id":"C:\\runs"`, "fail record.manifest run_id"},
		{"manifest", `"size":2`, `"size":2,"low":[0,0]`, "fail record.manifest action_spec.high"},
		{"manifest", `"size":2`, `"size":2,"names":["a","a"]`, ""},
		{"manifest", `"size":2`, `"size":4097`, "fail record.manifest action_spec.size"},
		{"manifest", `"b","c"`, `"b","b"`, "fail record.manifest protocol.episode_ids[2]"},
		{"manifest", `"max_tokens":5`, `"x":[{"My-API-Key":"hunter2"}]`, `fail record.manifest method.configuration.x[0]["My-API-Key"]`},
		{"manifest", `"max_tokens":5`, `"prompt":"~/p.txt"`, "fail record.manifest method.configuration.prompt"},
		{"manifest", `"id":"mine"`, `"id":"mine","note":1`, "fail record.manifest method.note"},
		{"manifest", `"run_id"`, `"method_origin":"policy_descriptor_projection","run_id"`, ""},
		{"manifest", `"max_steps":9`, `"max_steps":8`, "fail record.counters environment_steps"},
		{"manifest", `"max_policy_calls":4`, `"max_policy_calls":3`, "fail record.counters policy_calls"},
		{"episodes", `"action_decisions":3`, `"action_decisions":5`, "fail record.counters action_decisions"},
		{"episodes", `"action_decisions":0`, `"action_decisions":1`, "fail record.counters action_decisions"},
		{"episodes", `"rejected_actions":1`, `"rejected_actions":5`, "fail record.counters rejected_actions|fail record.summary rejected_actions"},
		{"episodes", `"policy_calls":4`, `"policy_calls":4.0`, "fail record.episode policy_calls"},
		{"episodes", `"success":true,"error"`, `"success":0.5,"error"`, "fail record.episode success"},
		{"episodes", `"success":null`, `"success":false`, "fail record.episode success"},
		{"episodes", `"category":"policy"`, `"category":"model"`, "fail record.episode error.category"},
		{"episodes", `"error":null`, `"error":{}`, "fail record.episode error"},
		{"manifest", `"a","b"`, `"b","a"`, "fail record.schedule episode.id"},
		{"manifest", `"fail_fast":true`, `"fail_fast":false`, "fail record.schedule protocol.episode_ids[2]"},
		{"status", `:2`, `:3`, "fail record.schedule episodes_written"},
		{"status", `completed_with_errors`, `running`, "fail record.schedule status"},
		{"episodes", `"input_tokens":10,`, `"input_tokens":9,`, "fail record.usage usage.cached_input_tokens"},
		{"episodes", `"latency_s":0.1`, `"latency_s":0.1,"images":1`, "fail record.usage usage.images"},
		{"episodes", `{"m":{"calls":4}}`, `{"n":{}}`, "fail record.usage component_usage.n"},
		{"summary", `"input_tokens":null`, `"input_tokens":10`, "fail record.usage usage.input_tokens"},
		{"summary", `"usage":{"calls":5,`, `"usage":{`, "fail record.usage usage.calls"},
		{"summary", `{"m":{"calls":5}}`, `{"m":{"calls":6}}`, "fail record.usage component_usage.m.calls"},
		{"summary", `"policy":"p"`, `"policy":"p","usage_incomplete_episodes":1`, "fail record.usage usage_incomplete_episodes"},
		{"summary", `"policy":"p"`, `"policy":"q"`, "fail record.summary policy"},
		{"summary", `"attempted":2`, `"attempted":2.0`, "fail record.summary attempted"},
		{"summary", `"success_rate":1`, `"success_rate":true`, "fail record.summary success_rate"},
		{"summary", `"success_rate":1,`, ``, ""},
		{"summary", `0.3333333333`, `0.333333`, "fail record.summary selected_success_rate"},
	} {
		t.Run(c.replacement, func(t *testing.T) {
			inputs, changed := recordFiles(), false
			for i, input := range inputs[:6] {
				if strings.Contains(input.Name, c.file) && bytes.Contains(input.Data, []byte(c.old)) {
					inputs[i].Data, changed = []byte(replace(t, string(input.Data), c.old, c.replacement)), true
				}
			}
			report := check(t, inputs...)
			if expect(t, report, strings.Split(c.want, "|")...); !changed || strings.Contains(report.Check("record.manifest").Message, "hunter2") {
				t.Error("nothing was changed, or a credential is quoted")
			}
		})
	}
}

func TestAFindingNamesItsLine(t *testing.T) {
	inputs := recordFiles()
	inputs[3].Data = bytes.Replace(inputs[3].Data, []byte(`"duration_s":0`), []byte(`"duration_s":-1`), 1)
	f := check(t, inputs...).Check("record.episode").Findings[0]
	if f.Source != "run/episodes.jsonl" || f.Line != 3 || string(inputs[3].Data[f.Offset:f.End()]) != "-1" {
		t.Errorf("%+v", f)
	}
}

func TestMissingEpisodesAreCounted(t *testing.T) {
	inputs := recordFiles()
	inputs[0].Data = []byte(replace(t, replace(t, manifest, `"c"]`, `"c","d","e"]`), `"fail_fast":true`, `"fail_fast":false`))
	expectSaid(t, check(t, inputs...), "record.schedule", `is "c", which has no result: 3 of 5 episodes are missing`)
}

func TestAReportNeedsAnOutcomeAndEpisodesToCount(t *testing.T) {
	const episodes = `"episodes":[{"status":"completed","success":true,"counters":{"policy_calls":1,"action_decisions":1,"environment_steps":1}}]`
	const lacking = "needs an outcome and at least one episode"
	for _, c := range []struct{ keys, want string }{
		{episodes, lacking},
		{episodes + `,"outcome":[]`, lacking},
		{`"outcome":{"planned":1}`, lacking},
		{`"episodes":[],"outcome":{"planned":1}`, lacking},
		{`"episodes":[{"status":"completed"}],"outcome":{"planned":1}`, "cannot be counted"},
		{episodes + `,"outcome":{}`, "the headline rate's denominator"},
		{episodes + `,"outcome":{"planned":0}`, "from 1, the episodes listed, to 10000, not 0"},
		{episodes + `,"outcome":{"planned":10001}`, "from 1, the episodes listed, to 10000, not 10001"},
	} {
		report := check(t, pasted(`{"schema_version":"starvla-rsi.basic-result/v1",`+c.keys+"}"))
		expectStatus(t, report, checks.Warn, "report.outcome")
		expectSaid(t, report, "report.outcome", c.want)
	}
}

func TestAMissingFileFailsOnlyInAFolder(t *testing.T) {
	for i := range 6 {
		inputs := slices.Delete(recordFiles()[:6], i, i+1)
		report := check(t, inputs...)
		if expectStatus(t, report, checks.Fail, "record.files"); report.Summary.Fail != 1 {
			t.Errorf("without file %d: %+v", i, report.Summary)
		}
		for j := range inputs {
			inputs[j].InFolder = false
		}
		expect(t, check(t, inputs...))
		alone := check(t, pasted(string(recordFiles()[i].Data)))
		if expect(t, alone); alone.Complete {
			t.Errorf("file %d alone is a complete record", i)
		}
	}
}

func zipOf(t testing.TB, name func(string) string, inputs []intake.Input) intake.Input {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, input := range inputs {
		entry, _ := w.Create(name(input.Name))
		_, _ = entry.Write(input.Data)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return intake.Input{Name: "results.zip", Data: archive.Bytes()}
}

func same(name string) string { return name }

func TestZips(t *testing.T) {
	for _, name := range []func(string) string{
		same,
		func(n string) string { return strings.TrimPrefix(n, "run/") },
		func(n string) string { return strings.ReplaceAll(n, "/", `\`) },
		func(n string) string { return "../../" + n },
	} {
		report := check(t, zipOf(t, name, append(recordFiles(), inFolder("../__MACOSX/run/._manifest.json", "\x00"))))
		expect(t, report)
		expectStatus(t, report, checks.Pass, recordChecks...)
	}
	sound := zipOf(t, same, recordFiles())
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	entry, _ := w.CreateRaw(&zip.FileHeader{Name: "episodes.jsonl", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	_, _ = io.WriteString(entry, "x")
	_ = w.Close()
	for want, data := range map[string][]byte{
		"cut short": sound.Data[:len(sound.Data)/2], "no benchkit run record": zipOf(t, same, recordFiles()[6:]).Data, "hostcheck's limit": bomb.Bytes(),
	} {
		if r := check(t, intake.Input{Name: "results.zip", Data: data}); !strings.Contains(r.Error, want) || r.Summary.Fail > 0 {
			t.Errorf("want %q, got %q", want, r.Error)
		}
	}
}

func TestAnotherProgramsFolderIsNotJudged(t *testing.T) {
	if r := check(t, inFolder("manifest.json", `{"name":"an app"}`)); !strings.Contains(r.Error, "no benchkit run record") || r.Summary.Fail > 0 {
		t.Errorf("%+v", r)
	}
}

func TestSeveralRecordsInOneFolder(t *testing.T) {
	inputs := recordFiles()
	for _, input := range recordFiles() {
		input.Name, input.Data = "other/"+input.Name, bytes.Replace(input.Data, []byte(`"successes":1`), []byte(`"successes":2`), 1)
		inputs = append(inputs, input)
	}
	report := check(t, inputs...)
	if expect(t, report, "fail record.summary successes"); report.Check("record.summary").Findings[0].Source != "other/run/summary.json" {
		t.Errorf("%+v", report.Check("record.summary"))
	}
}

// Every check is tripped by a fault of the reference host or, alone, by the example that is named after it.
func TestEveryCheckCanFail(t *testing.T) {
	tripped := map[string]bool{}
	for _, fault := range reference.Reference.Faults {
		tripped[fault.Check] = true
	}
	var last *checks.Report
	for _, example := range reference.Reference.Examples() {
		last = check(t, intake.Input{Name: example.File, Data: example.Data})
		for _, result := range last.Checks {
			if named := strings.HasPrefix(example.File, result.ID+"."); named != (len(result.Findings) > 0) && example.File != "describe-broken.json" || last.Error != "" {
				t.Errorf("%s: %s is %s: %s %s", example.File, result.ID, result.Status, result.Message, last.Error)
			} else if named {
				tripped[result.ID] = true
			}
		}
		if example.File == "report.outcome.json" {
			expectStatus(t, check(t, pasted(replace(t, string(example.Data), `"selected_success_rate": 0.5`, `"selected_success_rate": 0.4`))), checks.Pass, "report.outcome")
		}
	}
	for _, result := range last.Checks {
		if !tripped[result.ID] {
			t.Errorf("nothing trips %s", result.ID)
		}
	}
}

// largeRecord has n episodes, all won.
func largeRecord(t testing.TB, n int) (inputs []intake.Input) {
	var ids []string
	var index strings.Builder
	for i := range n {
		ids = append(ids, fmt.Sprint("e", i))
		result := strings.Replace(won, `"a"`, `"`+ids[i]+`"`, 1)
		index.WriteString(result + "\n")
		inputs = append(inputs, inFolder("episodes/"+ids[i]+"/result.json", result))
	}
	return append(inputs, inFolder("episodes.jsonl", index.String()),
		inFolder("manifest.json", replace(t, manifest, `["a","b","c"]`, string(wire.Encode(wire.JSON, ids)))),
		inFolder("status.json", fmt.Sprintf(`{"status":"completed","episodes_written":%d}`, n)),
		inFolder("summary.json", fmt.Sprintf(`{"run_id":"r1","benchmark":"demo","policy":"p","attempted":%[1]d,"completed":%[1]d,"errors":0,"successes":%[1]d,"policy_calls":%[2]d,"rejected_actions":%[1]d,
"usage":{"calls":%[2]d,"input_tokens":%[1]d0,"cached_input_tokens":%[1]d0,"latency_s":%[3]g}}`, n, 4*n, float64(n)/10)))
}

func TestTheLargestRecord(t *testing.T) {
	sweep.SkipIfShort(t)
	inputs := largeRecord(t, 10_000)
	expectStatus(t, check(t, inputs...), checks.Pass, recordChecks...)
	// Even its last line is held against its result.json.
	inputs[9999].Data = []byte(replace(t, string(inputs[9999].Data), `"duration_s":1`, `"duration_s":2`))
	expect(t, check(t, inputs...), "fail record.files duration_s")
}

func benchmarkRecord(b *testing.B, n int) {
	inputs := largeRecord(b, n)
	b.ReportAllocs()
	for b.Loop() {
		if !check(b, inputs...).OK {
			b.Fatal("the record should pass")
		}
	}
}

func TestALinePastTheLongestScheduleIsFound(t *testing.T) {
	ids := `["a"` + strings.Repeat(`,"a"`, 9999) + "]"
	report := check(t, inFolder("manifest.json", replace(t, manifest, `["a","b","c"]`, ids)), inFolder("episodes.jsonl", strings.Repeat("{}\n", 10_002)))
	expectSaid(t, report, "record.schedule", "this line is one more than the 10000 episodes scheduled")
}
