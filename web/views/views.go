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
	"hostcheck/checks/picture"
	"hostcheck/checks/picture/draw"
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
	var panels []Panel
	for _, p := range pictures(t, report) {
		panels = append(panels, Panel{ID: p.ID, Title: p.Title, Folded: p.Folded, Content: showLater(p.Draw), heavy: p.Heavy})
	}
	return slices.Concat(panels, exchangesPanel(t), inspectorPanel(t, report))
}

// pictures are the protocol's own, or else those of any policy.
func pictures(t *checks.Transcript, report *checks.Report) []picture.Panel {
	switch p := checks.ProtocolOf(t); {
	case p.Pictures != nil:
		return p.Pictures(t, report)
	case p.Decisions != nil:
		return draw.Run{Transcript: t, Report: report, Decisions: p.Decisions(t)}.Panels()
	}
	return nil
}

// later builds a component when it is rendered, which may be never.
func later(build func() templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error { return build().Render(ctx, w) })
}
