package modelhost_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
)

const (
	obsFail = "health.observation fail: "
	obsWarn = "health.observation warn: "
)

// newestFirst lists so many whole seconds in the wrong order.
func newestFirst(count int) string {
	var seconds []int
	for i := range count {
		seconds = append(seconds, -i)
	}
	return string(wire.Encode(wire.JSON, seconds))
}

// healthCases has a declaration, then all that it must draw.
var healthCases = [][]string{
	{top("")},
	{top(`"camera_profile": "alpamayo-6cam", "horizon_s": 5, "samples": {"session": 6, "openLoop": 1}, "other": [1]`)},
	{declare(`"camera_profile": "qwen-drive-3cam"`, `"cameras": {"required": [1, 0, 2]}, "rig": {"definition": {}}`,
		`"frameHistoryOffsetsS": [-1.5, -1, -0.5, 0.0], "frameEncoding": "jpeg", "requiresRoute": true, "egoHistoryS": 2, `+
			`"planAdoptDelayS": {"first": 0.0, "later": 0.4}, "renderOverrides": {"lens.distortion": 0.0}`)},

	{top(`"ok": 1`), "health.shape fail: <ok> ok must be true, not 1 … observation_contract_invalid"},
	{top(`"ok": "true"`), `health.shape fail: not the string "true"`},
	{top(`"ok": false, "error": {"code": "loading"}`), "health.shape fail: once the model has loaded … | loading"},
	{top(`"family": ""`), "health.shape fail: <family> … nonempty string … observation_contract_invalid"},
	{top(`"family": null`), "health.shape fail: <family>"},
	{top(`"family": NaN`), "health.shape fail: <family> … not NaN"},
	{top(`"camera_profile": "alpamayo_4cam"`), `health.shape fail: Write "alpamayo-4cam".`},
	{top(`"camera_profile": "alpamayo-5cam"`), "health.shape fail: Send one of alpamayo-4cam, alpamayo-6cam, qwen-drive-3cam"},
	{strings.Replace(top(""), "camera_profile", "cameraProfile", 1), `health.shape fail: Rename "cameraProfile" to "camera_profile"`},
	{`{}`, "health.shape fail: ok is missing", "health.shape fail: family is missing", "health.shape fail: camera_profile is missing", obsFail + "capabilities is missing"},
	{`{"family": "m", "detail": 1}`, "health.shape fail: ok is missing", "health.shape fail: camera_profile is missing", obsFail + "capabilities is missing"},
	{`{"camera_profile": "alpamayo-4cam", "detail": 1}`, "health.shape fail: ok is missing", "health.shape fail: family is missing", obsFail + "capabilities is missing"},
	{`[]`, "health.shape fail: must be an object, not [] … model_host_protocol_error"},
	{`"{\"ok\": true}"`, "health.shape fail: Return the dict"},
	{``, "health.shape fail: empty"},
	{`<html>`, "health.shape fail: HTML page"},
	{`{"ok": true,}`, "health.shape fail: line 1, column 12"},
	{`{"ok": True}`, "health.shape fail: Write true."},
	{string(pack(wire.Obj("ok", true, "family", "m"))), "health.shape fail: is msgpack, not JSON"},
	{`{"frameHistoryOffsetsS": [0]}`, "health.shape fail: only the observation part"},
	{`{"observation": {}}`, "health.shape fail: only the capabilities part"},
	{`{"trajectories": []}`, "health.shape fail: an invoke answer"},
	{`{"detail": "Not authenticated"}`, "health.shape fail: FastAPI … Not authenticated"},
	{`{"ok": false, "error": {"code": "unauthorized"}}`, `health.shape fail: a refusal (code "unauthorized")`},
	{top(`"note": ` + strings.Repeat("[", 70) + strings.Repeat("]", 70)), "error: limit of 64 levels"},

	{`{"ok": true, "family": "m", "camera_profile": "alpamayo-4cam"}`, obsFail + "response_model … host_observation_undeclared"},
	{top(`"capabilities": {}`), obsFail + "<capabilities.observation> … is missing … host_observation_undeclared"},
	{top(`"capabilities": null`), obsFail + "<capabilities> … host_observation_undeclared"},
	{top(`"capabilities": []`), obsFail + "<capabilities> … must be an object … observation_contract_invalid"},
	{capability(`"observation": null`), obsFail + "<capabilities.observation> … not null"},
	{top(`"capabilities": {}, "observation": {}`), obsFail + "Move the top-level observation"},
	{top(`"capabilities": {"frameHistoryOffsetsS": [0]}`), obsFail + "Move frameHistoryOffsetsS"},
	{top(`"capabilities": {}, "checkpoint_digest": "a"`), obsFail + "older wire"},
	{top(`"capabilities": {}, "schema": "simforge.policy-endpoint/v2"`), obsFail + "older wire"},
	{capability(`"observation": {}`), obsFail + "frameHistoryOffsetsS is missing"},
	{capability(`"observation": {"frame_history_offsets_s": [0]}`), obsFail + `Rename "frame_history_offsets_s"`},

	{offsets(`[0]`)},
	{offsets(`[-0.30000000000000004, -0.2000009, -0.09999999999999998, -0.0]`)},
	{offsets(`[-1e308, -1e9, 0]`)},
	{offsets(`[]`), obsFail + "nonempty list"},
	{offsets(`null`), obsFail + "not null"},
	{offsets(`"[-0.1, 0]"`), obsFail + "not the string"},
	{offsets(`["-0.2", "-0.1", 0]`), obsFail + "OffsetsS[0]> … (and 1 more like it)"},
	{offsets(`[-0.1, false]`), obsFail + "OffsetsS[1]> … not false"},
	{offsets(`[-Infinity, 0]`), obsFail + "not -Infinity"},
	{offsets(`[-0.2, -0.1]`), obsFail + "OffsetsS[1]> capabilities.observation.frameHistoryOffsetsS must end at 0, not -0.1: the newest frame is the decision instant | Write [-0.1, 0]."},
	{offsets(`[-0.3, -0.19999999999999998, -0.09999999999999998]`), obsFail + "Write [-0.3, -0.2, -0.1, 0]. np.arange"},
	{offsets(`[-0.1, 5.551115123125783e-17]`), obsFail + "must end at 0 … exactly 0"},
	{offsets(`[-0.1, -0.05]`), obsFail + "must end at 0, not -0.05"},
	{offsets(`[0, -0.1, -0.2]`), obsFail + "OffsetsS[1]> … strictly increasing … Write [-0.2, -0.1, 0]."},
	{offsets(`[-0.1, -0.1000001, 0]`), obsFail + "OffsetsS[1]> … strictly increasing"},
	{offsets(`[-0.1, 0, 0]`), obsFail + "OffsetsS[2]> … Write [-0.1, 0]."},
	{offsets(`[0.3, 0.2, 0.1, 0]`), obsFail + "0 or less, not 0.3 (and 2 more like it) … Write [-0.3, -0.2, -0.1, 0]."},
	{offsets(`[-0.1, 0, 0.1]`), obsFail + "OffsetsS[2]> … 0 or less … such as"},
	{offsets(`[-0.15, -0.1, -0.05, 0]`), obsFail + "grid, not -0.15 (and 1 more like it)"},
	{offsets(`[-0.1, 1e-6]`), obsFail + "must end at 0 … exactly 0"},
	{offsets(`[-0.1, 2e-6]`), obsFail + "0 or less"},
	{offsets(`[0, -1e9]`), obsFail + "Write [-1000000000, 0]."},
	{offsets(`[0, -2e9]`), obsFail + "Sort the list"},
	{offsets(`[0` + strings.Repeat(", 0", 99) + `]`), obsFail + "Write [0]."},
	{offsets(newestFirst(32)), obsFail + "Write [-31, -30, "},
	{offsets(newestFirst(33)), obsFail + "Sort the list"},
	{offsets(`[-0.100002, 0]`), obsFail + "grid"},
	{offsets(`[-0.25, -0.1]`), obsFail + "grid", obsFail + "must end at 0 … End the list with 0."},
	{offsets(`[-0.1, -0.2]`), obsFail + "strictly increasing", obsFail + "must end at 0"},

	{observe(`"frameEncoding": "png"`), obsFail + `must be "jpeg", not "png"`},
	{observe(`"frameEncoding": "jpg"`), obsFail + "frameEncoding"},
	{observe(`"requiresRoute": "false"`), obsFail + `must be true or false, not the string "false"`},
	{observe(`"requiresRoute": "True"`), obsFail + "requiresRoute"},
	{observe(`"requiresRoute": 0`), obsFail + "requiresRoute"},
	{observe(`"requiresRoute": null, "frameEncoding": null`), obsWarn + "requiresRoute is null … exclude_none", obsWarn + "frameEncoding is null"},
	{observe(`"egoHistoryS": null, "planAdoptDelayS": null, "renderOverrides": null`), obsWarn + "egoHistoryS", obsWarn + "planAdoptDelayS", obsWarn + "renderOverrides"},
	{observe(`"egoHistoryS": 1e9, "renderOverrides": {}`)},
	{observe(`"egoHistoryS": 0`), obsWarn + "one pose"},
	{observe(`"egoHistoryS": -1.5`), obsFail + "must not be negative"},
	{observe(`"egoHistoryS": 1.55`), obsFail + "multiple of 0.1"},
	{observe(`"egoHistoryS": true`), obsFail + "not true"},
	{observe(`"egoHistoryS": "1.5"`), obsFail + "not the string"},
	{observe(`"egoHistoryS": NaN`), obsFail + "not NaN"},
	{observe(`"planAdoptDelayS": {"first": 1e-6, "later": 0}`)},
	{observe(`"planAdoptDelayS": {"first": 2e-6, "later": 0}`), obsFail + "first must be 0"},
	{observe(`"planAdoptDelayS": 0.2`), obsFail + "an object with first and later"},
	{observe(`"planAdoptDelayS": {"later": 0.2}`), obsFail + "first is missing"},
	{observe(`"planAdoptDelayS": {"first": 0}`), obsFail + "later is missing"},
	{observe(`"planAdoptDelayS": {"first": 0.1, "later": 0.1}`), obsFail + "first must be 0, not 0.1"},
	{observe(`"planAdoptDelayS": {"first": -0.1, "later": -0.1}`), obsFail + "first must be 0", obsFail + "later must not be negative"},
	{observe(`"planAdoptDelayS": {"first": null, "later": null}`), obsFail + "first", obsFail + "later"},
	{observe(`"planAdoptDelayS": {"first": 0, "later": 0.25}`), obsFail + "multiple of 0.1"},
	{observe(`"planAdoptDelayS": {"first": 0, "later": 0.4999999999}`), obsFail + "shorter than the replanning interval of 0.5 s … at most 0.4"},
	{observe(`"renderOverrides": {"lens": {"distortion": 0}}`), obsFail + "one flat key"},
	{observe(`"renderOverrides": {"lens.distortion": false}`), obsFail + "not false"},
	{observe(`"renderOverrides": {"lens.distortion": null}`), obsFail + "not null"},
	{observe(`"renderOverrides": {"lens.distortion": 0.5}`), obsFail + "not 0.5"},
	{observe(`"renderOverrides": {"fog": 0}`), obsFail + "fog is not allowed"},
	{observe(`"renderOverrides": {"lens": 0, "fog": {"distortion": 0}}`), obsFail + "lens is not allowed", obsFail + "fog is not allowed"},
	{observe(`"renderOverrides": []`), obsFail + "must be {} or"},

	{top(`"horizon_s": 0`), "health.horizon fail: positive"},
	{top(`"horizon_s": "6.4"`), `health.horizon fail: not the string "6.4"`},
	{top(`"horizon_s": true`), "health.horizon fail: not true"},
	{top(`"horizon_s": Infinity`), "health.horizon fail: not Infinity"},
	{top(`"horizon_s": 1e999`), "health.horizon fail: not 1e999"},
	{top(`"horizon_s": null`), "health.horizon warn: Omit it"},
	{top(`"samples": {}`)},
	{top(`"samples": 6`), "health.samples fail: must be an object"},
	{top(`"samples": {"session": 0, "openLoop": 1.5}`), "health.samples fail: <samples.session>", "health.samples fail: <samples.openLoop>"},
	{top(`"samples": {"session": true}`), "health.samples fail: not true"},
	{top(`"samples": {"session": 1.0}`), "health.samples warn: the float 1.0 … may refuse"},
	{top(`"samples": {"session": null}`), "health.samples warn: is null"},
	{top(`"samples": null`), "health.samples warn: is null"},

	{capability(`"cameras": {}, "rig": {}`)},
	{capability(`"cameras": {"required": [0, 1, 2]}`), "health.cameras warn: [0, 1, 2, 6] … not [0, 1, 2]"},
	{capability(`"cameras": {"required": [0, 1, 2, 6, 6]}`), "health.cameras warn: each once"},
	{capability(`"cameras": {"required": [0, 1, 2, "6"]}`), "health.cameras warn: as an integer"},
	{capability(`"cameras": {"required": [null, 1, 2, 6]}`), "health.cameras warn: as an integer"},
	{capability(`"cameras": {"required": 4}`), "health.cameras warn: not 4"},
	{capability(`"cameras": {"required": null}`), "health.cameras warn: is null"},
	{capability(`"cameras": [0, 1, 2, 6]`), "health.cameras warn: should be an object"},
	{capability(`"rig": null`), "health.rig warn: is null"},
	{capability(`"rig": "a"`), "health.rig warn: should be an object"},
	{capability(`"rig": {"definition": null}`), "health.rig warn: is null"},
	{capability(`"rig": {"definition": [NaN]}`), "health.rig fail: must be an object"},
	{capability(`"rig": {"definition": {"fov": [NaN]}}`), "health.rig fail: <capabilities.rig.definition.fov[0]> … must be finite"},

	{top(`"load": NaN`), "health.shape warn: <load> … not JSON"},
	{observe(`"gain": Infinity`), "health.shape warn: observation.gain"},
	{top(`"horizon_s": NaN, "horizon_s": 5`), "health.shape warn: is NaN", "health.horizon warn: more than once"},
	{top(`"family": "", "family": "m"`), "health.shape warn: family is given more than once"},
	{top(`"samples": {"session": 0, "session": 1}`), "health.samples warn: more than once"},
	{observe(`"egoHistoryS": 1, "egoHistoryS": -1`), obsFail + "negative", obsWarn + "more than once"},
	{capability(`"rig": {"definition": {"a": 1, "a": 2}}, "cameras": {}, "cameras": {}`), "health.cameras warn: more than once", "health.rig warn: more than once"},

	{observe(`"requires_route": true`), "key.near_miss advice: requires_route is not requiresRoute … default stays in force"},
	{top(`"horizonS": 5, "samples": {"open_loop": 2}`), "key.near_miss advice: open_loop", "key.near_miss advice: horizonS is not horizon_s"},
	{top(`"horizonS": 5, "horizon_s": 5`)},
	{capability(`"requiresRoute": true`), "key.near_miss advice: belongs in capabilities.observation"},
	{observe(`"horizon_s": 5`), "key.near_miss advice: belongs in the top level"},
}

