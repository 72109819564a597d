package modelhost

import (
	"fmt"
	"math"
	"strings"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
)

// client is one session of the episode's run.
type client struct {
	*driver
	id      string
	episode spec.Episode
	sent    int
	// excused is true once the host has turned it away in favour of another.
	excused bool
}

func (c *client) ask(label string) checks.Answer {
	x := c.invoke(c.id, RoleDecision, label, c.episode.Decision(c.sent))
	c.sent++
	answer := checks.Answer{Served: isAccepted(x)}
	if x != nil && !answer.Served && saysBusy(x) {
		answer.Excuse = func() string {
			x.Role, c.excused = checks.DeclinedRole, true
			return outcomeOf(x)
		}
	}
	return answer
}

// leave closes the session. One that the host has turned away may be gone already.
func (c *client) leave(label string) *checks.Exchange {
	role := roleClose
	if c.excused {
		role = checks.DeclinedRole
	}
	if c.Transcript.Options.Has(checks.ClientsOption.Name) {
		// A run shows one held session at a time, and the last that it showed may be another.
		c.Hold(c.ctx, checks.Call{Method: "DELETE", Path: sessionPath(c.id)}, tokenEnv)
	}
	return c.close(c.id, role, label)
}

// openClient opens a session for an ego that drives at a speed of its own. The third client differs from the
// first in its frames instead, since next to another speed a leak of frames alone would not show.
func (d *driver) openClient(number int) (_ checks.Session, declined string) {
	if d.Stopped(d.ctx) {
		return checks.Session{}, checks.RunCancelled
	}
	c := &client{driver: d, episode: d.episode}
	if number == 2 {
		c.episode.Frame = colourFrame(d.Transcript.Options.Frame())
	} else {
		c.episode.Speed += 2*float64(number%8) + 0.25*float64(number/8)
	}
	c.id = d.open(checks.DeclinedRole, fmt.Sprintf("open of client %d", number+1), c.episode.Opening())
	if c.id == "" {
		return checks.Session{}, outcomeOf(d.Transcript.Exchanges[len(d.Transcript.Exchanges)-1])
	}
	return checks.Session{Ask: c.ask, Close: func() { c.leave(fmt.Sprintf("close of client %d", number+1)) }}, ""
}

// saysBusy reports whether a refusal says that the host is busy, or has given the session's place to another.
func saysBusy(x *checks.Exchange) bool {
	m := replyTo(x)
	code := spec.RefusalCode(m.object())
	saysSo := strings.Contains(code, "busy") || strings.Contains(code, "session")
	return x.Response != nil && (x.Unheeded() || saysSo || m.hasStatus(404, 404) || m.hasStatus(410, 410))
}

// outcomeOf quotes nothing of the host's answer, since a note is only searched for whole secrets.
func outcomeOf(x *checks.Exchange) string {
	if x.Response == nil {
		return x.Label + " got no answer"
	}
	return fmt.Sprintf("%s was refused, with HTTP %d", x.Label, x.Response.Status)
}

// speedOf is the speed in m/s of the ego in one of our own decisions.
func speedOf(x *checks.Exchange) float64 {
	history := x.Request.Body.Value().Get("ego_history_xyz")
	if history.Len() < 2 {
		return spec.EgoSpeed
	}
	behind, _ := history.At(history.Len() - 2).At(0).Finite()
	return math.Abs(behind) * 10
}
