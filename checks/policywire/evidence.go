package policywire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	"hostcheck/contract/wire"
)

const (
	// roleSearch marks a try at the policy's keys, and a connection that one cost.
	roleSearch = "key-search"
	roleSocket = "main"
)

// evidence is a transcript, read as calls.
type evidence struct {
	*checks.Transcript
	wire  *Wire
	calls []*Call
	// tries are the inferences that a search for the policy's keys gave up.
	tries []*Call
	// surplus has the first frame of each connection that no request asked for.
	surplus []*checks.Frame
	// verdict is that of the rules for any policy. It is set only while the checks run.
	verdict *robot.Verdict
}

func (w *Wire) gather(t *checks.Transcript) *evidence {
	e := &evidence{Transcript: t, wire: w}
	e.readDocuments()
	for _, x := range t.Exchanges {
		if x.Role != "" {
			e.add(x.Role, w.read(w.exchangeCall(x)))
		}
	}
	for i, s := range t.Sockets {
		if s.Role != "" {
			e.readSocket(s, fmt.Sprint("connection ", i))
		}
	}
	return e
}

func (e *evidence) live() bool { return e.URL != "" }

func (e *evidence) add(role string, c *Call) {
	switch {
	case role == roleSearch:
		e.tries = append(e.tries, c)
	case !strings.HasPrefix(role, checks.AdviceRole):
		e.calls = append(e.calls, c)
	}
}

// readDocuments pairs saved requests and replies in their order, if there are as many of each.
func (e *evidence) readDocuments() {
	var declaration wire.Value
	for _, body := range e.BodiesWith([]string{RoleDeclaration}) {
		declaration = body.Value()
		e.calls = append(e.calls, e.wire.read(&Call{Kind: Hello, Reply: body}))
	}
	var calls, due []*Call
	var replies []*checks.Body
	for _, d := range e.Documents {
		switch d.Role {
		case RoleRequest:
			calls = append(calls, e.wire.newCall(d.Body))
		case RoleReply:
			replies = append(replies, d.Body)
		}
	}
	due = slices.DeleteFunc(slices.Clone(calls), func(c *Call) bool { return c.silent })
	for i, reply := range replies {
		c := &Call{Kind: Infer, timing: checks.Decision{Label: reply.Source.Name}}
		if len(due) == len(replies) {
			c = due[i]
		} else {
			calls = append(calls, c)
		}
		c.Reply = reply
		c.Text = e.wire.Codec.Format == wire.Msgpack && reply.Format() == wire.JSON && !reply.Value().Exists()
		if c.Text && c.Request == nil && !isTraceback(reply) {
			c.Kind = Other // the wire knows it, so it answers something else than an inference
		}
	}
	for _, c := range calls {
		c.Declaration = declaration
		e.calls = append(e.calls, e.wire.read(c))
	}
}

// readSocket gives each reply to the oldest request that waits for one.
func (e *evidence) readSocket(s *checks.Socket, episode string) {
	var calls, waiting []*Call
	var roles []string
	var silent *Call
	if e.wire.Transport == ServerFirst && s.Opened && (len(s.Frames) == 0 || !s.Frames[0].Sent) {
		greeting := &Call{Kind: Hello, timing: checks.Decision{Label: s.Label}}
		calls, waiting, roles = []*Call{greeting}, []*Call{greeting}, []string{s.Role}
	}
	for i, f := range s.Frames {
		if f.Sent {
			c := e.wire.frameCall(f)
			calls, roles = append(calls, c), append(roles, f.Role)
			if c.silent {
				silent = c
			} else {
				waiting = append(waiting, c)
			}
			continue
		}
		isSpare := len(waiting) == 0 || len(waiting) == 1 && i+1 < len(s.Frames) && !s.Frames[i+1].Sent
		if silent != nil && isSpare && !e.wire.read(&Call{Kind: Infer, Reply: f.Body, Text: f.Text}).served() {
			silent.answer(f)
		} else if len(waiting) == 0 {
			e.surplus = append(e.surplus, f)
			break
		} else {
			waiting[0].answer(f)
			waiting = waiting[1:]
		}
		silent = nil
	}
	if len(waiting) > 0 {
		waiting[0].end(s)
	}
	var declaration wire.Value
	for i, c := range calls {
		c.Declaration, c.timing.Episode = declaration, episode
		e.add(roles[i], e.wire.read(c))
		if c.Kind == Hello && c.raised == "" {
			declaration = c.Reply.Value()
		}
	}
}