func TestDeclarations(t *testing.T) {
	for _, c := range healthCases {
		expect(t, c[0][:min(len(c[0]), 300)], judgeHealth(c[0]), c[1:]...)
	}
}

func TestTheLimitOnADeclaration(t *testing.T) {
	text := top("")
	text += strings.Repeat(" ", 8<<20-len(text))
	expect(t, "at it", live(t, script{"healthz": reply(200, text), "open": down}).Report, "session.open fail: no answer")
	expect(t, "past it", judgeHealth(text+" "), "error: limit of 8 MiB for a declaration")
}

func TestWhatADeclarationLeavesUnchecked(t *testing.T) {
	report := judgeHealth(offsets(`[-0.1]`))
	if report.Summary != (checks.Summary{Pass: 5, Fail: 1, Skipped: 15}) || report.Complete || report.ExitStatus() != 1 {
		t.Errorf("got %+v", report.Summary)
	}
	expectSkips(t, "a paste", report, checks.SkipNoEvidence, "health.reachable", "health.auth", "session.", "invoke.")
	expectSkips(t, "no profile", judgeHealth(top(`"camera_profile": 4`)), checks.SkipPrerequisite, "health.cameras")
	expectSkips(t, "no JSON", judgeHealth(`{`), checks.SkipPrerequisite, "health.observation", "health.horizon", "health.cameras", "health.samples", "health.rig")
}

