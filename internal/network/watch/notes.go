package watch

import (
	"fmt"
	"strings"
	"time"

	"github.com/coder/websocket"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// remarks are what a watch saw that is nobody's fault, and that no check reports.
type remarks struct {
	// unanswered counts the requests that were still open when their connection ended, before the deadline.
	unanswered  int
	longestWait time.Duration
	// refused counts the requests with a body that got a status of 400 or more, and firstRefused describes one.
	refused      int
	firstRefused string
	// lastClose is how the server last closed a socket before its client did.
	lastClose *checks.Close
}

func (r remarks) notes(counts Counts) (notes []string) {
	if counts.Connections > 0 {
		notes = append(notes, fmt.Sprintf("The watch saw %s on %s.",
			checks.Plural(counts.Messages, "message"), checks.Plural(counts.Connections, "connection")))
	}
	if r.unanswered > 0 {
		notes = append(notes, fmt.Sprintf("%s had no answer yet when the connection or the watch ended, after %.1f s at most. "+
			"That fails only past --deadline-ms.", checks.Plural(r.unanswered, "request"), r.longestWait.Seconds()))
	}
	if r.refused > 0 {
		notes = append(notes, fmt.Sprintf("The server refused %s. The first was %s.", checks.Plural(r.refused, "request"), r.firstRefused))
	}
	switch closed := r.lastClose; {
	case closed == nil:
	case closed.Code == int(websocket.StatusAbnormalClosure):
		notes = append(notes, "The server left a WebSocket before its client did, with no close frame.")
	default:
		notes = append(notes, fmt.Sprintf("The server closed a WebSocket before its client did, with code %d.", closed.Code))
	}
	if counts.TurnedAway > 0 {
		notes = append(notes, sentence(turnedAway(counts)))
	}
	return notes
}

func turnedAway(counts Counts) string {
	return fmt.Sprintf("%s could not be passed on to the server: %s", checks.Plural(counts.TurnedAway, "connection"), counts.WhyTurnedAway.Message)
}

// unseen says that some traffic could not even be counted, or is "". A pass would claim too much then.
func unseen(counts Counts) string {
	if counts.Unread == 0 {
		return ""
	}
	return fmt.Sprintf("%s could not be read to the end: %s", checks.Plural(counts.Unread, "connection"), counts.WhyUnread)
}

// neverServed says that the client got refusals and no decision, or is "". A refusal
// for want of a bearer is no decision, so no check need have failed.
func (j *Judge) neverServed() string {
	p := j.trimmer.Protocol
	if j.refused == 0 || p == nil || p.Decisions == nil || len(p.Decisions(j.trimmer.Transcript)) > 0 {
		return ""
	}
	return "the client got no decision, and sent " + j.firstRefused
}

// whyNothing explains a watch that has no record to judge.
func (j *Judge) whyNothing(counts Counts) string {
	var why string
	switch {
	case j.roles.strays > 0 && !j.Guessed:
		why = "no call is one of the contract " + j.Contract + ". One was " + j.roles.stray
	case j.roles.strays > 0:
		why = "no call is one of a contract that hostcheck knows. One was " + j.roles.stray
	case counts.Unread > 0:
		why = unseen(counts)
	case counts.TurnedAway > 0:
		why = turnedAway(counts)
	case counts.Connections == 0 && counts.Down != nil:
		why = "the server was down: " + counts.Down.Message
	case counts.Connections == 0:
		why = "no client connected. Point it at watch's address, in place of the server's"
	case counts.Unjudged > 0:
		why = fmt.Sprintf("the messages were cut short, over %d MiB, or in an encoding that hostcheck does not read", wire.MaxMessage>>20)
	default:
		why = "no request was answered"
	}
	return "nothing was judged: " + why
}

func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }
