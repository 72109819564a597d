package views

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/wire"
)

// Part is a piece of HTML for a placeholder, or a file to save.
type Part struct {
	// Name is the name of a file. It is empty for a piece of the page.
	Name string
	// Type is a media type.
	Type string
	Data []byte
}

// The kinds of reference. After the kind come its arguments, each after a slash.
const (
	refPanel    = "panel"    // id: a panel's content
	refLabel    = "label"    // label: the list of exchanges, open at that one
	refList     = "list"     // entry: the list of exchanges, at that entry's page
	refEntry    = "entry"    // entry: one exchange or frame
	refFile     = "file"     // body: its bytes
	refInspect  = "inspect"  // body, offset, length: the inspector, open at a span
	refChildren = "children" // body, offset, from, to: what is inside a value
	refHex      = "hex"      // body, offset, length, row: the bytes around a span
)

func ref(kind string, arguments ...int) string {
	for _, n := range arguments {
		kind += "/" + strconv.Itoa(n)
	}
	return kind
}

var errStale = errors.New("this part belongs to an earlier result")

// Fragment resolves a reference that the HTML of the same result holds.
func Fragment(t *checks.Transcript, report *checks.Report, reference string) (Part, error) {
	kind, rest, _ := strings.Cut(reference, "/")
	var n [4]int
	for i, text := range strings.SplitN(rest, "/", len(n)) {
		number, _ := strconv.ParseInt(text, 10, 32)
		n[i] = max(0, int(number))
	}
	var content templ.Component
	switch bodies := t.Bodies(); {
	case kind == refPanel:
		for _, panel := range Panels(t, report) {
			if panel.ID == rest {
				content = panel.Content
			}
		}
	case kind == refLabel || kind == refList || kind == refEntry:
		content = newJournal(t).part(kind, rest, n[0])
	case n[0] >= len(bodies):
	case kind == refFile:
		return Part{fileName(bodies[n[0]]), "application/octet-stream", bodies[n[0]].Data}, nil
	case kind == refInspect:
		content = inspector(t, report, n[0], wire.Span{Offset: n[1], Length: n[2]})
	case kind == refChildren:
		tree := newTree(bodies[n[0]], n[0], report)
		content = tree.inside(tree.valueAt(n[1]), n[2], n[3])
	case kind == refHex:
		content = newTree(bodies[n[0]], n[0], report).hex(wire.Span{Offset: n[1], Length: n[2]}, n[3])
	}
	if content == nil {
		return Part{}, errStale
	}
	var html bytes.Buffer
	err := content.Render(context.Background(), &html)
	return Part{Type: "text/html", Data: html.Bytes()}, err
}

// fileName is the name that a body is saved under. It is safe in a shell and on any file system.
func fileName(body *checks.Body) string {
	const longest = 60
	words := strings.FieldsFunc(strings.ToLower(body.Source.Name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	extension := ".bin"
	if v := body.Value(); v.Exists() {
		extension = "." + strings.ToLower(v.Format().String())
	}
	if len(words) > 1 && words[len(words)-1] == extension[1:] {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return "body" + extension
	}
	name := strings.Join(words, "-")
	return name[:min(len(name), longest)] + extension
}

// inspectable reports whether a finding's bytes are worth showing: those of
// pasted text are on screen already, and those of a printout are not the host's.
func inspectable(t *checks.Transcript, f checks.Finding) bool {
	if f.Body == nil || f.Body.Printed || f.InBody.Length == 0 {
		return false
	}
	pasted := !isBinary(f.Body) && f.Line > 0 && slices.ContainsFunc(t.Documents, func(d *checks.Document) bool { return d.Body == f.Body })
	return !pasted && slices.Contains(t.Bodies(), f.Body)
}

func isBinary(body *checks.Body) bool { return !body.Printed && body.Format() == wire.Msgpack }

// ShowBytes links a finding to its bytes in the inspector. It is empty for a finding that has none to show.
func ShowBytes(t *checks.Transcript, f checks.Finding) templ.Component {
	if !inspectable(t, f) {
		return templ.NopComponent
	}
	target := ref(refInspect, slices.Index(t.Bodies(), f.Body), f.InBody.Offset, f.InBody.Length)
	return links("", []link{{"Show bytes", target, inspectorID}}, 0)
}

// Used links a check to the exchanges or frames that it read, by their labels.
func Used(t *checks.Transcript, labels []string) templ.Component {
	const most = 4
	if len(labels) == 0 || len(t.Exchanges)+len(t.Sockets) == 0 {
		return templ.NopComponent
	}
	var list []link
	for _, label := range labels[:min(len(labels), most)] {
		list = append(list, link{picture.Plain(label, 60), refLabel + "/" + label, exchangesID})
	}
	return links("Read from", list, len(labels)-len(list))
}

// link shows a reference in a panel.
type link struct{ text, target, panel string }
