package views

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"hostcheck/checks"
)

// Limits on the HTML report, which holds at once what the page fetches on demand.
const (
	paperBytes    = 8 << 20 // of images, downloads and decoded values
	paperEntries  = 100     // exchanges and frames
	paperFindings = 12      // shown in the inspector
	paperNodes    = 120     // of one tree, besides the way to a finding
	paperItems    = 3       // of one array
)

const leftOut = "It is left out, to keep this report small."

// paper is the state of a rendering that no script will serve. It is nil on the page.
type paper struct {
	bytes int
	// entries are the indices of the exchanges and frames that are listed, in order.
	entries []int
	// findings are those that the inspector shows.
	findings []checks.Finding
	// anchors maps a link's target to the id of the element that shows it.
	anchors map[string]string
}

type paperKey struct{}

func paperOf(ctx context.Context) *paper {
	p, _ := ctx.Value(paperKey{}).(*paper)
	return p
}

// admit reports whether there is room to embed a file.
func (p *paper) admit(size int) bool {
	if p == nil {
		return true
	}
	if size > p.bytes {
		return false
	}
	p.bytes -= size
	return true
}

// onPaper renders a component with every part in place, and links as anchors.
func onPaper(t *checks.Transcript, report *checks.Report, content templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		p := &paper{bytes: paperBytes, anchors: map[string]string{}}
		p.chooseEntries(newJournal(t), report)
		bodies := t.Bodies()
		for _, f := range report.Findings() {
			if len(p.findings) == paperFindings || !inspectable(t, f) {
				continue
			}
			if target := ref(refInspect, slices.Index(bodies, f.Body), f.InBody.Offset, f.InBody.Length); p.anchors[target] == "" {
				p.anchors[target], p.findings = bytesAnchor(len(p.findings)), append(p.findings, f)
			}
		}
		return content.Render(context.WithValue(ctx, paperKey{}, p), w)
	})
}

func bytesAnchor(i int) string { return "hv-bytes-" + strconv.Itoa(i) }
func entryAnchor(i int) string { return "hv-exchange-" + strconv.Itoa(i) }

// chooseEntries keeps the entries that hold a finding, and then the earliest.
func (p *paper) chooseEntries(j *journal, report *checks.Report) {
	faulty := map[string]bool{}
	for _, f := range report.Findings() {
		faulty[f.Source] = true
	}
	for _, wanted := range []bool{true, false} {
		for i, e := range j.entries {
			if label := e.label(); len(p.entries) < paperEntries && wanted == (faulty[label] || faulty[label+" reply"]) {
				p.entries = append(p.entries, i)
			}
		}
	}
	slices.Sort(p.entries)
	for _, i := range slices.Backward(p.entries) {
		p.anchors[refLabel+"/"+j.entries[i].label()] = entryAnchor(i)
	}
}
