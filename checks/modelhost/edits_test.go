package modelhost_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
)

// padded is a declaration of an exact size.
func padded(entries string, size int) string {
	text := top(entries)
	return text[:1] + strings.Repeat(" ", size-len(text)) + text[1:]
}

func applyEdit(text string, f checks.Finding) string {
	return text[:f.Edit.Offset] + f.Edit.Text + text[f.Edit.End():]
}

func TestEditsKeepTheFormatting(t *testing.T) {
	for _, c := range [][2]string{
		{offsets("[\n\t-0.20,\n\t-0.1\n]"), offsets("[\n\t-0.1,\n\t0\n]")},
		{offsets("[0,-0.10,-0.2]"), offsets("[-0.2,-0.10,0]")},
		{offsets("[ -0.3, -0.19999999999999998 ]"), offsets("[ -0.3, -0.19999999999999998, 0 ]")},
		{offsets(`"[-0.1, 0]"`), offsets("[-0.1, 0]")},
		{top(`"horizon_s":   "6.4"`), top(`"horizon_s":   6.4`)},
		{top(`"ok": 1`), top(`"ok": true`)},
		{"\n " + top(`"ok": 1`), "\n " + top(`"ok": true`)},
		{padded(`"ok": 1`, 64<<10), padded(`"ok": true`, 64<<10+3)},
		{observe(`"requiresRoute": 0`), observe(`"requiresRoute": false`)},
		{observe(`"requiresRoute": "True"`), observe(`"requiresRoute": true`)},
		{top(`"horizon_s": null`), top("")},
		{top(`"samples": 6`), top(`"samples": {"session": 6}`)},
		{top(`"samples": {"session": 2.0}`), top(`"samples": {"session": 2}`)},
		{top(`"camera_profile": "Alpamayo 4cam"`), top(`"camera_profile": "alpamayo-4cam"`)},
		{strings.Replace(top(""), "camera_profile", "cameraProfile", 1), top("")},
		{observe(`"frameEncoding": "jpg"`), observe(`"frameEncoding": "jpeg"`)},
		{observe(`"requiresRoute": "False"`), observe(`"requiresRoute": false`)},
		{observe(`"requires_route": true`), observe(`"requiresRoute": true`)},
		{observe(`"renderOverrides": {"lens": {"distortion": 0}}`), observe(`"renderOverrides": {"lens.distortion": 0}`)},
		{observe(`"renderOverrides": {"lens.distortion": false}`), observe(`"renderOverrides": {"lens.distortion": 0}`)},
		{observe(`"planAdoptDelayS": {"first": 1, "later": 0}`), observe(`"planAdoptDelayS": {"first": 0, "later": 0}`)},
	} {
		findings, _ := allFindings(judgeHealth(c[0]))
		if len(findings) != 1 || findings[0].Edit == nil || applyEdit(c[0], findings[0]) != c[1] {
			t.Errorf("%s: got %+v", c[0], findings)
		}
	}
}

func TestWhereThereIsNoEdit(t *testing.T) {
	printed := document(modelhost.RoleDeclaration, pack(wire.Obj("ok", 1, "family", "m")))
	printed.Body.Printed = true
	for name, report := range map[string]*checks.Report{
		"no evident repair":   judgeHealth(top(`"horizon_s": "long", "family": 1`)),
		"one that would fail": judgeHealth(top(`"horizon_s": "-1"`)),
		"a huge declaration":  judgeHealth(padded(`"horizon_s": "6.4", "ok": 1`, 64<<10+1)),
		"a word for true":     judgeHealth(observe(`"requiresRoute": "TRUE"`)),
		"a number for true":   judgeHealth(observe(`"requiresRoute": 2`)),
		"distortion left on":  judgeHealth(observe(`"renderOverrides": {"lens.distortion": true}`)),
		"distortion of null":  judgeHealth(observe(`"renderOverrides": {"lens.distortion": null}`)),
		"more in the lens":    judgeHealth(observe(`"renderOverrides": {"lens": {"distortion": 0, "fov": 1}}`)),
		"nested distortion":   judgeHealth(observe(`"renderOverrides": {"lens": {"distortion": 1}}`)),
		"a repeated key":      judgeHealth(top(`"horizon_s": 5, "horizon_s": 6`)),
		"a printout":          judge(checks.DefaultOptions(), printed),
	} {
		if findings, _ := allFindings(report); len(findings) == 0 || slices.ContainsFunc(findings, func(f checks.Finding) bool { return f.Edit != nil }) {
			t.Errorf("%s: got %+v", name, findings)
		}
	}
}

func TestEachOfSeveralMistakesGetsItsEdit(t *testing.T) {
	findings, _ := allFindings(judgeHealth(top(`"ok": 1, "horizon_s": "5"`)))
	if len(findings) != 2 || findings[0].Edit == nil || findings[1].Edit == nil {
		t.Errorf("got %+v", findings)
	}
}

// randomDeclaration gives known and misspelt keys values that are right for some other key.
func randomDeclaration(r *rand.Rand) string {
	values := []string{
		`null`, `0`, `1`, `1.0`, `-1`, `0.25`, `NaN`, `true`, `"false"`, `"6.4"`, `"-1"`, `"jpg"`, `"JPEG"`, `"alpamayo_6cam"`, `[]`, `[0, 1, 2]`, `[0, -0.1]`, `[0.1, 0]`,
		`[-0.2, -0.1]`, `[-0.1, -0.3]`, `[-0.1, 1e-17]`, `"[0]"`, `{"first": 1, "later": "0.1"}`, `{"lens": {"distortion": 0}}`, `{"session": 2.0, "open_loop": 0}`, `{"required": [0, 1, 2, 6]}`,
	}
	entries := func(keys ...string) string {
		var chosen []string
		for range r.IntN(3) {
			chosen = append(chosen, `"`+keys[r.IntN(len(keys))]+`": `+values[r.IntN(len(values))])
		}
		return strings.Join(chosen, ",\n  ")
	}
	return declare(entries("ok", "family", "camera_profile", "horizon_s", "horizonS", "samples", "sample"), entries("cameras", "rig", "camera"),
		entries("frameHistoryOffsetsS", "frameEncoding", "requiresRoute", "requires_route", "egoHistoryS", "ego_history", "planAdoptDelayS", "renderOverrides"))
}

func TestAnEditRemovesItsFindingAndAddsNone(t *testing.T) {
	r, applied := rand.New(rand.NewPCG(9, 10)), 0
	for range 600 {
		text := randomDeclaration(r)
		findings, before := allFindings(judgeHealth(text))
		for _, f := range findings {
			if f.Edit == nil {
				continue
			}
			applied++
			_, after := allFindings(judgeHealth(applyEdit(text, f)))
			if slices.Contains(after, f.Message) || slices.ContainsFunc(after, func(m string) bool { return !slices.Contains(before, m) }) {
				t.Fatalf("%s\nafter the edit for %q:\n%s", text, f.Message, strings.Join(after, "\n"))
			}
		}
	}
	if applied < 120 {
		t.Errorf("only %d edits were tried", applied)
	}
}
