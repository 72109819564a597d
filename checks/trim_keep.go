package checks

import (
	"cmp"
	"slices"
	"time"
)

// call is what is kept or dropped as one: an exchange, a frame and its answer, or a socket that has only its greeting left.
type call struct {
	records  []any
	decision *Decision // nil for any other call
	afterGap *bool
	at       time.Time
	size     int
	// names are those by which a finding may point at it.
	names []string
	// previous is the decision before it in its episode, or nil.
	previous      *call
	kept, dropped bool
}

func (c *call) add(record any, bodies ...*Body) {
	c.records = append(c.records, record)
	for _, body := range bodies {
		if body != nil {
			c.size, c.names = c.size+len(body.Data), append(c.names, body.Source.Name)
		}
	}
}

// How much a trim keeps. Each kind has its own room in bytes.
const (
	keptEnds      = 3 // the first decisions, and the last
	keptFindings  = 5 // of each check, and of each piece of advice
	keptSockets   = 8
	keptOthers    = 128 // the first calls that are no decisions, and the last
	firstRoom     = 80 << 20
	findingsRoom  = 8 << 20
	othersRoom    = 4 << 20
	keptRecent    = 8 // of each episode, for the rules that compare a decision with those before it
	recentRoom    = 20 << 20
	maxKeptRecent = 512
)

// listCalls lists the calls in the order of time. A request that still waits for its answer is none.
func (tr *Trimmer) listCalls(decisions []Decision) (calls []*call) {
	byBody := map[*Body]*Decision{}
	for i, d := range decisions {
		byBody[d.Request], byBody[d.Reply] = &decisions[i], &decisions[i]
	}
	delete(byBody, nil)
	for _, x := range tr.Transcript.Exchanges {
		c := &call{decision: cmp.Or(byBody[x.Request.Body], byBody[x.Body()]), afterGap: &x.AfterGap, at: x.Started, names: []string{x.Label}}
		c.add(x, x.Request.Body, x.Body())
		calls = append(calls, c)
	}
	for i, s := range tr.Transcript.Sockets {
		own := socketCalls(s, byBody)
		if len(own) == 0 && tr.ended[s] && i >= keptSockets {
			own = []*call{{records: []any{s}, at: s.Started, names: []string{s.Label}}}
		}
		calls = append(calls, own...)
	}
	slices.SortStableFunc(calls, func(a, b *call) int { return a.at.Compare(b.at) })
	return calls
}

// socketCalls pairs a decision's frames as the protocol does, and any other answer with the oldest open request.
// The server's first frame may be a greeting, and always stays.
func socketCalls(s *Socket, byBody map[*Body]*Decision) (calls []*call) {
	open := map[*Decision][]*Frame{} // under nil are the requests that are no decisions
	greeted := false
	for _, f := range s.Frames {
		d := byBody[f.Body]
		if f.Sent {
			open[d] = append(open[d], f)
			continue
		}
		if greeted || d != nil {
			c := &call{decision: d, afterGap: &f.AfterGap, at: f.At}
			if len(open[d]) > 0 {
				request := open[d][0]
				open[d], c.afterGap, c.at = open[d][1:], &request.AfterGap, request.At
				c.add(request, request.Body)
			}
			c.add(f, f.Body)
			calls = append(calls, c)
		}
		greeted = true
	}
	return calls
}

// spareCalls lists the calls that there is no known reason to keep.
func (c *cut) spareCalls(goesOn bool) []*call {
	var decisions, others []*call
	byName, latest := map[string]*call{}, map[string]*call{}
	for _, call := range c.calls {
		call.kept = c.needed[call.records[0]]
		for _, name := range call.names {
			byName[name] = call
		}
		if d := call.decision; d == nil {
			others = append(others, call)
		} else {
			decisions, byName[d.Label] = append(decisions, call), call
			call.previous, latest[d.Episode] = latest[d.Episode], call
		}
	}
	keepEnds(decisions, keptEnds, findingsRoom)
	keepEnds(others, keptOthers, othersRoom)
	keepFirst(decisions, OptionValue[int](c.Transcript.Options, KeepOption))
	keepSlowest(decisions)
	c.keepFindings(byName)
	for _, label := range c.Transcript.crosstalkEvidence(c.whole.decisions) {
		keep(byName[label])
	}
	if goesOn {
		keepRecent(decisions, latest)
	}
	return slices.DeleteFunc(slices.Clone(c.calls), func(call *call) bool { return call.kept })
}

// keep keeps a call, which may be nil, and returns the bytes that this adds.
func keep(c *call) (size int) {
	if c == nil || c.kept {
		return 0
	}
	c.kept = true
	return c.size
}

func keepEnds(calls []*call, count, room int) {
	for i := 0; i < min(count, len(calls)) && room > 0; i++ {
		room -= keep(calls[i]) + keep(calls[len(calls)-1-i])
	}
}

// keepFirst keeps the start of a run with no gap, so that it can be replayed.
func keepFirst(decisions []*call, count int) {
	room := firstRoom
	for _, c := range decisions[:min(count, len(decisions))] {
		room -= c.size
		if room < 0 {
			return
		}
		keep(c)
	}
}

// keepSlowest keeps the two that [Timings] gives exactly: the first with a time, and the slowest after it.
func keepSlowest(decisions []*call) {
	timed := slices.DeleteFunc(slices.Clone(decisions), func(c *call) bool { return c.decision.Elapsed == 0 })
	if len(timed) > 0 {
		keep(timed[0])
	}
	if len(timed) > 1 {
		keep(slices.MaxFunc(timed[1:], func(a, b *call) int { return cmp.Compare(a.decision.Elapsed, b.decision.Elapsed) }))
	}
}

// keepFindings keeps the call of each first finding, and of the next few while there is room, each with the one before it.
func (c *cut) keepFindings(byName map[string]*call) {
	var lists [][]Finding
	for _, result := range c.whole.Checks {
		lists = append(lists, result.Findings)
	}
	advised := map[string]int{} // by id, since one mistake may be told of each decision in other figures
	for _, advice := range c.whole.Advice {
		advised[advice.ID]++
		if advised[advice.ID] <= keptEnds {
			lists = append(lists, advice.Findings)
		}
	}
	room := findingsRoom
	for rank := range keptFindings {
		for _, findings := range lists {
			if rank >= len(findings) || rank > 0 && room <= 0 {
				continue
			}
			if found := byName[findings[rank].Source]; found != nil {
				room -= keep(found) + keep(found.previous)
			}
		}
	}
}

// keepRecent keeps the end of each episode, the newest first: a few decisions, and all since the model last ran.
func keepRecent(decisions []*call, latest map[string]*call) {
	var ends []*call
	for _, call := range slices.Backward(decisions) {
		if latest[call.decision.Episode] == call {
			ends = append(ends, call)
		}
	}
	room, count := recentRoom, 0
	for depth := 1; len(ends) > 0; depth++ {
		var earlier []*call
		for _, call := range ends {
			if room <= 0 || count == maxKeptRecent {
				return
			}
			room, count = room-keep(call), count+1
			if call.previous != nil && (depth < keptRecent || call.decision.Cached) {
				earlier = append(earlier, call.previous)
			}
		}
		ends = earlier
	}
}
