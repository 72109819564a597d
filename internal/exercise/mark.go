package exercise

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols/modelhost"
)

// Mark is the verdict on an attempt. web/src/workshop.js shows it.
type Mark struct {
	Right bool   `json:"right"`
	Text  string `json:"text"`
	// Hint is the finding that Text holds back, while the exercise's own check still objects.
	Hint string `json:"hint,omitempty"`
}

// marker knows only the exercises' contract, so that the lean engine can mark them too.
var marker = &engine.Engine{Contracts: []engine.Contract{modelhost.Contract}}

// excused are the warnings that come of fitting an answer on a card: its plan is short, and it is text.
var excused = []string{"invoke.horizon", "invoke.content_type"}

// Mark judges an attempt. It is right when the engine has nothing against it, and its values are the story's.
func (e Exercise) Mark(attempt string) (Mark, error) {
	if strings.TrimSpace(attempt) == "" {
		return Mark{Text: "The box is empty. Start over brings the text back."}, nil
	}
	input := intake.Input{Name: "the text", Data: []byte(attempt), Role: e.role}
	result, err := marker.Check([]intake.Input{input}, modelhost.Contract.Name, checks.DefaultOptions(), "")
	if err != nil {
		return Mark{}, err
	}
	documents := result.Transcript.Documents
	if result.Report.Error != "" || len(documents) != 1 {
		return Mark{Text: "The box should hold this card's " + e.role + ", and nothing else."}, nil
	}
	message, objections := documents[0].Body.Value(), objections(result.Report)
	if len(objections) > 0 {
		if !message.Exists() {
			return Mark{Text: slip(objections[0])}, nil
		}
		return e.notYet(objections[0]), nil
	}
	if departure := e.departure(message); departure != "" {
		return Mark{Text: "That passes, but " + departure + "."}, nil
	}
	return Mark{Right: true, Text: "Right."}, nil
}

// objections lists a report's failures, then its warnings, then its advice.
func objections(report *checks.Report) []checks.Result {
	var list []checks.Result
	for _, status := range []checks.Status{checks.Fail, checks.Warn} {
		for _, result := range report.Checks {
			if result.Status == status && !slices.Contains(excused, result.ID) {
				list = append(list, result)
			}
		}
	}
	for _, advice := range report.Advice {
		list = append(list, checks.Result{ID: advice.ID, Message: advice.Message})
	}
	return list
}

func (e Exercise) notYet(objection checks.Result) Mark {
	finding := strings.TrimSuffix(objection.Message, ".") + "."
	if objection.ID == e.Check {
		return Mark{Text: "Not yet: see " + e.Check + ".", Hint: finding}
	}
	return Mark{Text: "That has another fault now: " + finding}
}

// slip words the failure of a text that does not parse.
func slip(failure checks.Result) string {
	place := ""
	if len(failure.Findings) > 0 && !strings.Contains(failure.Message, " at line ") {
		place = fmt.Sprintf(" at line %d, column %d", failure.Findings[0].Line, failure.Findings[0].Column)
	}
	return "A syntax slip" + place + ": " + strings.TrimSuffix(failure.Message, ".") + "."
}
