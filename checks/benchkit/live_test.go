package benchkit_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	reference "hostcheck/internal/refhost/benchkit"
)

// driven runs against the reference host, and spends an episode. A clause is
// "sound", "safe", "fault NAME", "decisions N" or "via WAY", or else a part of
// the labels of some requests, with the marks > and ~ of a capture's clause.
func driven(t *testing.T, clauses []string) *engine.Result {
	s := newSpy("")
	target, byLabel := s.target("reach-0"), map[string][]string{}
	for _, clause := range clauses {
		switch word, value, _ := strings.Cut(clause, " "); word {
		case "sound":
		case "safe":
			target.Options.SpendEpisode = ""
		case "fault":
			s = newSpy(value)
		case "decisions":
			target.Options.Decisions, _ = strconv.Atoi(value)
		case "via":
			target.Via = checks.Via(value)
		default:
			label, marked := marks(clause)
			byLabel[label] = marked
		}
	}
	run, cancel := context.WithCancel(t.Context())
	defer cancel()
	var marked []string
	target.OnStep = func(label string) {
		marked = nil
		for part := range byLabel {
			if strings.Contains(label, part) {
				marked = byLabel[part]
			}
		}
	}
	s.after = func(_, reply string) string { return shrink(reply) }
	target.HTTP = roundTrip(func(ctx context.Context, request *checks.Request) (response *checks.Response, err error) {
		if len(marked) > 0 && marked[0][0] == '>' {
			response, failure := answer(request.Body, marked[0][1:])
			if failure != nil {
				if failure.Kind == checks.Cancelled {
					cancel()
				}
				return nil, failure
			}
			return response, nil
		}
		response, err = s.RoundTrip(ctx, request)
		for _, m := range marked {
			response = reply(response.Status, changed(t, response.Body, m[1:]))
		}
		return response, err
	})
	return live(run, t, target)
}

// judgeRuns can also show what was "sent" after the safe probes, the "probes" too, and the "params".
func judgeRuns(t *testing.T, name string) {
	scenarios(t, name, func(t *testing.T, clauses, asked []string) (lines []string) {
		result := driven(t, clauses)
		var labels []string
		for _, x := range result.Transcript.Exchanges {
			if labels = append(labels, strings.TrimSuffix(x.Label, " probe")); x.Label == "second describe" && !slices.Contains(asked, "probes") {
				labels = nil
			}
			if params := x.Request.Body.Value().Get("params"); slices.Contains(asked, "params") && params.Len() > 1 {
				_, rest, _ := strings.Cut(string(params.Raw()), ",") // the first is the session_id
				lines = append(lines, x.Label+": {"+rest)
			}
		}
		if slices.Contains(asked, "sent") || slices.Contains(asked, "probes") {
			lines = append(lines, strings.TrimSpace("sent: "+strings.Join(labels, " | ")))
		}
		return append(lines, outline(result.Report, asked)...)
	})
}

func TestSoundRuns(t *testing.T)        { judgeRuns(t, "live-sound") }
func TestTheProbesOfARun(t *testing.T)  { judgeRuns(t, "live-probes") }
func TestTheEpisodeOfARun(t *testing.T) { judgeRuns(t, "live-episode") }
func TestTheEndOfARun(t *testing.T)     { judgeRuns(t, "live-end") }

// Each named fault shows its findings, and the checks that it makes hostcheck skip.
func TestTheReportsOfTheNamedFaults(t *testing.T) {
	unplayed := map[string]bool{}
	for _, fault := range reference.Reference.Faults {
		unplayed[fault.Name] = true
	}
	scenarios(t, "faults", func(t *testing.T, clauses, _ []string) []string {
		delete(unplayed, clauses[0])
		report := spend(t, newSpy(clauses[0]), 6).Report
		lines := outline(report, []string{"fixes"})
		var reasons []string
		skipped := map[string][]string{}
		for _, result := range report.Checks {
			if reason := fmt.Sprintf("(%s): %s", result.SkipReason, result.Message); result.Status == checks.Skipped && result.SkipReason != checks.SkipNotApplicable {
				if skipped[reason] = append(skipped[reason], result.ID); len(skipped[reason]) == 1 {
					reasons = append(reasons, reason)
				}
			}
		}
		for _, reason := range reasons {
			ids := strings.Join(skipped[reason], " ")
			if n := len(skipped[reason]); n > 6 {
				ids = fmt.Sprint(n, " checks")
			}
			lines = append(lines, "skip "+ids+" "+reason)
		}
		return lines
	})
	if len(unplayed) > 0 {
		t.Errorf("faults.txt lacks %v", unplayed)
	}
}

func TestAServerThatIsDownPassesNothing(t *testing.T) {
	target := newSpy("").target("")
	target.HTTP = roundTrip(func(context.Context, *checks.Request) (*checks.Response, error) {
		return nil, &checks.Failure{Kind: checks.Unreachable, Message: "refused"}
	})
	result, err := protocols.All.Live(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	if sum := result.Report.Summary; sum.Pass != 0 || sum.Fail != 1 {
		t.Errorf("got %+v", sum)
	}
}

func TestASafeRunSaysHowManyDecisionsReachTheCap(t *testing.T) {
	if notes := driven(t, []string{"safe"}).Report.Notes; !strings.Contains(strings.Join(notes, " "), "With --decisions 6,") {
		t.Errorf("got %q", notes)
	}
}
