package loongforge_test

import (
	"io"
	"slices"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	"hostcheck/internal/evidence/intake"
	"hostcheck/web/views"
)

// FuzzFrames goes from the bytes of a first frame, a request and a reply to the
// rendered report, in both dialects, as a recorded socket and as saved files.
func FuzzFrames(f *testing.F) {
	for _, seed := range [][2]string{{"loongforge/generic-00*", "loongforge/generic-[01][1-9]*"}, {"loongforge/mock-00*", "loongforge/mock-10*"}, {"openpi/00-metadata-*", "openpi/0[1-5]*"}} {
		first, calls := captures(f, seed[0])[0], captures(f, seed[1])
		for i := 0; i < len(calls); i += 2 {
			f.Add(first.Data, calls[i+1].Data, calls[i].Data, uint8(i))
		}
	}
	f.Add(pack(metadata("xvla", 20)), pack(metadata("xvla", 20)), pack(result(rows(2, 20), 1.5)), uint8(5))
	f.Fuzz(func(t *testing.T, first, request, reply []byte, mode uint8) {
		options := checks.DefaultOptions()
		options.Benchmark = []string{"", "libero", "calvin", "simplerenv", "maniskill", "robotwin"}[mode%6]
		for _, protocol := range []*checks.Protocol{loongforge.Protocol, loongforge.OpenPI} {
			socket, sizes := &checks.Socket{Role: "main", Opened: true, Close: &checks.Close{Code: 1011}}, map[string]int{}
			saved := &checks.Transcript{Contract: protocol.Name, Options: options}
			for i, name := range []string{"first", "request", "reply", "next request", "next reply"} {
				body := checks.NewBody(name, [][]byte{first, request, reply, request, reply}[i])
				sizes[name] = len(body.Data)
				socket.Frames = append(socket.Frames, &checks.Frame{Sent: i%2 == 1, Text: i == 4 && mode > 127, Body: body})
				saved.Documents = append(saved.Documents, &checks.Document{Role: protocol.Recognise(body), Body: body})
			}
			recorded := &checks.Transcript{Contract: protocol.Name, Options: options, Sockets: []*checks.Socket{socket}}
			if mode&64 != 0 {
				recorded.URL = "ws://fuzz.invalid"
			}
			for _, transcript := range []*checks.Transcript{saved, recorded} {
				report := protocol.Report(transcript)
				for _, result := range report.Checks {
					if result.Message == "" {
						t.Errorf("%s has no message", result.ID)
					}
					for _, finding := range result.Findings {
						if finding.Fix == "" || finding.Offset < 0 || finding.Length < 0 || finding.End() > sizes[finding.Source] {
							t.Errorf("%s: %+v", result.ID, finding)
						}
					}
				}
				if err := views.Evidence(transcript, report).Render(t.Context(), io.Discard); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

// FuzzClientLog goes from a client's traceback, as it is pasted, to the report.
func FuzzClientLog(f *testing.F) {
	for _, log := range captures(f, "clients/client-*.txt", "*/*.reply.txt") {
		f.Add(log.Data, "")
		f.Add(log.Data, "websockets.exceptions.ConnectionClosedError: received 1009 (message too big); then sent 1009")
	}
	f.Fuzz(func(t *testing.T, log []byte, lastLine string) {
		text := slices.Concat(log, []byte(lastLine))
		for _, result := range judge(t, "", intake.Input{Name: "log", Data: text}).Checks {
			for _, finding := range result.Findings {
				if finding.Fix == "" || finding.Offset < 0 || finding.Length < 0 || finding.End() > len(text) {
					t.Errorf("%s: %+v", result.ID, finding)
				}
			}
		}
	})
}
