package loongforge_test

import (
	"encoding/json"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func TestLoongForgeIsJudgedByTheRobotThatIsGiven(t *testing.T) {
	joints := func(n int, joint string) string {
		return `{"joints": [` + joint + strings.Repeat(","+joint, n-1) + `]}`
	}
	for action, want := range map[string]string{
		joints(20, `{"limits": [-9, 9]}`): "",
		joints(24, `{}`):                  "actions.width",
		joints(7, `{}`):                   "advice actions.width", // a benchmark's decoder makes 7 of 20
		joints(20, `{"limits": [5, 9]}`):  "actions.limits",
	} {
		options := checks.DefaultOptions()
		options.Benchmark = ""
		options.Set(robot.Option, json.RawMessage(`{"hostcheckRobot": 1, "cameras": [{"key": "observation.images.top"}], "action": `+action+`}`))
		result, err := protocols.All.Demo(t.Context(), engine.Target{Contract: "loongforge", Options: options}, "")
		if err != nil {
			t.Fatal(err)
		}
		report, failed := result.Report, ""
		for _, check := range report.Checks {
			if check.Status == checks.Fail {
				failed += check.ID
			}
		}
		for _, advice := range report.Advice {
			if advice.ID == "actions.width" {
				failed += "advice " + advice.ID
			}
		}
		if failed != want || report.Error != "" || want == "" && report.Check("actions.limits").Status != checks.Pass {
			t.Errorf("%s: %q failed, with %q", action, failed, report.Error)
		}
	}
}

func TestTheCauseOfAnExceptionInAClientsLog(t *testing.T) {
	const quote = "Traceback (most recent call last):\n" +
		`  File "/env/openpi_client/websocket_client_policy.py", line 47, in infer` + "\n    call()\n" +
		"RuntimeError: Error in inference server:\nTraceback (most recent call last):\n" +
		`  File "/srv/policy_server.py", line 9, in _handler` + "\nValueError: "
	for _, c := range []struct {
		exception, says string
		party           checks.Party // empty for neither
	}{
		{"assignment destination is read-only", "decoded arrays are read-only", checks.Server},
		{"Expected images to contain ('cam_high',), got ('cam_high', 'top')", "a camera that the policy does not take", checks.Client},
		{"all input arrays must have the same shape", "stacks arrays of different sizes", checks.Client},
		{"operands could not be broadcast together with shapes (6,) (8,)", "of different widths", ""},
	} {
		report := judge(t, "", intake.Input{Name: "log", Data: []byte(quote + c.exception + "\n")})
		var blamed checks.Party
		said := report.Error
		for _, check := range report.Checks {
			if check.Status == checks.Fail {
				blamed, said = blamed+check.Party, check.Message
			}
		}
		if blamed != c.party || (report.Summary.Fail == 0) != (c.party == "") || !strings.Contains(said, c.says) {
			t.Errorf("%s: %q is blamed: %s", c.exception, blamed, said)
		}
	}
}
