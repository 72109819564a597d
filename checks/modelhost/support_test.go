package modelhost_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
)

// declare is a sound declaration with more JSON at its three levels. A key that
// is given there replaces the sound one.
func declare(top, capabilities, observation string) string {
	join := func(extra string, sound ...string) string {
		var parts []string
		for _, entry := range sound {
			if key, _, _ := strings.Cut(entry, ":"); !strings.Contains(extra, key+":") {
				parts = append(parts, entry)
			}
		}
		if extra != "" {
			parts = append(parts, extra)
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	inner := join(capabilities, `"observation": `+join(observation, `"frameHistoryOffsetsS": [-0.3, -0.2, -0.1, 0]`))
	return join(top, `"ok": true`, `"family": "m"`, `"camera_profile": "alpamayo-4cam"`, `"capabilities": `+inner)
}

func top(entries string) string        { return declare(entries, "", "") }
func capability(entries string) string { return declare("", entries, "") }
func observe(entries string) string    { return declare("", "", entries) }
func offsets(list string) string       { return observe(`"frameHistoryOffsetsS": ` + list) }

func plan(waypoints int) []any {
	points := make([]any, waypoints)
	for i := range points {
		points[i] = []any{0.5 * float64(i+1), 0.0, 0.0}
	}
	return points
}

func soundAnswer() wire.Object {
	return wire.Obj("ok", true, "trajectories", []any{plan(64)}, "dt_s", 0.1, "reasoning", []any{"clear road"})
}

func pack(value any) []byte { return wire.Encode(wire.Msgpack, value) }

func document(role string, data []byte) *checks.Document {
	return &checks.Document{Role: role, Body: checks.NewBody(role, data)}
}

func judge(options checks.Options, documents ...*checks.Document) *checks.Report {
	return modelhost.Protocol.Report(&checks.Transcript{Options: options, Documents: documents})
}

func judgeHealth(text string) *checks.Report {
	return judge(checks.DefaultOptions(), document(modelhost.RoleDeclaration, []byte(text)))
}

// expect compares all the findings and advice of a report, in order, with
// lines of the form "id level: words". The words may be anywhere in the
// finding's path, message, fix, code or run error, with " … " between parts.
func expect(t *testing.T, name string, report *checks.Report, want ...string) {
	t.Helper()
	var got []string
	for _, result := range report.Checks {
		for _, f := range result.Findings {
			got = append(got, fmt.Sprintf("%s %s: <%s> %s | %s | %s | %s", result.ID, f.Level, f.Path, f.Message, f.Fix, f.Code, f.RunError))
			if f.Fix == "" || strings.Contains(f.Message+f.Fix, "%!") {
				t.Errorf("%s: badly worded: %+v", name, f)
			}
		}
	}
	for _, advice := range report.Advice {
		got = append(got, fmt.Sprintf("%s advice: %s | %s", advice.ID, advice.Message, advice.Fix))
	}
	if report.Error != "" {
		got = append(got, "error: "+report.Error)
	}
	matches := len(got) == len(want)
	for i := 0; matches && i < len(want); i++ {
		head, words, _ := strings.Cut(want[i], ": ")
		matches = strings.HasPrefix(got[i], head+": ")
		for part := range strings.SplitSeq(words, " … ") {
			matches = matches && strings.Contains(got[i], part)
		}
	}
	if !matches {
		t.Errorf("%s\n got: %s\nwant: %s", name, strings.Join(got, "\n      "), strings.Join(want, "\n      "))
	}
}

// expectSkips wants the checks that have a prefix in ids to be skipped for a reason.
func expectSkips(t *testing.T, name string, report *checks.Report, reason checks.SkipReason, ids ...string) {
	t.Helper()
	for _, id := range ids {
		for _, result := range report.Checks {
			if strings.HasPrefix(result.ID, id) && (result.Status != checks.Skipped || result.SkipReason != reason) {
				t.Errorf("%s: %s is %s %s (%s), want skipped as %s", name, result.ID, result.Status, result.SkipReason, result.Message, reason)
			}
		}
	}
}
