package loongforge

import (
	"bytes"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// evidence is a transcript as conversations: who asked what, and what came back.
type evidence struct {
	*checks.Transcript
	choices
	dialect spec.Dialect
	misuse  error
	// verdict is that of the rules for any policy. It is set only while the checks run.
	verdict *robot.Verdict
	// foreign is set when the server turned out to speak another protocol.
	foreign *foreign
	// unusable is true when something that a check might have read is there, and unusable.
	unusable bool

	servers       []*server
	conversations []*conversation
	calls         []*call
	frames        []*frame
	health        []*checks.Body // saved with no status
	logs          []*clientLog
	cache         *cacheReplay
}

// server is one process. Its connections share its metadata and its cache.
type server struct {
	// first is its metadata frame, which may be nil.
	first *frame
	spec.Metadata
	// width is that of the first actions that it sent, or 0.
	width int
	// timed is true once it has given a number as a latency. Only then does nil mean a cache hit.
	timed bool
	chain *spec.Chain
}

// frame is a message, live or saved.
type frame struct {
	*checks.Frame
	// value is absent unless the frame is a map that unpacks.
	value wire.Value
	// printed marks JSON or a printout, whose values are evidence and whose wire types are not.
	printed bool
	arrays  *spec.Arrays
}

func (f *frame) name() string { return f.Body.Source.Name }

func newFrame(recorded *checks.Frame, printed bool) *frame {
	f := &frame{Frame: recorded, printed: printed, arrays: &spec.Arrays{}}
	if v, _ := f.parse(); !f.Text && v.Kind() == wire.Map && len(v.Quirks(wire.OtherKey)) == 0 {
		f.value = v
	}
	return f
}

func (f *frame) parse() (wire.Value, error) {
	if f.printed {
		return f.Body.Parse(f.Body.Format())
	}
	return f.Body.Parse(wire.Msgpack)
}

// conversation is one connection, or a run of saved frames, for which socket is nil.
type conversation struct {
	socket *checks.Socket
	server *server
	first  *frame
	calls  []*call
	// surplus are frames that no request asked for. After one, replies are out of step.
	surplus []*frame

	answered int // calls
	byID     map[string]*call
}

// take adds the next frame of a connection.
func (c *conversation) take(f *frame) {
	switch {
	case f.Sent:
		c.calls = append(c.calls, &call{conversation: c, request: f})
		if len(c.calls) > 1 {
			c.calls[len(c.calls)-2].next = c.calls[len(c.calls)-1]
		}
	case c.first == nil && c.answered == 0 && (len(c.calls) == 0 || !isReply(f.value) && openpiRole(f.value) != roleReply && !f.Text):
		c.first = f
	case c.answered == len(c.calls) || len(c.surplus) > 0:
		c.surplus = append(c.surplus, f)
	default:
		c.answer(f)
	}
}

// answer pairs a frame with the oldest open request, unless its request_id shows that it belongs to an earlier one.
func (c *conversation) answer(f *frame) {
	open, id := c.calls[c.answered], f.value.Get("request_id").Text()
	asked := open.request.value.Get("request_id").Text()
	switch earlier := c.byID[id]; {
	case earlier == nil || id == asked:
	case earlier.reply.value.Get("request_id").Text() != id:
		c.surplus, earlier.reply = append(c.surplus, earlier.reply), f
		return
	case bytes.Equal(earlier.reply.Body.Data, f.Body.Data) || wire.Diff(earlier.reply.value, f.value) == nil:
		c.surplus = append(c.surplus, f)
		return
	}
	open.reply = f
	if asked != "" {
		if c.byID == nil {
			c.byID = map[string]*call{}
		}
		c.byID[asked] = open
	}
	c.answered++
}

// primary reports whether the connection stands for a runner's own.
func (c *conversation) primary() bool { return c.socket == nil || c.socket.Role == socketMain }

func (e *evidence) live() bool { return e.URL != "" }

// unconsented reports whether a live run held back its inferences.
func (e *evidence) unconsented() bool {
	return e.live() && e.dialect == spec.LoongForge && !e.Options.Evict && len(e.calls) > 0 && !e.unusable && e.servers[0].Model == spec.LingBot
}

func gather(dialect spec.Dialect, t *checks.Transcript) *evidence {
	e := &evidence{Transcript: t, dialect: dialect}
	e.choices, e.misuse = choose(t.Options)
	e.gatherSockets()
	e.gatherDocuments()
	for _, c := range e.conversations {
		if c.first != nil {
			e.frames = append(e.frames, c.first)
			e.unusable = e.unusable || !c.first.value.Exists()
			if c.server.first == nil {
				c.server.first, c.server.Metadata = c.first, spec.ReadMetadata(c.first.value)
			}
		}
		for _, call := range c.calls {
			e.read(call)
		}
		e.calls = append(e.calls, c.calls...)
	}
	for _, s := range e.servers {
		if e.benchmark != nil && dialect == spec.LoongForge && (s.Value.Exists() || s.width > 0) {
			s.chain = new(e.benchmark.Compose(s.Metadata, s.width))
		}
	}
	e.foreign = e.findForeign()
	return e
}

func (e *evidence) converse(socket *checks.Socket, s *server) *conversation {
	if s == nil {
		s = &server{}
		e.servers = append(e.servers, s)
	}
	c := &conversation{socket: socket, server: s}
	e.conversations = append(e.conversations, c)
	return c
}

func (e *evidence) gatherSockets() {
	byURL := map[string]*server{}
	for _, socket := range e.Sockets {
		if socket.Role == socketDialect || socket.Role == socketSearch || socket.Role == "" {
			continue
		}
		c := e.converse(socket, byURL[socket.URL])
		byURL[socket.URL] = c.server
		for _, f := range socket.Frames {
			c.take(newFrame(f, false))
		}
	}
}

// gatherDocuments makes conversations of saved frames. Each metadata frame after the first starts another server's.
func (e *evidence) gatherDocuments() {
	var c *conversation
	var loose []*frame
	for _, d := range e.Documents {
		role := d.Role
		// An earlier release saved a client's log as a crash.
		if role == roleClientLog || role == roleCrash {
			if log := readClientLog(d.Body); log != nil {
				e.logs = append(e.logs, log)
				continue
			}
			role = roleCrash
		}
		if !slices.Contains([]string{roleMetadata, roleRequest, roleCrash, roleHealth}, role) {
			role = roleReply
		}
		if role == roleHealth {
			e.health = append(e.health, d.Body)
			continue
		}
		f := newFrame(&checks.Frame{Role: role, Sent: role == roleRequest, Text: role == roleCrash, Body: d.Body},
			role != roleCrash && (d.Body.Printed || d.Body.Format() == wire.JSON))
		if c == nil || role == roleMetadata && c.first != nil {
			c.pair(loose)
			c, loose = e.converse(nil, nil), nil
		}
		if role == roleMetadata {
			c.first = f
		} else {
			loose = append(loose, f)
		}
	}
	c.pair(loose)
}

// pair makes calls of saved frames. A request's reply is the file with the same
// name but for the word, whichever comes first: a shell sorts "reply" before
// "request". Failing that, it is the next file, if that can be its reply.
func (c *conversation) pair(frames []*frame) {
	replies, requests := map[string][]*frame{}, map[string]int{}
	for _, f := range frames {
		if name := stem(f.name()); f.Sent {
			requests[name]++
		} else {
			replies[name] = append(replies[name], f)
		}
	}
	replyOf, taken := map[*frame]*frame{}, map[*frame]bool{}
	for _, f := range frames {
		if name := stem(f.name()); f.Sent && requests[name] == 1 && len(replies[name]) == 1 {
			replyOf[f], taken[replies[name][0]] = replies[name][0], true
		}
	}
	for i, f := range frames {
		if f.Sent && replyOf[f] == nil && i+1 < len(frames) {
			if next := frames[i+1]; !next.Sent && !taken[next] && mayAnswer(next, f) {
				replyOf[f], taken[next] = next, true
			}
		}
		if f.Sent {
			c.calls = append(c.calls, &call{conversation: c, request: f, reply: replyOf[f]})
		} else if !taken[f] {
			c.calls = append(c.calls, &call{conversation: c, reply: f})
		}
	}
}

func mayAnswer(reply, request *frame) bool {
	kind := replyKind(reply.value)
	return kind == "" || !request.value.Exists() || kind == spec.ReadRequest(request.value).ReplyType()
}
