package benchkit_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	reference "hostcheck/internal/refhost/benchkit"
)

// spy stands between the driver and a reference host.
type spy struct {
	host checks.HTTP
	sent []wire.Value
	// before may fail a request, and after may change the text of its reply.
	before func(request wire.Value) error
	after  func(op, reply string) string
}

func newSpy(fault string) *spy {
	return &spy{host: reference.Reference.New(refhost.Config{Fault: fault}).HTTP}
}

func (s *spy) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	v := request.Body.Value()
	if s.sent = append(s.sent, v); s.before != nil {
		if err := s.before(v); err != nil {
			return nil, err
		}
	}
	response, err := s.host.RoundTrip(ctx, request)
	if err == nil && s.after != nil {
		response.Body = checks.NewBody("", []byte(s.after(v.Get("op").Text(), string(response.Body.Data))))
		response.Header = append(response.Header.Without("Content-Length"), checks.HeaderField{Name: "Content-Length", Value: fmt.Sprint(len(response.Body.Data))})
	}
	return response, err
}

func (s *spy) count(op string) (n int) {
	for _, request := range s.sent {
		if request.Get("op").Text() == op {
			n++
		}
	}
	return n
}

func (s *spy) target(episode string) engine.Target {
	options := checks.DefaultOptions()
	options.SpendEpisode = episode
	return engine.Target{URL: "http://sim.invalid", Contract: "benchkit", Options: options, HTTP: s}
}

