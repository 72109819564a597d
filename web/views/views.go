// Package views draws the evidence behind a verdict. The page and the HTML
// report show the same panels.
package views

import (
	"github.com/a-h/templ"

	"hostcheck/checks"
)

// Panel is one titled section of evidence.
type Panel struct {
	ID, Title string
	Content   templ.Component
}

// Panels lists the evidence of a result, most telling first.
func Panels(t *checks.Transcript, report *checks.Report) []Panel {
	switch t.Contract {
	case "loongforge", "openpi":
		return robotPanels(t, report)
	case "benchkit":
		return simPanels(t, report)
	}
	return nil
}
