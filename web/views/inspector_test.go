package views

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks/picture"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
)

func selectedBytes(page document) string {
	var digits []string
	for _, text := range page.with("class", "hv-selected").texts() {
		if len(text) == 2 && text != "·" {
			digits = append(digits, text)
		}
	}
	return strings.Join(digits, " ")
}

func showBytes(t *testing.T, r *engine.Result, check string) document {
	t.Helper()
	button := render(t, ShowBytes(r.Transcript, r.Report.Check(check).Findings[0])).named("button")[0]
	return fragment(t, r, button.attributes["data-hv-show"])
}

func TestAFindingSelectsItsBytes(t *testing.T) {
	raw := wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", []any{line(64, 0.5, 0)}, "dt_s", float32(0.1)))
	for name, data := range map[string][]byte{"raw": raw, "base64": []byte(base64.StdEncoding.EncodeToString(raw))} {
		page := showBytes(t, saved(t, "answer", data), "invoke.cadence")
		if got := selectedBytes(page); got != "ca 3d cc cc cd" {
			t.Errorf("%s: selected %s", name, got)
		}
		if got := page.with("data-hv-target", "").text(); got != "dt_s 0.10000000149011612 float32 ✕ finding" {
			t.Errorf("%s: the selected row is %q", name, got)
		}
	}
}

func TestPastedTextHasNoBytesToShow(t *testing.T) {
	r := saved(t, "declaration", []byte(`{"ok": 1, "family": "f"}`))
	if len(html(t, ShowBytes(r.Transcript, r.Report.Check("health.shape").Findings[0]))) > 0 || inspectorPanel(r.Transcript, r.Report) != nil {
		t.Error("a pasted declaration is offered to the inspector")
	}
}

func TestWireTypesAndIntegersAreExact(t *testing.T) {
	data := append(wire.Encode(wire.Msgpack, wire.Obj("ok", true, "s", "a", "b", []byte("a"), []byte("k"), 1.0, "min", int64(math.MinInt64))), "\xa3max\xcf\xff\xff\xff\xff\xff\xff\xff\xff"...)
	data[0]++
	rows := fragment(t, saved(t, "answer", data), "inspect/0").with("class", "hv-node").texts()
	want := []string{`s "a" fixstr`, `b b'a' bin8`, `b'k' 1.0 float64, bin8 key`, "min -9223372036854775808 int64", "max 18446744073709551615 uint64"}
	if !slices.Equal(rows[1:], want) {
		t.Errorf("%q", rows)
	}
}

func TestAByteSelectsItsValue(t *testing.T) {
	r := answerWith(t, []any{line(64, 0.5, 0)})
	y := r.Transcript.Bodies()[0].Value().Get("trajectories").At(0).At(3).At(0)
	page := fragment(t, r, ref(refInspect, 0, y.Span().Offset+4, 1))
	if selectedBytes(page) != "cb 40 00 00 00 00 00 00 00" || !strings.Contains(page.text(), "trajectories[0][3][0]: float64, 9 bytes at byte") {
		t.Error(selectedBytes(page), page.named("p").texts())
	}
}

func TestOnlyWhatIsOpenIsRendered(t *testing.T) {
	plan := line(120_000, 0.5, 0)
	plan[98_765] = []float64{math.Inf(1), 0, 0}
	r := answerWith(t, []any{plan})
	if rows := fragment(t, r, "inspect/0").with("class", "hv-node"); len(rows) != 3 {
		t.Errorf("%d rows for a closed message of 3 keys", len(rows))
	}
	page := showBytes(t, r, "invoke.trajectories")
	if rows := page.with("class", "hv-node").texts(); len(rows) > 3*fanOut || !slices.Contains(rows, "90000 … 99999") || !slices.Contains(rows, "98700 … 98799") {
		t.Errorf("%d rows", len(rows))
	}
	if got := page.with("data-hv-target", "").text(); got != "0 Infinity float64 ✕ finding" {
		t.Error(got)
	}
	if report := html(t, Report(r.Transcript, r.Report, "")); !bytes.Contains(report, []byte("<b>98765</b>")) || len(report) > 200_000 {
		t.Errorf("the report has %d bytes, or lacks the faulty waypoint", len(report))
	}
}

