package engine_test

import (
	"bytes"
	"net"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/policywire"
	"hostcheck/checks/replay"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/zeromq"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

// serveReference gives the address of a contract's sound reference host.
func serveReference(t *testing.T, c engine.Contract) string {
	t.Helper()
	if c.Schemes[0] != zeromq.Scheme {
		return watch(t, referenceHandler(c)).address
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = zeromq.Serve(t.Context(), listener, c.Reference.New(refhost.Config{}).Dialer) }()
	return listener.Addr().String()
}

func runAt(t *testing.T, address, contract string, options checks.Options) *engine.Result {
	t.Helper()
	target := engine.Target{URL: address, Contract: contract, Options: options, HTTP: native.HTTP{}, Dialer: zeromq.Dialer{}}
	result, err := protocols.All.Live(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// replayOf gives the options that replay a default run against the contract's reference host.
func replayOf(t *testing.T, c engine.Contract) checks.Options {
	t.Helper()
	small := checks.DefaultOptions()
	if c.Takes(checks.FrameSizeOption.Name) {
		small.FrameSize = "16x9"
	}
	var har bytes.Buffer
	if err := runAt(t, serveReference(t, c), c.Name, small).WriteHAR(&har); err != nil {
		t.Fatal(err)
	}
	options := checks.DefaultOptions()
	options.Set(replay.ReplayOption, &checks.RecordingFiles{Files: []checks.File{{Name: "run.har", Data: har.Bytes()}}})
	options.Set(policywire.ResetOption, c.Takes(policywire.ResetOption.Name))
	return options
}

func TestARecordingPassesItsOwnServerAndFailsNoOther(t *testing.T) {
	sweep.SkipIfShort(t)
	for _, recorded := range protocols.All.Contracts {
		if !recorded.Takes(replay.ReplayOption.Name) {
			continue
		}
		options := replayOf(t, recorded)
		for _, server := range protocols.All.Contracts {
			t.Run(recorded.Name+" at "+server.Name, func(t *testing.T) {
				t.Parallel()
				options, isOwn := options, server.Name == recorded.Name
				if recorded.Schemes[0] == zeromq.Scheme && !isOwn {
					options.DeadlineMs = 3000 // only the deadline ends a handshake that the server does not know
				}
				report := runAt(t, serveReference(t, server), "", options).Report
				if report.Summary.Fail > 0 || report.OK != isOwn || (report.Error == "") != isOwn {
					t.Errorf("got %+v, %q", report.Summary, report.Error)
				}
			})
		}
	}
}