// of lists the calls of a kind.
func (e *evidence) of(kind Kind) []*Call {
	return slices.DeleteFunc(slices.Clone(e.calls), func(c *Call) bool { return c.Kind != kind })
}

func (e *evidence) decisions() (list []checks.Decision) {
	for _, c := range e.of(Infer) {
		d := c.timing
		d.Request, d.Reply, d.Raised, d.Ours = c.Request, c.Reply, c.raised, e.live()
		d.Observation = e.wire.Read(c.Request.Value())
		if c.served() {
			d.Rows, d.Normalised = c.rows, e.wire.Normalised != nil && e.wire.Normalised(c)
		}
		if e.wire.ServerMs != nil {
			d.ServerTime = checks.Milliseconds(e.wire.ServerMs(c.Reply.Value()))
		}
		list = append(list, d)
	}
	return list
}

func (e *evidence) judge(list []checks.Check[*evidence], verdict *robot.Verdict) *checks.Report {
	e.verdict = verdict
	report := checks.Judge(robot.Checks(list, verdict), e.Transcript, e)
	report.Error = cmp.Or(report.Error, e.ownError())
	if slices.ContainsFunc(e.calls, func(c *Call) bool { return c.Reply != nil || !e.live() }) {
		report.Dialect = e.wire.Dialect
	}
	if first := e.of(Infer); len(e.tries) > 0 && len(first) > 0 && first[0].raised == "" {
		report.Notes = append(report.Notes, "The policy has keys of its own: "+e.learnt(first[0])+".")
	}
	return report
}

func (e *evidence) learnt(last *Call) string {
	var raised []string
	for _, c := range e.tries {
		if c.Kind == Infer {
			raised = append(raised, c.raised)
		}
	}
	sent := e.wire.Read(last.Request.Value())
	if e.wire.Adapt != nil {
		return fmt.Sprintf("after %s, hostcheck sent %.1000s", checks.Plural(len(raised), "error"), fmt.Sprintf("%q", sent.Keys()))
	}
	return robot.Learnt(raised, sent)
}

// ownError is why the evidence shows no fault of the server's and yet no verdict, or "".
func (e *evidence) ownError() string {
	if e.isLockedOut() {
		return "the server wants a key, and got none that it takes: give it with --token-env or --token-file"
	}
	c := e.unsuited()
	if c == nil {
		return ""
	}
	message := fmt.Sprintf("the policy raised %s on an observation that hostcheck only guessed that it takes: "+
		"give its dataset or a profile with --robot, or put hostcheck watch between it and its own client", lastLine(c.raised))
	if len(e.tries) > 0 {
		message = e.learnt(c) + "; " + message
	}
	return message
}

func wantsKey(status int) bool { return status == 401 || status == 403 }

func (w *Wire) refusesKey(c *Call) bool { return wantsKey(c.Status) || w.Locked != nil && w.Locked(c) }

func (e *evidence) refusesKey(c *Call) bool { return e.wire.refusesKey(c) }

func (e *evidence) isLockedOut() bool {
	return slices.ContainsFunc(e.Sockets, func(s *checks.Socket) bool { return wantsKey(s.Refused) }) ||
		slices.ContainsFunc(e.calls, e.refusesKey)
}

// unsuited is the first inference of a live run, if the policy raised on it and the observation was a guess.
func (e *evidence) unsuited() *Call {
	all := e.of(Infer)
	if !e.ownRequests() || len(all) == 0 || all[0].raised == "" || all[0].Status == 404 || all[0].Status == 405 {
		return nil
	}
	first := all[0]
	described, _ := robot.Of(e.Options) // robot.Extend reports one that cannot be read
	_, declared := e.wire.Observe(first.Declaration, described)
	if declared || strings.Contains(strings.ToLower(first.raised), "out of memory") || e.verdict.Explains(first.Request) {
		return nil
	}
	return first
}

// Gap says why checks lack their evidence.
func (e *evidence) Gap(report *checks.Report) checks.Gap {
	lost := slices.ContainsFunc(e.Sockets, func(s *checks.Socket) bool { return s.Failure.Ours() }) ||
		slices.ContainsFunc(e.calls, func(c *Call) bool { return c.Failure.Ours() })
	if e.live() && (lost || report.Error != "" || e.ownError() != "") {
		return checks.Gap{Blocked: "hostcheck could not go on with the run"}
	}
	return checks.Gap{Fault: report.FirstFailure()}
}
