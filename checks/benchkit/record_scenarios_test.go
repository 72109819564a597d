package benchkit_test

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/internal/evidence/intake"
)

// A clause changes the sound record. It is "sound", "loose" for files that are
// given one by one, "without FILES", "FILES" with the mark ~ of a capture's
// clause, or "FILES again as NAME". FILES is a part of their names.
func TestChangedRecords(t *testing.T) {
	scenarios(t, "records", func(t *testing.T, clauses, asked []string) []string {
		inputs := recordFiles()[:6]
		for _, clause := range clauses {
			text, marked := marks(clause)
			if part, found := strings.CutPrefix(text, "without "); found {
				inputs = slices.DeleteFunc(inputs, func(input intake.Input) bool { return strings.Contains(input.Name, part) })
				continue
			}
			part, copied, _ := strings.Cut(text, " again as ")
			for i, input := range inputs {
				switch {
				case text == "loose":
					inputs[i].InFolder = false
				case !strings.Contains(input.Name, part):
				case copied != "":
					input.Name = strings.Replace(input.Name, part, copied, 1)
					inputs = append(inputs, altered(t, input, marked))
				default:
					inputs[i] = altered(t, input, marked)
				}
			}
		}
		if slices.Contains(asked, "record.*") {
			asked = append(asked, recordChecks...)
		}
		return outline(check(t, inputs...), asked)
	})
}

func TestTheSizeOfARecord(t *testing.T) {
	const most = 64 << 20
	zeros := make([]byte, most+1)
	for _, c := range []struct {
		sizes []int
		want  string
	}{
		{[]int{most, most}, ""},
		{[]int{most + 1}, "result.json has 67108865 bytes, and the exporter reads at most 64 MiB of a file"},
		{[]int{most, most, 1}, "the record has 134217729 bytes, and the exporter reads at most 128 MiB"},
	} {
		transcript, got := new(checks.Transcript), ""
		for _, size := range c.sizes {
			transcript.Documents = append(transcript.Documents, &checks.Document{Role: benchkit.RoleResult, Body: checks.NewBody("result.json", zeros[:size])})
		}
		for _, f := range benchkit.Protocol.Report(transcript).Check("record.files").Findings {
			if strings.Contains(f.Message, "the exporter reads") {
				got += f.Message
			}
		}
		if got != c.want {
			t.Errorf("%d: got %q, want %q", c.sizes, got, c.want)
		}
	}
}

func TestTheContractOfAReportIsThatOfItsInput(t *testing.T) {
	exported := pasted(`{"schema_version":"starvla-rsi.basic-result/v1"}`)
	for want, all := range map[string][][]intake.Input{
		"starvla-rsi.eval/v1":       {recordFiles(), {exported}, append(recordFiles(), exported)},
		"starvla-rsi.sim-server/v1": {{pasted(description(t))}, append(recordFiles(), pasted(description(t))), {pasted(`{"protocol":"starvla-rsi.bench-gateway/v1"}`)}},
	} {
		for i, inputs := range all {
			report := check(t, inputs...)
			if forRecords := report.Check("http.auth").SkipReason == checks.SkipNotApplicable; report.Contract != want || forRecords != strings.Contains(want, "eval") {
				t.Errorf("input %d of %s: %s, %+v", i, want, report.Contract, report.Check("http.auth"))
			}
		}
	}
}
