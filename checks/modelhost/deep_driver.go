package modelhost

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// DeepDecisions is the most decisions that this contract's own deep probes add to a run.
// Those of any policy add [probe.MaxDecisions], and Protocol.Deep has the sum.
const DeepDecisions = 23

const allDeepDecisions = DeepDecisions + probe.MaxDecisions

// FirstDeepStep labels the request with which the deep probes begin.
const FirstDeepStep = "open for the " + restartLabel

const restartLabel = "restart probe"

// The roles of the deep probes' exchanges.
const (
	deepOpen         = checks.AdviceRole + "open"
	deepClose        = checks.AdviceRole + "close"
	deepRestart      = checks.AdviceRole + "restart"
	deepClosed       = checks.AdviceRole + "closed-session"
	deepInvented     = checks.AdviceRole + "invented-session"
	deepOneFrame     = checks.AdviceRole + "one-frame"
	deepMemory       = checks.AdviceRole + "frame-memory"
	deepTimes        = checks.AdviceRole + "float-times"
	deepFaster       = checks.AdviceRole + "faster"
	deepCurve        = checks.AdviceRole + "curve"
	deepNoisy        = checks.AdviceRole + "noisy-frames"
	deepRepeat       = checks.AdviceRole + "repeat"
	deepNoBearer     = checks.AdviceRole + "no-bearer"
	deepWrongCameras = checks.AdviceRole + "wrong-cameras"
)

const (
	curveRadius = 25 // metres, to the left
	frameNoise  = 10 // makes a 1920x1080 JPEG about as large as a rendered one
)

func isDeep(x *checks.Exchange) bool { return strings.HasPrefix(x.Role, checks.AdviceRole) }

// deepProbes sends the probes that cost model time. Each changes one thing
// about a valid episode. They end at the first request that times out.
func (d *driver) deepProbes() {
	if !d.takesDecisions() {
		return
	}
	for _, send := range []func(){d.restart, d.oneFrame, d.frameMemory, d.floatTimes, d.modelProbes, d.otherMotion, d.laxness, d.noisyFrames} {
		if slices.ContainsFunc(d.Transcript.Exchanges, func(x *checks.Exchange) bool { return x.Failure != nil && x.Failure.Kind == checks.TimedOut }) {
			return
		}
		send()
	}
}

// play sends the first decisions of an episode in a session of its own, until one is not accepted.
func (d *driver) play(role, label string, episode spec.Episode, decisions int) (sessionID string) {
	d.inSession(deepOpen, deepClose, label, func(id, label string) {
		sessionID = id
		for n := range decisions {
			numbered := label
			if decisions > 1 {
				numbered = fmt.Sprintf("%s %d", label, n+1)
			}
			if !isAccepted(d.invoke(id, role, numbered, episode.Decision(n))) {
				return
			}
		}
	})
	return sessionID
}

func (d *driver) restart() {
	if id := d.play(deepRestart, restartLabel, d.episode, 1); id != "" {
		// A later decision, so that a host which kept the session has no other cause to refuse.
		d.invoke(id, deepClosed, "closed-session probe", d.spaced().Decision(1))
	}
	d.invoke("hostcheck-invented-session", deepInvented, "invented-session probe", d.episode.Decision(0))
}

func (d *driver) oneFrame() {
	if len(d.episode.Offsets) == 1 {
		return
	}
	short := d.episode
	short.Offsets = []int{0}
	d.inSession(deepOpen, deepClose, "one-frame probe", func(id, label string) { d.invoke(id, deepOneFrame, label, short.Decision(0)) })
}

// frameMemory replans so soon that the second decision carries only a part of its window.
func (d *driver) frameMemory() {
	e := d.episode
	for _, offset := range slices.Backward(e.Offsets) {
		e.ReplanEvery = -offset
		if e.ReplanEvery > e.AdoptLater && !e.Interleaves(e.ReplanEvery) {
			d.play(deepMemory, "frame-memory probe", e, 2)
			return
		}
	}
}

// spaced is the episode replanned so that every decision carries its whole
// window, and ten decisions fall on all ten tenths of a second. At the usual
// 0.5 s, t_s + offset happens to be exact.
func (d *driver) spaced() spec.Episode {
	e := d.episode
	e.ReplanEvery = max(e.ReplanEvery, 1-e.Offsets[0])
	for e.ReplanEvery%2 == 0 || e.ReplanEvery%5 == 0 {
		e.ReplanEvery++
	}
	return e
}

func (d *driver) floatTimes() { d.play(deepTimes, "float-times probe", d.spaced(), 10) }

func (d *driver) otherMotion() {
	if d.episode.EgoHistory == 0 {
		return // one pose shows no motion
	}
	faster, turning := d.episode, d.episode
	faster.Speed, turning.Curvature = 2*spec.EgoSpeed, 1.0/curveRadius
	d.play(deepFaster, "double-speed probe", faster, 1)
	d.play(deepCurve, "left-curve probe", turning, 1)
}

func (d *driver) noisyFrames() {
	noisy := d.episode
	width, height := d.Transcript.Options.Frame()
	noisy.Frame = spec.NoisyFrame(width, height, frameNoise)
	if len(noisy.Frame)*len(noisy.Offsets)*len(noisy.Cameras) < wire.MaxMessage/2 {
		d.play(deepNoisy, "noisy-frames probe", noisy, 1)
	}
}

func (d *driver) laxness() {
	e := d.spaced()
	d.inSession(deepOpen, deepClose, "repeat probe", func(id, _ string) {
		if !isAccepted(d.invoke(id, deepRepeat, "decision to repeat", e.Decision(0))) {
			return
		}
		d.invoke(id, deepRepeat, "repeated decision", e.Decision(0))
		d.invoke(id, deepRepeat, "decision after the repeat", e.Decision(1))
		d.bearer = checks.BearerNone
		d.invoke(id, deepNoBearer, "decision with no bearer", e.Decision(2))
		d.bearer = ""
	})
	wrongOpening := func(role, label string, request wire.Object) {
		id := d.open(role, label, request)
		d.bearer = ""
		if id != "" {
			d.close(id, deepClose, "close after the "+label)
		}
	}
	wrongOpening(deepWrongCameras, "opening with the wrong cameras", e.Opening().With("camera_ids", []int{4})) // no profile has camera 4
	d.bearer = checks.BearerNone
	wrongOpening(deepNoBearer, "opening with no bearer", e.Opening())
}
