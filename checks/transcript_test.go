package checks

import (
	"slices"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

func TestHeadersIgnoreCase(t *testing.T) {
	h := Header{{"content-TYPE", " Application/JSON ; a=b"}, {"X", "1"}, {"x", "2"}}
	if h.MediaType() != "application/json" || h.Get("x") != "1" || h.Get("y") != "" || !slices.Equal(h.Without("X"), h[:1]) {
		t.Errorf("misread %v", h)
	}
}

func TestABodysFormatIsToldByItsFirstByte(t *testing.T) {
	for data, want := range map[string]wire.Format{"": wire.JSON, "{}": wire.JSON, "\x7f": wire.JSON, "\ufeff{}": wire.JSON, "\x80": wire.Msgpack} {
		if got := NewBody("", []byte(data)).Format(); got != want {
			t.Errorf("%q: got %v", data, got)
		}
	}
	if NewBody("", []byte("\x80")).Value().Kind() != wire.Map || (*Body)(nil).Value().Exists() {
		t.Error("a body's value is read in its format, and no body has none")
	}
}

func TestOnlyTextHasLinesAndColumns(t *testing.T) {
	recoded := NewBody("", []byte("\xff\xfe"))
	recoded.Source.Position = func(int) (int, int) { return 7, 8 }
	for body, want := range map[*Body][2]int{NewBody("", []byte("a\nb")): {2, 1}, NewBody("", []byte("\x80\n\x80")): {}, recoded: {7, 8}} {
		if f := body.Place(contract.Finding{Span: wire.Span{Offset: 2}}); [2]int{f.Line, f.Column} != want {
			t.Errorf("%q: got %+v", body.Data, f)
		}
	}
}

func TestBodiesListsThoseThatExist(t *testing.T) {
	a, b, c, d := &Body{}, &Body{}, &Body{}, &Body{}
	transcript := &Transcript{
		Documents: []*Document{{Body: a}},
		Exchanges: []*Exchange{{Role: "sent", Request: Request{Body: b}}, {Response: &Response{Body: c}}},
		Sockets:   []*Socket{{Frames: []*Frame{{Body: d}}}},
	}
	if got := transcript.Bodies(); !slices.Equal(got, []*Body{a, b, c, d}) || (*Exchange)(nil).Body() != nil {
		t.Errorf("got %v", got)
	}
	if got := transcript.ByRole("sent"); !slices.Equal(got, transcript.Exchanges[:1]) {
		t.Errorf("got %v", got)
	}
}
