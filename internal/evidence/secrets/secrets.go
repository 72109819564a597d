// Package secrets is the one step between recorded evidence and all that leaves
// hostcheck. It keeps what is known to be safe: the judged messages, their
// statuses and a few harmless headers. In what it keeps, it then masks the
// secrets that the user gave or that a credential header or a URL shows.
// docs/secrets.md has the rules.
package secrets

import (
	"maps"
	"slices"

	"hostcheck/checks"
)

// Known is where secrets may be learnt, besides the evidence itself.
type Known struct {
	// Given are the tokens that the user gave.
	Given []string
	// Texts are the inputs as the user gave them, with the commands and heads around their messages.
	Texts [][]byte
}

// Judge returns a copy of t that is safe to show and to save, and the report on
// that copy, so that no finding can quote a secret, whole or cut short. Bodies
// and sources keep their lengths, so spans hold.
func Judge(p *checks.Protocol, t *checks.Transcript, known Known) (*checks.Transcript, *checks.Report) {
	secrets := learn(t, known, p.TokenEnv)
	kept, want := judgeSafe(p, t)
	if len(secrets) == 0 {
		return kept, want
	}
	c := &chooser{masker: newMasker(secrets), protocol: p, kept: kept, want: want}
	masked := c.transcript(kept)
	if len(c.found) == 0 {
		return kept, want
	}
	if report := p.Report(masked); SameVerdict(report, want) {
		return masked, report
	}
	found := slices.Sorted(maps.Keys(c.found))
	c.setFill(found, spared)
	c.choose(found)
	masked = c.transcript(kept)
	return masked, p.Report(masked)
}

// Starred masks the token and the secrets that a text shows, in place. The text
// may hold others, so this is only for what stays in the user's own tab.
func Starred(text []byte, token string) []byte {
	secrets := learn(&checks.Transcript{}, Known{Given: []string{token}, Texts: [][]byte{text}}, "")
	return filled(text, newMasker(secrets).find(text, everywhere))
}

// SameVerdict reports whether two reports agree in all but their words and places.
func SameVerdict(a, b *checks.Report) bool {
	sameStatus := func(a, b checks.Result) bool {
		return a.ID == b.ID && a.Status == b.Status && a.SkipReason == b.SkipReason
	}
	sameAdvice := func(a, b checks.Advice) bool { return a.ID == b.ID }
	return a.ExitStatus() == b.ExitStatus() && a.Contract == b.Contract &&
		slices.EqualFunc(a.Checks, b.Checks, sameStatus) && slices.EqualFunc(a.Advice, b.Advice, sameAdvice)
}

// fills are tried in turn. An x fits the alphabet of an id, and a 1 that of a digest or a number.
const fills = "*x1"

// maxTrials bounds how often the evidence is judged again. It is enough to find one word of the protocol among a million secrets.
const maxTrials = 128

// chooser finds, for each secret that the evidence holds, a fill that leaves the verdict as it is.
type chooser struct {
	*masker
	protocol *checks.Protocol
	kept     *checks.Transcript
	want     *checks.Report
	trials   int
}

// choose fills a group of spared secrets alike if it can, and else each half
// apart. A secret that no fill suits is a word of the protocol, such as jpeg.
func (c *chooser) choose(group []int) {
	if c.trials >= maxTrials {
		return
	}
	for _, fill := range []byte(fills) {
		c.trials++
		c.setFill(group, fill)
		if SameVerdict(c.protocol.Report(c.transcript(c.kept)), c.want) {
			return
		}
	}
	c.setFill(group, spared)
	if half := len(group) / 2; half > 0 {
		c.choose(group[:half])
		c.choose(group[half:])
	}
}
