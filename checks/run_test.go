package checks

import (
	"context"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// slowHost answers after a delay, unless the caller gives up first.
type slowHost time.Duration

func (delay slowHost) RoundTrip(ctx context.Context, _ *Request) (*Response, error) {
	select {
	case <-time.After(time.Duration(delay)):
		return &Response{Status: 200, Body: NewBody("", []byte("{}"))}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// The clock is synctest's, so nothing here waits.
func TestDeadlinesAndCancels(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		call                       Call
		answer, deadline, cancelAt time.Duration
		ended                      time.Duration
		failure                    FailureKind
	}{
		"in time":                     {Call{}, time.Second, 2 * time.Second, never, time.Second, ""},
		"late":                        {Call{}, 2 * time.Second, time.Second, never, time.Second, TimedOut},
		"cancelled":                   {Call{}, 2 * time.Second, time.Minute, time.Second, time.Second, Cancelled},
		"lasting, short deadline":     {Call{Lasting: true}, 2 * time.Second, time.Second, never, 2 * time.Second, ""},
		"lasting, late":               {Call{Lasting: true}, time.Minute, time.Second, never, 3 * time.Second, TimedOut},
		"lasting, outlives a cancel":  {Call{Lasting: true}, 3 * time.Second, time.Minute, time.Second, 3 * time.Second, ""},
		"lasting, but not for ever":   {Call{Lasting: true}, time.Minute, time.Minute, time.Second, 4 * time.Second, Cancelled},
		"lasting, with its own grace": {Call{Lasting: true, Grace: time.Minute}, 30 * time.Second, time.Second, time.Second, 30 * time.Second, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer time.AfterFunc(c.cancelAt, cancel).Stop()
			run := &Run{Transcript: &Transcript{Options: Options{DeadlineMs: int(c.deadline.Milliseconds())}}, HTTP: slowHost(c.answer)}
			x, failure := run.Do(ctx, c.call), FailureKind("")
			if x.Failure != nil {
				failure = x.Failure.Kind
			}
			if x.Elapsed != c.ended || failure != c.failure {
				t.Errorf("%s: ended after %v with %q", name, x.Elapsed, failure)
			}
		})
	}
}

func TestARunStopsBeforeItIsTooLargeToSave(t *testing.T) {
	run := &Run{Transcript: &Transcript{Options: DefaultOptions()}, HTTP: slowHost(0)}
	const size = 50 << 20
	run.record(size)
	run.record(size)
	if run.Do(t.Context(), Call{Body: []byte("abc")}); run.Stopped(t.Context()) {
		t.Error("stopped with room for one more")
	}
	if run.record(size); !run.Stopped(t.Context()) || !strings.Contains(run.Transcript.Error, "256 MiB") {
		t.Errorf("the error is %q", run.Transcript.Error)
	}
}

func TestOptionsAtTheirBounds(t *testing.T) {
	for flag, c := range map[string]struct{ valid, invalid []func(*Options) }{
		"--deadline-ms": {
			[]func(*Options){func(o *Options) { o.DeadlineMs = 1 }, func(o *Options) { o.DeadlineMs = 86_400_000 }},
			[]func(*Options){func(o *Options) { o.DeadlineMs = 0 }, func(o *Options) { o.DeadlineMs = 86_400_001 }},
		},
		"--frame-size": {
			[]func(*Options){func(o *Options) { o.FrameSize = "1 X 8192" }},
			[]func(*Options){func(o *Options) { o.FrameSize = "0x1" }, func(o *Options) { o.FrameSize = "1x8193" }, func(o *Options) { o.FrameSize = "4x" }},
		},
		"--rig":        {[]func(*Options){func(o *Options) { o.Rig = []byte("{}") }}, []func(*Options){func(o *Options) { o.Rig = []byte("{") }}},
		"--camera-ids": {[]func(*Options){func(o *Options) { o.CameraIDs = []int{0} }}, []func(*Options){func(o *Options) { o.CameraIDs = []int{-1} }}},
		"--ego-speed": {
			[]func(*Options){func(o *Options) { o.EgoSpeed = new(0.0) }, func(o *Options) { o.EgoSpeed = new(200.0) }},
			[]func(*Options){func(o *Options) { o.EgoSpeed = new(-0.1) }, func(o *Options) { o.EgoSpeed = new(200.1) }, func(o *Options) { o.EgoSpeed = new(math.NaN()) }},
		},
	} {
		for i, change := range append(c.valid, c.invalid...) {
			options := DefaultOptions()
			change(&options)
			if err := options.Validate(); (err == nil) != (i < len(c.valid)) || err != nil && !strings.HasPrefix(err.Error(), flag) {
				t.Errorf("%s, case %d: %v", flag, i, err)
			}
		}
	}
}

func TestHalfAFrameSizeIsNone(t *testing.T) {
	for _, size := range []string{"4x", "x4"} {
		if width, height := (Options{FrameSize: size}).Frame(); width != 0 || height != 0 {
			t.Errorf("%s: got %d by %d", size, width, height)
		}
	}
}

func TestAnEditHoldsOnlyWhereTheSourceHasItsBytes(t *testing.T) {
	finding := contract.Finding{Span: wire.Span{Offset: 1, Length: 2}, Edit: &contract.Edit{Span: wire.Span{Offset: 1, Length: 2}, Text: "0"}}
	shifted := func(s wire.Span) wire.Span { return wire.Span{Offset: s.Offset + 3, Length: s.Length} }
	for source, kept := range map[string]bool{"é\n[12": true, "é\n[31": false, "é\n[1": false} {
		body := &Body{Data: []byte("[12]"), Source: &Source{Data: []byte(source)}, Locate: shifted}
		placed := body.Place(finding)
		if (placed.Edit != nil) != kept || kept && placed.Edit.Offset != 4 || placed.Offset != 4 || placed.Line != 2 || placed.Column != 2 {
			t.Errorf("%q: got %+v", source, placed)
		}
		if body.Printed = true; body.Place(finding).Edit != nil {
			t.Errorf("%q: a printout takes no edit", source)
		}
	}
}

func TestTheRunnerHoldsChecksBack(t *testing.T) {
	failing := func(_ int, o *Outcome) {
		for range contract.MaxFindings + 2 {
			o.Add("x", contract.Finding{Level: contract.Fail})
		}
	}
	skipping := func(reason SkipReason) func(int, *Outcome) { return func(_ int, o *Outcome) { o.Skip(reason, "why") } }
	passing := func(_ int, o *Outcome) {
		for i := range 2 * maxEvidence {
			o.Used(strings.Repeat("x", i/2))
			o.Used(strings.Repeat("y", i))
		}
	}
	report := Judge([]Check[int]{
		{Info{ID: "failed"}, failing},
		{Info{ID: "blocked"}, skipping(SkipBlocked)},
		{Info{ID: "unseen"}, skipping(SkipNoEvidence)},
		{Info{ID: "a", Needs: []string{"failed"}, Phase: "later"}, passing},
		{Info{ID: "b", Needs: []string{"a"}}, passing},
		{Info{ID: "c", Needs: []string{"blocked"}}, passing},
		{Info{ID: "d", Needs: []string{"unseen"}}, passing},
		{Info{ID: "e", Phase: "later"}, failing},
	}, &Transcript{Pending: []string{"later"}}, 0)
	var got []string
	for _, result := range report.Checks[3:] {
		got = append(got, string(result.Status)+" "+string(result.SkipReason))
	}
	if want := "skipped prerequisite, skipped prerequisite, skipped blocked, pass , pending "; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
	if failed := report.Check("failed"); len(failed.Findings) != contract.MaxFindings || failed.Omitted != 2 || len(report.Check("d").Evidence) != maxEvidence {
		t.Errorf("got %+v, and %d labels", failed, len(report.Check("d").Evidence))
	}
}
