package formats_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/web/formats"
)

func TestAdviceFailsOnlyWhenAskedTo(t *testing.T) {
	for _, c := range []struct {
		fault  string
		asked  bool
		status int
	}{{"plan-jumps", true, 1}, {"plan-jumps", false, 0}, {"", true, 0}} {
		options := checks.DefaultOptions()
		options.FrameSize = "64x48"
		options.Set(checks.FailOnAdviceOption, c.asked)
		result, err := protocols.All.Demo(t.Context(), engine.Target{Options: options}, c.fault)
		var junit strings.Builder
		if err != nil || formats.JUnit(&junit, result) != nil {
			t.Fatal(err)
		}
		if result.Report.ExitStatus() != c.status || strings.Count(junit.String(), `<failure type="advice"`) != c.status {
			t.Errorf("%+v: exit status %d, and\n%s", c, result.Report.ExitStatus(), junit.String())
		}
	}
}
