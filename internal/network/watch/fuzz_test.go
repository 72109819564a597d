package watch

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/sweep"
)

// conversation is the bytes of a run's first socket, or else of its HTTP calls, with its messages edited.
func conversation(run *checks.Transcript, edits sweep.Edits) (chunks []chunk) {
	edited := func(body *checks.Body) string {
		if body == nil {
			return ""
		}
		const period = 16
		return string(edits.Apply(body.Data, len(chunks), period))
	}
	if len(run.Sockets) > 0 {
		chunks = opened()
		for _, f := range run.Sockets[0].Frames {
			from := map[bool]side{true: fromClient, false: fromServer}[f.Sent]
			first := map[bool]byte{true: 0x80 | opText, false: 0x80 | opBinary}[f.Text]
			chunks = append(chunks, frame(from, first, edited(f.Body)))
		}
		return chunks
	}
	for _, x := range run.Exchanges {
		start := x.Request.Method + " " + must(url.Parse(x.Request.URL)).RequestURI() + " HTTP/1.1"
		chunks = append(chunks, client(encoded(start, "identity", edited(x.Request.Body))))
		chunks = append(chunks, host(encoded(fmt.Sprint("HTTP/1.1 ", x.Status(), " OK"), "identity", edited(x.Body()))))
	}
	return chunks
}

// FuzzWatch sends each contract's traffic through real sockets, with values changed, and with noise in
// place of some bytes of either side. Every byte must pass unchanged, and the judge must come to a verdict.
func FuzzWatch(f *testing.F) {
	var runs []*checks.Transcript
	for i, c := range sweep.Sample(protocols.All.Contracts) {
		options := checks.DefaultOptions()
		options.FrameSize, options.Decisions = "16x16", 2
		runs = append(runs, must(protocols.All.Demo(f.Context(), engine.Target{Contract: c.Name, Options: options}, "")).Transcript)
		f.Add(uint8(i), sweep.Seed(i), uint8(0), uint16(0), uint16(0), []byte{})
		f.Add(uint8(i), []byte{}, uint8(i), uint16(1), uint16(1), []byte("\x7f\xff\r\n"))
	}
	listener := must(new(net.ListenConfig).Listen(f.Context(), "tcp", "127.0.0.1:0"))
	defer listener.Close()
	f.Fuzz(func(t *testing.T, choice uint8, edits []byte, damaged uint8, from, lost uint16, noise []byte) {
		chunks := conversation(runs[int(choice)%len(runs)], edits)
		data := &chunks[int(damaged)%len(chunks)].data
		start := min(int(from), len(*data))
		*data = slices.Replace(*data, start, min(start+int(lost), len(*data)), noise...)
		if len(chunks[0].data) == 0 {
			return // a server that speaks before the client is dialled again
		}

		forwarder, end := watched(t, "http://"+listener.Addr().String(), newJudge(), Config{})
		ends := map[side]net.Conn{fromClient: must(dial(t, forwarder.Address())), fromServer: must(listener.Accept())}
		for i, c := range chunks {
			go func() { _, _ = ends[c.from].Write(c.data) }()
			got := make([]byte, len(c.data))
			if _, err := io.ReadFull(ends[fromClient+fromServer-c.from], got); err != nil || !bytes.Equal(got, c.data) {
				t.Errorf("chunk %d was changed on its way (%v)", i, err)
			}
		}
		reset(ends[fromClient]) // a close would hold its port for a minute
		if rest, _ := io.ReadAll(ends[fromServer]); len(rest) > 0 {
			t.Errorf("%q was added", rest)
		}
		reset(ends[fromServer])
		if report := end().Report; strings.Contains(report.Error+forwarder.Counts().WhyUnread, "bug") {
			t.Error(report.Error, forwarder.Counts().WhyUnread)
		}
	})
}
