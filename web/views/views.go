// Package views draws the evidence behind a verdict. The page and the HTML
// report show the same panels. On the page, whatever is costly is a
// placeholder that web/src/views.js fills by calling [Fragment].
package views

import (
	"context"
	"io"
	"slices"

	"github.com/a-h/templ"

	"hostcheck/checks"
)

// Panel is one titled section of evidence.
type Panel struct {
	ID, Title string
	// Folded panels start closed, and the page renders one only when it is opened.
	Folded  bool
	Content templ.Component
	// heavy panels start open, but the page renders one after the verdict is shown.
	heavy bool
}

// Panels lists the evidence of a result, most telling first.
func Panels(t *checks.Transcript, report *checks.Report) []Panel {
	var own []Panel
	switch t.Contract {
	case "loongforge", "openpi":
		own = robotPanels(t, report)
	case "benchkit":
		own = simPanels(t, report)
	default:
		own = slices.Concat(plansPanel(t, report), declarationPanel(t), latencyPanel(t))
	}
	return slices.Concat(own, exchangesPanel(t), inspectorPanel(t, report))
}

// heavyInput is the size of input from which a panel is not worth the verdict's wait.
const heavyInput = 256 << 10

// later builds a component when it is rendered, which may be never.
func later(build func() templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error { return build().Render(ctx, w) })
}
