package exercise

import (
	"strings"
	"testing"
)

func mark(t *testing.T, e Exercise, attempt string) Mark {
	t.Helper()
	m, err := e.Mark(attempt)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEachExerciseIsWrongAsSetAndRightOnceSolved(t *testing.T) {
	for _, e := range All() {
		if m := mark(t, e, e.Text); m.Right || m.Text != "Not yet: see "+e.Check+"." || m.Hint == "" {
			t.Errorf("%s as set: %+v", e.Title, m)
		}
		for _, attempt := range []string{e.Solution(), "\n" + strings.ReplaceAll(e.Solution(), "\n", "\r\n\t") + "\n"} {
			if m := mark(t, e, attempt); !m.Right {
				t.Errorf("%s solved: %+v", e.Title, m)
			}
		}
	}
}

// Each attempt is the solution, with pairs of old and new text replaced.
func TestAttemptsAreMarkedByTheStory(t *testing.T) {
	const (
		frames = "[-1.5, -1.0, -0.5, 0]"
		delay  = `{"first": 0, "later": 0.4}`
		lens   = `{"lens.distortion": 0}`
		route  = `"requiresRoute": true`
		right  = "Right."
	)
	asJSON := []string{"'", `"`, "True", "true"}
	for _, c := range []struct {
		number int
		want   string
		edits  []string
	}{
		{1, right, []string{frames, "[-1.50,-1,-5e-1,0.0]"}},
		{1, right, []string{frames, "[-15e-1, -1, -0.5, -0.0]"}},
		{1, right, []string{`"`, "'", "true", "True"}},
		{1, "it asks for 2 frames", []string{frames, "[-1.5, 0]"}},
		{1, "it asks for 5 frames", []string{frames, "[-2, -1.5, -1, -0.5, 0]"}},
		{1, "not half a second apart", []string{frames, "[-1.5, -0.2, -0.1, 0]"}},
		{1, "Not yet", []string{frames, "[-2, -1.5, -1, -0.5]"}},
		{1, "another fault now: horizon_s", []string{"6.4", `"6.4"`}},
		{2, right, []string{`{"session": 6}`, `{"openLoop": 1, "session" : 6}`}},
		{2, "six plans, not 1", []string{`"session": 6`, `"session": 1`}},
		{2, "six plans, not 60", []string{`"session": 6`, `"session": 60`}},
		{2, "no longer declares", []string{`"session": 6`, `"openLoop": 6`}},
		{2, "no longer declares", []string{`"samples": {"session": 6},`, ""}},
		{3, right, []string{delay, `{"later": 4e-1, "first": 0.0}`}},
		{3, "longer delay than 0.3 s", []string{delay, `{"first": 0, "later": 0.3}`, "-0.3", "-0.4"}},
		{3, "take effect at once", []string{",\n      \"planAdoptDelayS\": " + delay, "", "-0.3", "-0.4"}},
		{3, "Not yet", []string{delay, `{"first": 0.4, "later": 0.4}`}},
		{3, "Not yet", []string{"0.4}", "0.49}"}},
		{4, right, []string{lens, `{ "lens.distortion" : 0.0 }`}},
		{4, "distorted images", []string{lens, "{}", "my-model", "no-distortion"}},
		{4, "Not yet", []string{lens, `{"lens.distortion": 1}`}},
		{5, right, []string{route, `"requires\u0052oute":true`}},
		{5, "no route", []string{route, `"requiresRoute": false`}},
		{5, "no route", []string{",\n      " + route, ""}},
		{5, "Not yet", []string{",\n      " + route, "", horizon, route}},
		{6, right, []string{straight, "((.5,0.),(1,0),(1.5,0),(2,0),(25e-1,0),)"}},
		{6, right, []string{", 0]", ", 0, 0]"}},
		{6, right, asJSON},
		{6, "it has 2 plans", []string{straight, straight + ", " + straight}},
		{6, "has 4 waypoints", []string{"[1, 0], ", ""}},
		{6, "has 6 waypoints", []string{"[2.5, 0]", "[2.5, 0], [3, 0]"}},
		{6, "waypoint 2, [1.1, 0], is not where", []string{"[1, 0]", "[1.1, 0]"}},
		{7, right, []string{"0.1,", "1e-1,"}},
		{7, right, asJSON},
		{7, "dt_s is gone", []string{" 'dt_s': 0.1,\n", ""}},
		{7, "Not yet", []string{"0.1,", "0.10000000149011612,"}},
		{7, "Not yet", []string{"0.1,", "0.2,"}},
		{7, "another fault now: reasoning", []string{",\n 'reasoning': ['The lane ahead is clear.']", ""}},
		{8, right, []string{straight, "[[0.5,0.0],[1.0,-0.0],[1.5000000000000002,0],[2.0,0],[2.50,0]]"}},
		{8, "waypoint 1, [0.5, 0.5], is not where 5 m/s", []string{straight, "[[0.5,0.5],[1,1],[1.5,1.5],[2,2],[2.5,2.5]]"}},
		{8, "waypoint 1, [2.5, 0], is not where 5 m/s", []string{straight, "[[2.5,0],[5,0],[7.5,0],[10,0],[12.5,0]]"}},
		{8, "waypoint 1, [0.5, 0, 0.1]", []string{", 0]", ", 0, 0.1]"}},
		{8, "it has 2 plans", []string{straight, straight + ", " + swapped}},
	} {
		e := All()[c.number-1]
		attempt := strings.NewReplacer(c.edits...).Replace(e.Solution())
		m := mark(t, e, attempt)
		if attempt == e.Solution() || m.Right != (c.want == right) || !strings.Contains(m.Text, c.want) {
			t.Errorf("%s with %q: got %+v, want %q", e.Title, c.edits, m, c.want)
		}
	}
}

func TestASyntaxSlipIsCalledOne(t *testing.T) {
	for _, e := range All() {
		text := e.Solution()
		for _, attempt := range []string{
			text[1:], text[:len(text)-1], text + "}", strings.Replace(text, ",", "", 1), strings.Replace(text, "]", "", 1),
		} {
			m := mark(t, e, attempt)
			if m.Right || !strings.HasPrefix(m.Text, "A syntax slip") || strings.Count(m.Text, " at line ") != 1 {
				t.Errorf("%s: got %+v for\n%s", e.Title, m, attempt)
			}
		}
	}
}

func TestTheOtherKindOfDocumentOrNoneIsWrong(t *testing.T) {
	first, last := All()[0], All()[7]
	for want, m := range map[string]Mark{
		"not a declaration":       mark(t, first, last.Solution()),
		"this card's declaration": mark(t, first, "$ curl localhost:8765/healthz\n"+first.Solution()+"\n$ curl localhost:8765/healthz\n"+first.Text),
		"not an invoke answer":    mark(t, last, first.Solution()),
		"empty":                   mark(t, first, " \n"),
	} {
		if m.Right || !strings.Contains(m.Text, want) {
			t.Errorf("got %+v, want %q", m, want)
		}
	}
}
