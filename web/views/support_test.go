package views

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

// element is an element of rendered HTML, with all the text inside it.
type element struct {
	name, text string
	attributes map[string]string
}

type document []*element

// parse reads HTML with a parser that is not ours, and fails on what an
// embedder's CSP would block or a browser could not draw.
func parse(t testing.TB, html []byte) document {
	t.Helper()
	decoder := xml.NewDecoder(bytes.NewReader(html))
	decoder.Strict, decoder.AutoClose, decoder.Entity = false, xml.HTMLAutoClose, xml.HTMLEntity
	var all, open document
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := &element{name: token.Name.Local, attributes: map[string]string{}}
			for _, attribute := range token.Attr {
				name, value := attribute.Name.Local, attribute.Value
				e.attributes[name] = value
				isGeometry := name == "d" || name == "x" || name == "y" || name == "viewBox"
				if name == "style" || strings.HasPrefix(name, "on") || isGeometry && strings.Trim(value, "0123456789.- MLAhlqvz") != "" {
					t.Errorf("<%s> has %s=%q", e.name, name, value)
				}
			}
			if e.name == "script" || e.name == "svg" && e.attributes["aria-label"] == "" {
				t.Errorf("a script, or a picture with no text equivalent: %+v", e)
			}
			all, open = append(all, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			for _, e := range open {
				if len(e.text) < 20_000 {
					e.text += string(token)
				}
			}
		}
	}
}

func html(t testing.TB, c templ.Component) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := c.Render(context.Background(), &out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func render(t testing.TB, c templ.Component) document {
	t.Helper()
	return parse(t, html(t, c))
}

func fragment(t testing.TB, r *engine.Result, reference string) document {
	t.Helper()
	part, err := Fragment(r.Transcript, r.Report, reference)
	if err != nil {
		t.Fatalf("%s: %v", reference, err)
	}
	return parse(t, part.Data)
}

// with lists the elements whose attribute has a word, or with "" that have it at all.
func (d document) with(attribute, word string) (found document) {
	for _, e := range d {
		if value, has := e.attributes[attribute]; has && (word == "" || strings.Contains(" "+value+" ", " "+word+" ")) {
			found = append(found, e)
		}
	}
	return found
}

func (d document) named(name string) (found document) {
	for _, e := range d {
		if e.name == name {
			found = append(found, e)
		}
	}
	return found
}

func (d document) texts() (texts []string) {
	for _, e := range d {
		texts = append(texts, strings.Join(strings.Fields(e.text), " "))
	}
	return texts
}

func (d document) text() string { return strings.Join(d.texts(), "\n") }

func (d document) facts() map[string]string {
	facts, values := map[string]string{}, d.named("dd").texts()
	for i, name := range d.named("dt").texts() {
		facts[name] = values[i]
	}
	return facts
}

// crawl fetches the references that a reader could reach from the panels,
// breadth first and up to a limit, and gives each part to visit.
func crawl(t testing.TB, r *engine.Result, limit int, visit func(Part)) {
	t.Helper()
	first := []templ.Component{Evidence(r.Transcript, r.Report)}
	for _, result := range r.Report.Checks {
		first = append(first, Result(r.Transcript, result))
	}
	queue, seen := []Part{{Type: "text/html", Data: html(t, templ.Join(first...))}}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if visit(queue[0]); queue[0].Name != "" {
			continue
		}
		for _, e := range parse(t, queue[0].Data) {
			for _, name := range []string{"data-hv-load", "data-hv-show", "data-hv-save", "data-hv-hex", "value"} {
				if reference := e.attributes[name]; reference != "" && !seen[reference] && len(seen) < limit {
					seen[reference] = true
					part, err := Fragment(r.Transcript, r.Report, reference)
					if err != nil {
						t.Fatalf("%s: %v", reference, err)
					}
					queue = append(queue, part)
				}
			}
		}
	}
}

func smallOptions() checks.Options {
	options := checks.DefaultOptions()
	options.FrameSize = "64x48"
	return options
}

func demo(t testing.TB, contract, fault string) *engine.Result {
	t.Helper()
	r, err := protocols.All.Demo(t.Context(), engine.Target{Contract: contract, Options: smallOptions()}, fault)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func saved(t testing.TB, role string, data []byte) *engine.Result {
	t.Helper()
	r, err := protocols.All.Check([]intake.Input{{Name: "input", Data: data, Role: role}}, "model-host", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// answerWith is a saved answer with these trajectories and any further keys and values.
func answerWith(t testing.TB, trajectories any, more ...any) *engine.Result {
	t.Helper()
	return saved(t, "answer", wire.Encode(wire.Msgpack, wire.Obj(append([]any{"ok", true, "trajectories", trajectories, "reasoning", []any{"clear"}}, more...)...)))
}

// line is a plan of n waypoints, each dx and dy on from the last.
func line(n int, dx, dy float64) []any {
	plan := make([]any, n)
	for i := range plan {
		plan[i] = []float64{dx * float64(i+1), dy * float64(i+1), 0}
	}
	return plan
}

func pack(dtype string, shape []int, data []byte) wire.Object {
	return wire.Obj([]byte("__ndarray__"), true, []byte("data"), data, []byte("dtype"), dtype, []byte("shape"), shape)
}
