package modelhost

import (
	"slices"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/checks/picture/draw"
)

// A transcript that names no contract is this protocol's.
func init() { checks.Register(Protocol, "") }

func pictures(t *checks.Transcript, report *checks.Report) []picture.Panel {
	run := draw.Run{Transcript: t, Report: report, Decisions: decisions(t)}
	run.Pace = func(pace draw.Pace) (picture.Fact, string) { return simulatedMinute(t, pace) }
	return slices.Concat(plansPanel(t, report, run.LeftOut()), declarationPanel(t), run.Latency(), run.Cameras())
}

// simulatedMinute is the wall time of a minute's decisions, and how that was worked out.
func simulatedMinute(t *checks.Transcript, pace draw.Pace) (picture.Fact, string) {
	perMinute := 600 / float64(t.Options.ReplanEvery)
	wall := time.Duration(min(perMinute*float64(pace.Usual), 1e18))
	basis := either(pace.OnlyFirst, "at the first decision's pace, which may include a warm-up", "at the later decisions' mean")
	method := "That is the wall time of " + picture.Number(perMinute) + " decisions " + basis + "."
	if t.URL != "" {
		method += " Real frames are larger than the gray test frames, and may take longer."
	}
	return picture.Fact{Name: "Simulated minute", Value: draw.Over(pace.AtLeast, wall)}, method
}

func repeatNote(t *checks.Transcript, x *checks.Exchange) string {
	if !strings.Contains(x.Request.URL, "/v1/sessions/") || len(LeftOpen(t)) > 0 {
		return ""
	}
	return "The session in the URL has ended: repeat the opening, and put its sessionId there."
}

// drawCar adds a car seen from above, facing up, at so many pixels a metre.
func drawCar(d *picture.Drawing, x, y, scale float64) {
	d.Add("hv-car", picture.Outline{}.Box(x-0.95*scale, y-2.3*scale, 1.9*scale, 4.6*scale, 0.6*scale))
	windscreen := picture.Outline{}.Do('M', x-0.75*scale, y-scale).Do('q', 0.75*scale, -0.4*scale, 1.5*scale, 0).
		Do('l', -0.15*scale, 0.65*scale, -1.2*scale, 0).Do('z')
	d.Add("hv-glass", windscreen.Box(x-0.6*scale, y+1.25*scale, 1.2*scale, 0.4*scale, 0.1*scale))
}