func TestBrokenBytesAreStillShown(t *testing.T) {
	sound := wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", []any{line(2, 0.5, 0)}))
	page := showBytes(t, saved(t, "answer", append(slices.Clone(sound), 0xc1, 0xc1)), "invoke.accepted")
	if !strings.HasPrefix(selectedBytes(page), "c1") || len(page.with("class", "hv-node")) != 2 {
		t.Errorf("trailing bytes: %s", page.text())
	}
	page = fragment(t, saved(t, "answer", sound[:30]), "panel/bytes")
	if !strings.Contains(page.text(), "broken msgpack") || len(page.with("data-hv-offset", "")) != 4 {
		t.Errorf("a cut message: %s", page.text())
	}
}

func TestPackedArraysAreDecodedExactly(t *testing.T) {
	for _, c := range []struct {
		array wire.Object
		want  string
	}{
		{pack("<u8", []int{1}, bytes.Repeat([]byte{0xff}, 8)), "18446744073709551615"},
		{pack(">i8", []int{1}, binary.BigEndian.AppendUint64(nil, 1<<53+1)), "9007199254740993"},
		{pack("<f4", []int{}, binary.LittleEndian.AppendUint32(nil, math.Float32bits(0.1))), "0.1"},
		{pack("|i1", []int{1, 2, 2}, []byte{1, 2, 3, 0xff}), "1 2 3 -1"},
		{pack("<f4", []int{0, 1 << 40}, nil), ""},
		{pack("<f4", []int{1 << 40, 1 << 40}, []byte{1}), ""},
	} {
		v, _ := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, c.array))
		if got := strings.Join(render(t, unpacked(v, nil)).named("td").texts(), " "); got != c.want {
			t.Errorf("%s: %q, want %q", v, got, c.want)
		}
	}
}

func TestRawImagesKeepTheirColoursAndWayUp(t *testing.T) {
	// Five by five, black but for a top left pixel of red 1, green 2 and blue 3.
	last, first := make([]byte, 75), make([]byte, 75)
	last[0], last[1], last[2], first[0], first[25], first[50] = 1, 2, 3, 1, 2, 3
	for _, a := range []ndarray.Array{{DType: "uint8", Shape: []int64{5, 5, 3}, Data: last}, {DType: "uint8", Shape: []int64{1, 3, 5, 5}, Data: first}} {
		source := render(t, show(picture.ArrayImage(a, "image"))).named("img")[0].attributes["src"]
		file, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(source, "data:image/bmp;base64,"))
		// BMP has its rows bottom first, padded to 16 bytes here, and blue first.
		if len(file) != 54+5*16 || !bytes.Equal(file[54+4*16:][:4], []byte{3, 2, 1, 0}) {
			t.Errorf("%v: % x", a.Shape, file)
		}
	}
	if large := html(t, show(picture.RawImage(make([]byte, 1920*1080*4), 1920, 1080, 4, "image"))); len(large) > 200_000 {
		t.Errorf("a large image takes %d bytes", len(large))
	}
	for _, page := range []document{render(t, show(picture.RawImage(last, 6, 5, 3, "short"))), render(t, show(picture.FileImage([]byte("<svg onload=x>"), "svg")))} {
		if page.named("img") != nil || page.text() == "" {
			t.Error("what is no image is shown as one, or not explained")
		}
	}
}

func TestJPEGsInARequestAreShown(t *testing.T) {
	r := demo(t, "model-host", "")
	body := r.Transcript.ByRole("decision")[0].Request.Body
	jpeg := body.Value().Get("cameras").At(0).Get("jpeg")
	page := fragment(t, r, ref(refChildren, slices.Index(r.Transcript.Bodies(), body), jpeg.Span().Offset))
	if page.named("img")[0].attributes["src"] != "data:image/jpeg;base64,"+base64.StdEncoding.EncodeToString(jpeg.Bytes()) {
		t.Error("the image is not the frame that was sent")
	}
}

func TestAnyReferenceIsSafe(t *testing.T) {
	r := demo(t, "model-host", "")
	for _, kind := range []string{refPanel, refLabel, refList, refEntry, refFile, refInspect, refChildren, refHex, "other"} {
		for _, arguments := range []string{"", "/x", "/-1/-1/-1/-1", "/6/99999999999999999999/99999999999/99999999999", "/6/0/0/2147483647", "/6/5/9/1"} {
			if part, err := Fragment(r.Transcript, r.Report, kind+arguments); err == nil && part.Type == "" {
				t.Errorf("%s%s gives neither a part nor an error", kind, arguments)
			}
		}
	}
	if _, err := Fragment(r.Transcript, r.Report, "file/999"); err == nil {
		t.Error("a body of another result is served")
	}
}