func TestFindingsPointAtTheValue(t *testing.T) {
	text := "{\"ok\": true, \"family\": \"é\", \"camera_profile\": \"alpamayo-4cam\",\n \"capabilities\": {\"observation\": {\"frameHistoryOffsetsS\": [-0.2, -0.1]}}}"
	f := judgeHealth(text).Check("health.observation").Findings[0]
	if text[f.Offset:f.End()] != "-0.1" || f.Found != "-0.1" || f.Line != 2 || f.Column != 66 || f.Source != "declaration" {
		t.Errorf("got %+v", f)
	}
}

func TestOptionsBearOnADeclaration(t *testing.T) {
	const rig = `"rig": {"definition": {"sources": [{"fov": 120, "id": "a"}]}}`
	late := observe(`"planAdoptDelayS": {"first": 0, "later": 0.5}`)
	for _, c := range []struct {
		text   string
		change func(*checks.Options)
		want   []string
	}{
		{late, func(o *checks.Options) { o.ReplanEvery = 6 }, nil},
		{late, func(o *checks.Options) { o.ReplanEvery = 3 }, []string{obsFail + "interval of 0.3 s"}},
		{top(""), func(o *checks.Options) { o.CameraIDs = []int{6, 2, 1, 0} }, nil},
		{top(""), func(o *checks.Options) { o.CameraIDs = []int{0, 1} }, []string{"health.cameras warn: --camera-ids [0, 1] differs"}},
		{top(""), func(o *checks.Options) { o.Rig = []byte(`{"a": 1}`) }, nil},
		{capability(rig), func(o *checks.Options) { o.Rig = []byte(`{"sources": [{"id": "a", "fov": 120.0}]}`) }, nil},
		{capability(rig), func(o *checks.Options) { o.Rig = []byte(`{"sources": [{"id": "a", "fov": 70}]}`) }, []string{"health.rig fail: sources[0].fov is 120, and --rig has 70 … model_rig_mismatch"}},
		{capability(rig), func(o *checks.Options) { o.Rig = []byte(`{"sources": [{"id": "a"}]}`) }, []string{"health.rig fail: fov is not in --rig"}},
		{capability(rig), func(o *checks.Options) { o.Rig = []byte(`{"sources": [{"id": "a", "fov": 120}], "z": 1}`) }, []string{"health.rig fail: lacks z"}},
		{capability(`"rig": {"definition": {"a": 1.5}}`), func(o *checks.Options) { o.Rig = []byte(`{"a": 1}`) }, []string{"health.rig fail: a is 1.5, and --rig has 1"}},
		{capability(`"rig": {"definition": {"a": NaN}}`), func(o *checks.Options) { o.Rig = []byte(`{"a": 1}`) }, []string{"health.rig fail: must be finite"}},
	} {
		options := checks.DefaultOptions()
		c.change(&options)
		expect(t, c.text, judge(options, document(modelhost.RoleDeclaration, []byte(c.text))), c.want...)
	}
	if got := judgeHealth(capability(rig)).Check("health.rig"); got.Status != checks.Pass || !strings.Contains(got.Message, "not compared") {
		t.Errorf("got %+v", got)
	}
}

func allFindings(report *checks.Report) (findings []checks.Finding, messages []string) {
	for _, result := range report.Checks {
		findings = append(findings, result.Findings...)
	}
	for _, advice := range report.Advice {
		findings = append(findings, advice.Findings...)
	}
	for _, f := range findings {
		messages = append(messages, f.Message)
	}
	return findings, messages
}