func live(ctx context.Context, t testing.TB, target engine.Target) *engine.Result {
	t.Helper()
	result, err := protocols.All.Live(ctx, target)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestARunWithoutConsentNeverOpensAScheduledEpisode(t *testing.T) {
	for _, fault := range append([]refhost.Fault{{}}, reference.Reference.Faults...) {
		s := newSpy(fault.Name)
		// The probe's own made-up id is scheduled here.
		s.after = func(_, reply string) string {
			return strings.Replace(reply, `"reach-2"`, `"hostcheck-no-such-episode"`, 1)
		}
		target := s.target("")
		target.Options.Deep = true
		result := live(t.Context(), t, target)
		schedule := benchkit.Schedule(result.Transcript)
		for _, request := range s.sent {
			id := request.Get("params", "episode_id").Text()
			if slices.ContainsFunc(schedule, func(e benchkit.Episode) bool { return e.ID == id }) {
				t.Errorf("%s: sent %s", fault.Name, request.Raw())
			}
		}
		if _, open := benchkit.OpenSession(result.Transcript); len(schedule) != 20 || s.count("open") != 1 || s.count("reset")+s.count("step") > 0 || open {
			t.Errorf("%s: %d episodes, %d opens, left open: %v", fault.Name, len(schedule), s.count("open"), open)
		}
		if r := result.Report; fault.Name == "" && (!r.OK || r.Check("obs.step").SkipReason != checks.SkipNotApplicable || !strings.Contains(r.Notes[0], "safe run")) {
			t.Errorf("%+v", r)
		}
	}
}

// Whichever request is cancelled or lost, an opened session is finished, and nothing is sent twice.
func TestAnInterruptedRunSendsFinish(t *testing.T) {
	whole := newSpy("")
	live(t.Context(), t, whole.target("reach-3"))
	first := slices.IndexFunc(whole.sent, func(v wire.Value) bool { return v.Get("params", "episode_id").Text() == "reach-3" })
	finish := slices.IndexFunc(whole.sent, func(v wire.Value) bool { return v.Get("op").Text() == "finish" })
	for at := first; at <= finish; at++ {
		for _, lost := range []bool{false, true} {
			if lost && (at == first || at == finish) {
				continue
			}
			ctx, cancel := context.WithCancel(t.Context())
			s := newSpy("")
			s.before = func(wire.Value) error {
				if len(s.sent) == at+1 && lost {
					return &checks.Failure{Kind: checks.Dropped, Message: "reset by peer"}
				} else if len(s.sent) == at+1 {
					cancel()
				}
				return nil
			}
			result := live(ctx, t, s.target("reach-3"))
			cancel()
			id, open := benchkit.OpenSession(result.Transcript)
			if last := s.sent[len(s.sent)-1]; open || len(s.sent) != min(at+1, finish)+1 || last.Get("op").Text() != "finish" || last.Get("params", "session_id").Text() != id {
				t.Errorf("at %d, lost %v: %d sent, the last %s", at, lost, len(s.sent), last)
			}
			if r := result.Report; lost {
				expect(t, r, "fail http.status")
			} else if !strings.Contains(r.Error, "cancelled") || r.Summary.Fail+r.Summary.Warn > 0 || !strings.Contains(r.Notes[0], id) {
				t.Errorf("cancelled at %d: %+v", at, r)
			}
		}
	}
}

func TestTheSessionIsShownWhileItIsOpen(t *testing.T) {
	s := newSpy("")
	target := s.target("reach-0")
	var labels []string
	var states []bool
	target.OnStep = func(label string) { labels = append(labels, label) }
	target.OnReport = func(r *engine.Result) {
		_, open := benchkit.OpenSession(r.Transcript)
		states = append(states, open)
	}
	id, _ := benchkit.OpenSession(live(t.Context(), t, target).Transcript)
	if !slices.Contains(labels, `reset (session "`+id+`")`) || !slices.Equal(slices.Compact(states), []bool{false, true, false}) {
		t.Errorf("%q %v", labels, states)
	}
}

func TestAnEpisodeThatCannotBeSpentIsNoFailureOfTheServer(t *testing.T) {
	s := newSpy("")
	live(t.Context(), t, s.target("reach-1"))
	for id, want := range map[string]string{"reach-1": "used up before", "Reach_12": `the nearest is "reach-12"`, "7": `its first are "reach-0"`} {
		if r := live(t.Context(), t, s.target(id)).Report; !strings.Contains(r.Error, want) || r.Summary.Fail > 0 || r.ExitStatus() != 2 {
			t.Errorf("%s: %q, %+v", id, r.Error, r.Summary)
		}
	}
}

func TestAnUnknownEpisodeIsAnsweredWithTheFirstFive(t *testing.T) {
	const want = `the server schedules no episode "7", so none was spent: its first are "reach-0", "reach-1", "reach-2", "reach-3", "reach-4"`
	if r := live(t.Context(), t, newSpy("").target("7")).Report; !strings.HasSuffix(r.Error, want) {
		t.Error(r.Error)
	}
}

func TestABrokenDescriptionSpendsNothing(t *testing.T) {
	s := newSpy("privileged")
	if r := live(t.Context(), t, s.target("reach-0")).Report; s.count("open") != 1 || r.Check("obs.step").SkipReason != checks.SkipPrerequisite {
		t.Errorf("%d opens, %+v", s.count("open"), r.Check("obs.step"))
	}
}

func TestTheEpisodeIsBounded(t *testing.T) {
	s := newSpy("")
	r := live(t.Context(), t, s.target("reach-0"))
	executed := slices.DeleteFunc(benchkit.Sessions(r.Transcript)[0].Events, func(e benchkit.Event) bool { return !e.Transition.Exists() })
	if limit := r.Report.Check("budget.cap"); len(executed) != 3 || !r.Report.Complete || !strings.Contains(limit.Message, "--decisions 6") {
		t.Errorf("%d steps, %+v", len(executed), limit)
	}
}

func TestDownloadsAreCapped(t *testing.T) {
	s := newSpy("")
	s.after = func(op, reply string) string {
		if op == "read_artifact" && strings.Contains(reply, "invalid_artifact_request") && s.sent[len(s.sent)-1].Get("params", "path").Text() == "drip" {
			head, _, _ := strings.Cut(reply, `"ok"`)
			return head + `"ok":true,"result":{"data":"AA=="}}`
		}
		hash := `","sha256":"` + strings.Repeat("0", 64) + `","size_bytes":`
		return strings.Replace(reply, `"files":[`, `"files":[{"path":"video.mp4`+hash+`16777217},{"path":"drip`+hash+`100000},`, 1)
	}
	r := live(t.Context(), t, s.target("reach-0")).Report
	expect(t, r)
	askedForVideo := slices.ContainsFunc(s.sent, func(v wire.Value) bool { return v.Get("params", "path").Text() == "video.mp4" })
	if message := r.Check("artifact.read").Message; askedForVideo || s.count("read_artifact") != 202 || !strings.HasPrefix(message, "2 of 4") {
		t.Errorf("%d reads: %s", s.count("read_artifact"), message)
	}
}

func TestABenchmarkMayRefuseEveryAction(t *testing.T) {
	s := newSpy("")
	host := s.host
	s.host = roundTrip(func(ctx context.Context, request *checks.Request) (*checks.Response, error) {
		refused := *request
		refused.Body = checks.NewBody("", bytes.Replace(request.Body.Data, []byte(`"action":[`), []byte(`"action":[0,0,`), 1))
		return host.RoundTrip(ctx, &refused)
	})
	r := live(t.Context(), t, s.target("reach-0")).Report
	if expect(t, r); r.Complete || r.Check("transition.fields").SkipReason != checks.SkipNoEvidence {
		t.Errorf("%+v", r.Check("transition.fields"))
	}
}

type roundTrip func(context.Context, *checks.Request) (*checks.Response, error)

func (f roundTrip) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	return f(ctx, request)
}

