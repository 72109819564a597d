package benchkit_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
)

func TestASkipOfSavedInputNamesItsCause(t *testing.T) {
	exchanges := load(t, "episode-ok")
	expectSkip(t, check(t, exchanges.input()), "probe.json", checks.SkipNoEvidence, "needs a live server, or saved exchanges with such a probe")
	expectSkip(t, check(t, pasted(description(t))), "obs.step", checks.SkipNoEvidence, "needs a live episode")
	expectSkip(t, check(t, pasted(*exchanges[3].Request.Body)), "describe.fields", checks.SkipNoEvidence, "or the result of describe")
	expectSkip(t, check(t, pasted(strings.TrimSuffix(description(t), "}"))), "describe.fields", checks.SkipPrerequisite, "json.strict failed")
	expectSkip(t, check(t, recordFiles()...), "describe.fields", checks.SkipNotApplicable, "the input is a run's record")
	expectSkip(t, check(t, append(recordFiles(), pasted(description(t)))...), "obs.step", checks.SkipNoEvidence, "needs a live episode")
	// A broken reply in a capture is not why the capture has no probes.
	exchanges.named("metrics").Response.set("{")
	expectSkip(t, check(t, exchanges.input()), "probe.json", checks.SkipNoEvidence, "such a probe")
}
