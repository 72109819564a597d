package intake

import (
	"cmp"
	"fmt"
	"slices"

	"hostcheck/checks"
)

// claim notes which protocols know each thing in an input.
func (r *reader) claim(c *contents) {
	for i := range c.pieces {
		r.name(&c.pieces[i])
		if x := c.pieces[i].exchange(); x != nil {
			c.calls.Exchanges = append(c.calls.Exchanges, x)
		}
	}
	c.owner = r.ownerOf(c.calls)
	if c.owner != nil {
		c.claims = append(c.claims, []*checks.Protocol{c.owner})
	}
	showsMessage := slices.ContainsFunc(c.pieces, func(p piece) bool { return p.call != nil || p.startsAsMessage() })
	for _, p := range c.pieces {
		switch {
		case p.isTraceback() && (showsMessage || len(c.pieces) > 1 && !mentionsWebSocket(p.body.Data)):
			// A terminal shows the tracebacks of any program, and they have no say beside a message.
		case c.Role != "":
			c.claims = append(c.claims, []*checks.Protocol{r.first.Protocol})
		case p.body != nil && p.wrong == nil && !p.isKnownCall():
			if knowing := r.knowing(p); len(knowing) > 0 {
				c.claims = append(c.claims, knowing)
			}
		}
	}
}

// knowing lists the protocols that know a piece as their own.
func (r *reader) knowing(p piece) (protocols []*checks.Protocol) {
	for _, protocol := range r.protocols {
		if protocol.Recognise(p.body) != "" || protocol == r.first.Protocol && r.first.isBrokenMessage(p) {
			protocols = append(protocols, protocol)
		}
	}
	return protocols
}

func mentionsWebSocket(text []byte) bool {
	return holds(text, "websocket", "WebSocket", "ws://", "wss://")
}

func usesWebSocket(p *checks.Protocol) bool { return slices.Contains(p.Schemes, "ws") }

// choose picks the protocol that knows the most, and of equals the first.
func (r *reader) choose(all []*contents) *checks.Protocol {
	votes := map[*checks.Protocol]int{}
	for _, c := range all {
		for _, protocol := range slices.Concat(c.claims...) {
			votes[protocol]++
		}
	}
	return slices.MaxFunc(r.protocols, func(a, b *checks.Protocol) int { return cmp.Compare(votes[a], votes[b]) })
}

// akin reports whether two protocols are dialects that judge each other's frames.
func akin(a, b *checks.Protocol) bool {
	return a == b || usesWebSocket(a) && usesWebSocket(b)
}

// mixed is the error for an input that belongs to another protocol than the chosen one, or nil.
func mixed(c *contents, chosen *checks.Protocol, all []*contents) error {
	for _, knowing := range c.claims {
		if slices.ContainsFunc(knowing, func(p *checks.Protocol) bool { return akin(p, chosen) }) {
			continue
		}
		i := slices.IndexFunc(all, func(other *contents) bool { return slices.Contains(slices.Concat(other.claims...), chosen) })
		return fmt.Errorf("%s belongs to the %s contract, and %s to %s. Check the files of one contract at a time",
			c.Name, knowing[0].Name, all[i].Name, chosen.Name)
	}
	return nil
}
