package views

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
)

// ofDecisions is the result of a protocol that has only decisions, as a new wire does.
func ofDecisions(t *testing.T, joints checks.Joints, list ...checks.Decision) *engine.Result {
	t.Helper()
	checks.Register(&checks.Protocol{
		Name:      t.Name(),
		Decisions: func(*checks.Transcript) []checks.Decision { return list },
		Joints:    func(checks.Options, decision.Observation) checks.Joints { return joints },
	})
	return &engine.Result{Transcript: &checks.Transcript{Contract: t.Name(), Options: checks.DefaultOptions()}, Report: &checks.Report{}}
}

// sent is a client's decision, with these keys and values in its request.
func sent(n int, inputs ...any) checks.Decision {
	request := checks.NewBody("request", wire.Encode(wire.Msgpack, wire.Obj(inputs...)))
	return checks.Decision{Label: fmt.Sprint("decision ", n), Request: request, Observation: decision.ReadObservation(request.Value())}
}

func imageBytes(t *testing.T, img *element) []byte {
	t.Helper()
	_, text, _ := strings.Cut(img.attributes["src"], ",")
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEveryProtocolIsFoundByItsTranscript(t *testing.T) {
	for _, c := range protocols.All.Contracts {
		if checks.ProtocolOf(&checks.Transcript{Contract: c.Name}).Name != c.Name {
			t.Errorf("the package of %s does not call checks.Register, so its runs have no pictures", c.Name)
		}
	}
}

func TestEveryFormOfAPictureLooksTheSame(t *testing.T) {
	const height, width = 16, 20
	var last, first []byte
	var floats, wrapping []float64
	var intLists, floatLists []any
	for y := range height {
		var ints, fractions []any
		for x := range width {
			r, g, b := 10*x, 15*y, 200
			last = append(last, byte(r), byte(g), byte(b))
			unit := []float64{(float64(r) + 0.5) / 255, (float64(g) + 0.5) / 255, 200.5 / 255}
			floats, wrapping = append(floats, unit...), append(wrapping, float64(r), float64(g), float64(b))
			ints, fractions = append(ints, []int{r, g, b}), append(fractions, unit)
		}
		intLists, floatLists = append(intLists, ints), append(floatLists, fractions)
	}
	for i := range last {
		first = append(first, last[3*(i%(height*width))+i/(height*width)])
	}
	shown := func(value any) ([]byte, string) {
		page := fragment(t, ofDecisions(t, checks.Joints{}, sent(1, "image", value)), "panel/cameras")
		return imageBytes(t, page.named("img")[0]), page.named("figcaption").text()
	}
	want, _ := shown(pack("|u1", []int{height, width, 3}, last))
	if topRight := want[len(want)-3:]; !bytes.Equal(topRight, []byte{200, 0, 190}) { // BMP has blue first, and the top row last
		t.Fatalf("the top right pixel is %v", topRight)
	}
	for caption, value := range map[string]any{
		"image: uint8 [3,16,20]":                    pack("|u1", []int{3, height, width}, first),
		"image: uint8 [1,1,16,20,3]":                pack("|u1", []int{1, 1, height, width, 3}, last),
		"image: float32 [16,20,3], taken as 0 to 1": pack("<f4", []int{height, width, 3}, decision.Float32(floats).Data),
		"image: lists [16,20,3]":                    intLists,
		"image: lists [16,20,3], taken as 0 to 1":   floatLists,
	} {
		if got, label := shown(value); !bytes.Equal(got, want) || label != caption {
			t.Errorf("%s looks different, or is labelled %q", caption, label)
		}
	}
	got, label := shown(pack("<f4", []int{height, width, 3}, decision.Float32(wrapping).Data))
	if !bytes.Equal(got[len(got)-3:], []byte{56, 0, 66}) || !strings.Contains(label, "wrap around") {
		t.Errorf("floats from 0 to 255 end in %v: %s", got[len(got)-3:], label)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		t.Fatal(err)
	}
	if got, _ := shown(file.Bytes()); !bytes.Equal(got, file.Bytes()) {
		t.Error("a PNG file is not shown as it is")
	}
}

func TestTheCamerasAreOpenOnlyForAClientsPictures(t *testing.T) {
	for _, ours := range []bool{true, false} {
		d := sent(1, "image", pack("|u1", []int{16, 16, 3}, make([]byte, 768)))
		d.Ours = ours
		r := ofDecisions(t, checks.Joints{}, d)
		if panel := Panels(r.Transcript, r.Report)[0]; panel.ID != "cameras" || panel.Folded != ours {
			t.Errorf("ours is %v: %+v", ours, panel)
		}
	}
}

func TestTheCamerasAreBounded(t *testing.T) {
	var inputs []any
	for i := range 12 {
		inputs = append(inputs, fmt.Sprint("image", i), pack("|u1", []int{256, 256, 3}, make([]byte, 256*256*3)))
	}
	r := ofDecisions(t, checks.Joints{}, slices.Repeat([]checks.Decision{sent(1, inputs...)}, 50)...)
	part, _ := Fragment(r.Transcript, r.Report, "panel/cameras")
	for _, want := range []string{"3 of 50 requests", "And 4 more cameras.", "left out for its size"} {
		if !bytes.Contains(part.Data, []byte(want)) || len(part.Data) > 4_300_000 {
			t.Errorf("%d bytes, or no %q", len(part.Data), want)
		}
	}
}

func TestOddShapesAreNamedOrPassedOver(t *testing.T) {
	for _, shape := range [][]int{{0, 16, 16, 3}, {16, 16, 2}, {16, 16, 0}, {0}, {3, 0}, {}, {1, 1, 1, 1}, {40, 40}} {
		count := 1
		for _, size := range shape {
			count *= size
		}
		array := pack("<f4", shape, make([]byte, 4*count))
		d := sent(1, "image", array, "state", array)
		rows, _ := decision.ReadNumbers(d.Request.Value().Get("state"))
		d.Rows = &rows
		r := ofDecisions(t, checks.Joints{Action: []checks.Joint{{Name: "a"}}}, d, sent(2, "state", []float64{1}), d)
		if page := render(t, Report(r.Transcript, r.Report, "")); len(page.with("data-hv-panel", "state")) != 1 {
			t.Errorf("%v: the state of the second request is not shown", shape)
		}
	}
}

func TestJointsAreDrawnOnTheirTrainingRange(t *testing.T) {
	arm := []checks.Joint{{Name: "elbow", Trained: &picture.Band{Low: -90, High: 90}}, {Name: "<b>grip"}}
	var list []checks.Decision
	for i := range 3 {
		d := sent(i+1, "state", []float64{100 * float64(i), 0}, "noise", []float64{1})
		d.Rows = new(decision.Float64([]float64{1, 2, 0, 3, math.NaN(), 0}, 2, 3))
		list = append(list, d)
	}
	r := ofDecisions(t, checks.Joints{State: map[string][]checks.Joint{"state": arm}, Action: arm}, list...)
	state := fragment(t, r, "panel/state")
	want := []string{"elbow, column 0. The band is the training range, -90 to 90.", "<b>grip, column 1."}
	if got := state.named("figcaption").texts(); !slices.Equal(got, want) || len(state.with("class", "hv-wash")) != 1 {
		t.Errorf("%q", got)
	}
	_, bandTop, _, _ := ends(state.with("class", "hv-wash")[0])
	if _, start, _, end := ends(state.with("class", "hv-c0")[0]); start <= bandTop || end >= bandTop {
		t.Errorf("the line goes from %g to %g, and does not leave the band at %g", start, end, bandTop)
	}
	if got := state.named("td").texts()[:3]; !slices.Equal(got, []string{"elbow", "0 to 200", "-90 to 90"}) {
		t.Errorf("%q", got)
	}
	actions := fragment(t, r, "panel/actions")
	if len(actions.with("class", "hv-cross")) != 3 || !strings.Contains(actions.text(), "Actions, column 2: 0 in every row.") {
		t.Error(actions.with("class", "hv-note").text())
	}
}

func TestEveryPolicyGetsTheLatency(t *testing.T) {
	for _, contract := range []string{"model-host", "loongforge", "openpi"} {
		facts := fragment(t, demo(t, contract, ""), "panel/latency").facts()
		if facts["First decision"] == "" || (facts["Simulated minute"] != "") != (contract == "model-host") {
			t.Errorf("%s: %v", contract, facts)
		}
	}
	r := ofDecisions(t, checks.Joints{}, checks.Decision{Elapsed: time.Second}, checks.Decision{Missed: true})
	if page := fragment(t, r, "panel/latency"); !strings.Contains(page.text(), "over 10 min") || len(page.with("class", "hv-cross")) != 1 {
		t.Error(page.facts())
	}
}

func TestLabelsAtOnePlaceNameTheFirstAnswer(t *testing.T) {
	labels := fragment(t, demo(t, "model-host", "nan-waypoint"), "panel/plans").named("text").with("class", "hv-fail").texts()
	if !slices.Equal(labels, []string{"1: [0][40] (+2)"}) {
		t.Errorf("%q", labels)
	}
}

func TestAFaultNamesItsParty(t *testing.T) {
	for want, result := range map[string]checks.Result{
		"client": AdviceResult(checks.Advice{Party: checks.Client}),
		"server": {Party: checks.Server, Status: checks.Fail},
		"":       {Party: checks.Server, Status: checks.Pass},
	} {
		if got := render(t, Result(nil, result)).with("class", "hv-tag").text(); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestALongRunIsDrawnWholeAndSaysWhatItLeftOut(t *testing.T) {
	options := smallOptions()
	options.Decisions = 1200
	r, err := protocols.All.Demo(t.Context(), engine.Target{Options: options}, "")
	if err != nil {
		t.Fatal(err)
	}
	latency := fragment(t, r, "panel/latency")
	if facts := latency.facts(); facts["1199 later ones"] == "" || facts["Percentiles"] == "" {
		t.Error(facts)
	}
	if captions := latency.named("figcaption").text(); !strings.Contains(captions, "all 1199 later decisions") {
		t.Error(captions)
	}
	const want = "of its 1200 decisions as evidence"
	if notes := fragment(t, r, "panel/plans").with("class", "hv-note").text(); !strings.Contains(notes, want) {
		t.Error(notes)
	}
	if text := fragment(t, demo(t, "model-host", ""), "panel/plans").text(); strings.Contains(text, "as evidence") {
		t.Error("a short run says that it left decisions out")
	}
}
