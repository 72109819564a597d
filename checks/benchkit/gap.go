package benchkit

import (
	"slices"

	"hostcheck/checks"
)

// Gap says why checks lack their evidence.
func (e *evidence) Gap(report *checks.Report) checks.Gap {
	unreadable := func(c *call) bool { return c.exchange == nil && c.got != nil && !parse(c.got).Exists() }
	switch {
	case len(e.calls) == 0 && len(e.records)+len(e.reports) > 0:
		return checks.Gap{OtherInput: "this is for a server, and the input is a run's record"}
	case !e.live() && slices.ContainsFunc(e.calls, unreadable):
		return checks.Gap{Fault: "json.strict failed"}
	case !e.live():
		return checks.Gap{}
	}
	for _, x := range e.Exchanges {
		if x.Failure.Ours() {
			return checks.Gap{Blocked: x.Failure.Lost(x.Label)}
		}
	}
	return checks.Gap{Fault: e.endingFault(report)}
}

// endingFault is the mistake of the server's that ended a live run early, or "".
func (e *evidence) endingFault(report *checks.Report) string {
	switch {
	case e.Error != "" || e.gateway:
		return ""
	case len(e.described) == 0:
		return "describe gave no description"
	case slices.ContainsFunc(e.calls, func(c *call) bool { return c.status() == 0 }):
		return "the server left an earlier request unanswered"
	case e.Options.SpendEpisode != "" && e.descriptionFailed(report.Check):
		return "the description failed, so no episode was spent"
	}
	return "an earlier reply ended the run before this could be asked"
}

// lackEpisode is [checks.Outcome.Lack] for a check that only an episode can show.
func (e *evidence) lackEpisode(o *checks.Outcome, wanted string) {
	if e.live() && e.Options.SpendEpisode == "" {
		o.Skip(checks.SkipNotApplicable, "needs an episode, which is used up for good: consent with --spend-episode ID")
	}
	o.Lack(wanted)
}

const (
	wantProbe   = "a live server, or saved exchanges with such a probe"
	wantReply   = "a live server, or a saved exchange"
	wantEpisode = "a live episode, or the saved exchanges of one"
)