func TestAServerWithNoReceipts(t *testing.T) {
	for fault, want := range map[string]string{"no-receipt": "", "": "fail action.receipt error"} {
		s := newSpy(fault)
		s.after = func(_, reply string) string { return strings.Replace(reply, rejection, "", 1) }
		r := live(t.Context(), t, s.target("reach-0")).Report
		expect(t, r, want)
		expectStatus(t, r, checks.Pass, "action.refused", "metrics.success")
	}
}

func TestAWrongTokenIsOneFinding(t *testing.T) {
	s := &spy{host: reference.Reference.New(refhost.Config{Token: "the-right-token"}).HTTP}
	r := live(t.Context(), t, s.target("reach-0")).Report
	if expect(t, r, "fail http.status"); len(s.sent) != 1 || !strings.Contains(r.Checks[0].Findings[0].Fix, "RSI_SIM_SERVER_TOKEN") {
		t.Errorf("%d sent, %+v", len(s.sent), r.Checks[0])
	}
}

func TestASavedRunIsJudgedAsItWasLive(t *testing.T) {
	for _, fault := range []string{"", "no-auth", "any-episode", "clips", "second-attempt"} {
		result := live(t.Context(), t, newSpy(fault).target("reach-0"))
		var saved bytes.Buffer
		if err := result.WriteHAR(&saved); err != nil {
			t.Fatal(err)
		}
		for i, again := range check(t, intake.Input{Name: "run.har", Data: saved.Bytes()}).Checks {
			if was := result.Report.Checks[i]; again.Status != was.Status || again.Message != was.Message {
				t.Errorf("%s: %s was %q, and is %q", fault, was.ID, was.Message, again.Message)
			}
		}
	}
}

func TestAnActionOfTooManyComponentsSpendsNothing(t *testing.T) {
	for size, refused := range map[int]bool{65_536: false, 65_537: true} {
		bounded := `"size":3,"names":["x","y","grip"],"low":[-1.0,-1.0,0.0],"high":[1.0,1.0,1.0]`
		r := driven(t, []string{fmt.Sprintf(`describe ~ %s=>"size":%d,"names":[],"low":null,"high":null`, bounded, size), "open > server_busy"}).Report
		if strings.Contains(r.Error, "past hostcheck's limit of 65536 components") != refused {
			t.Errorf("%d: %s", size, r.Error)
		}
	}
}

// Starting or closing a simulator is slow, but a sound server refuses a probe at once.
func TestOpenAndFinishOutlastTheDeadline(t *testing.T) {
	s := newSpy("")
	target := s.target("reach-0")
	target.Options.DeadlineMs = 60_000
	var label string
	var patient []string
	target.OnStep = func(text string) { label, _, _ = strings.Cut(text, " (") }
	target.HTTP = roundTrip(func(ctx context.Context, request *checks.Request) (*checks.Response, error) {
		if deadline, _ := ctx.Deadline(); time.Until(deadline) > time.Minute {
			patient = append(patient, label)
		}
		return s.RoundTrip(ctx, request)
	})
	if live(t.Context(), t, target); !slices.Equal(patient, []string{"open", "finish"}) {
		t.Error(patient)
	}
}

func TestAFileIsReadOnlyIfAllOfItFitsTheCap(t *testing.T) {
	for size, wanted := range map[int]bool{16 << 20: true, 16<<20 + 1: false} {
		result := driven(t, []string{fmt.Sprintf(`finish > {"files":[{"path":"hostcheck-no-such-file","size_bytes":%d,"sha256":"%064d"}]}`, size, 0)})
		var paths []string
		for _, x := range result.Transcript.Exchanges {
			if path := x.Request.Body.Value().Get("params", "path").Text(); path != "" {
				paths = append(paths, path)
			}
		}
		// The probe's own made-up path is listed here.
		if slices.Contains(paths, "hostcheck-no-such-file") != wanted || paths[len(paths)-1] != "hostcheck-no-such-file-2" {
			t.Errorf("%d: asked for %q", size, paths)
		}
	}
}
