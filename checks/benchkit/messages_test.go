package benchkit_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/internal/evidence/intake"
)

// A clause is a pasted text, or "result of CALL", with the mark ~ of a capture's clause.
func TestPastedMessages(t *testing.T) {
	described := description(t)
	scenarios(t, "messages", func(t *testing.T, clauses, asked []string) []string {
		var inputs []intake.Input
		for i, clause := range clauses {
			text, marked := marks(clause)
			if call, found := strings.CutPrefix(text, "result of "); found {
				_, _, text = soundCall(call, "push-0", described)
			}
			inputs = append(inputs, altered(t, intake.Input{Name: fmt.Sprint("paste ", i+1), Data: []byte(text)}, marked))
		}
		return outline(judged(t, "benchkit", inputs...).Report, asked)
	})
}

func TestAdviceIsCapped(t *testing.T) {
	var inputs []intake.Input
	for i := range contract.MaxFindings + 1 {
		inputs = append(inputs, pasted(fmt.Sprintf(`{"step":1,"instruction":"","images":{},"state":null,"metadata":{"goal%d":1}}`, i)))
	}
	if advice := check(t, inputs...).Advice; len(advice) != contract.MaxFindings {
		t.Errorf("%+v", advice)
	}
}

func TestAMessageThatEndsTooDeepHasItsFindingWithinIt(t *testing.T) {
	for depth := 63; depth <= 66; depth++ {
		text := `{"protocol":"starvla-rsi.sim-server/v1","a":` + strings.Repeat("[", depth)
		if f := check(t, pasted(text)).Check("json.strict").Findings[0]; f.End() > len(text) {
			t.Errorf("at a depth of %d: %+v", depth, f)
		}
	}
}
