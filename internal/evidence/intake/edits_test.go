package intake_test

import (
	"strings"
	"testing"
)

func TestApplyMendsTextInItsOwnLanguage(t *testing.T) {
	const rest = `'family': 'a', 'camera_profile': 'alpamayo-4cam', 'capabilities': {'observation': {'frameHistoryOffsetsS': [-0.1, 0]}}}`
	withOffsets := func(list string) string { return "{'ok': True, " + strings.Replace(rest, "[-0.1, 0]", list, 1) }
	timed := func(horizon string) string { return `{"horizon_s": ` + horizon + ", " + sound[1:] }
	head := strings.TrimSuffix(reply(200, "application/json", timed(`"6.4"`)), timed(`"6.4"`))
	for before, after := range map[string]string{
		"{'ok': 'True', " + rest:                                 "{'ok': True, " + rest,
		">>> r.json()\n{'ok': 1,\n " + rest + "\n>>> ":           ">>> r.json()\n{'ok': True,\n " + rest + "\n>>> ",
		"{'OK': True, " + rest:                                   "{'ok': True, " + rest,
		"{'horizon_s': None, 'ok': True, " + rest:                "{'ok': True, " + rest,
		"{'ok': True, 'samples': {'session': None,}, " + rest:    "{'ok': True, 'samples': {}, " + rest,
		"{'ok': True, 'samples': 6, " + rest:                     "{'ok': True, 'samples': {'session': 6}, " + rest,
		"{'ok': True, " + strings.Replace(rest, "o-4", "o_4", 1): "{'ok': True, " + rest,
		withOffsets("(np.float64(-0.2), -0.1)"):                  withOffsets("[-0.1, 0]"),
		head + timed(`"6.4"`) + "$ ":                             head + timed("6.4") + "$ ",
	} {
		all := findings(paste(t, before))
		if len(all) != 1 || all[0].Edit == nil {
			t.Errorf("%s: want one finding with an edit, got %s", before, asJSON(t, all))
			continue
		}
		e := all[0].Edit
		if got := before[:e.Offset] + e.Text + before[e.End():]; got != after || faults(paste(t, got)) != "" {
			t.Errorf("got  %s (%s)\nwant %s", got, faults(paste(t, got)), after)
		}
	}
}

func TestFixesOfAPrintedDictArePython(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(edit(sound), "True", "'yes'", 1):          "Send True",
		strings.Replace(edit(sound), "'ok': True, ", "", 1):       "Add 'ok': True",
		strings.Replace(edit(sound), "'ok': True", "'x': b''", 1): "Add 'ok': True",
		strings.Replace(edit(sound), "True", "true", 1):           "Write True",
		strings.Replace(sound, "true", `"yes"`, 1):                "Send true",
	} {
		if f := findings(paste(t, text))[0]; !strings.HasPrefix(f.Fix, want) {
			t.Errorf("%s: %s", text, f.Fix)
		}
	}
}
