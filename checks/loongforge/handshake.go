package loongforge

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

func checkUpgrade(e *evidence, o *checks.Outcome) {
	seen := false
	for _, c := range e.conversations {
		s := c.socket
		if s == nil || !c.primary() {
			continue
		}
		seen = true
		switch {
		case s.Opened:
			o.Pass("the handshake succeeded%s", e.credentials(s))
		case s.Failure == nil:
			o.Lack(wantLive)
		case s.Failure.Ours():
			o.Skip(checks.SkipBlocked, "%s", s.Failure.Message)
		case e.keyProblem(s) != "":
			o.Skip(checks.SkipBlocked, "%s", e.keyProblem(s))
		case wantsKey(s):
			o.Add(s.Label, contract.Finding{Level: contract.Fail,
				Message: fmt.Sprintf("the handshake got HTTP %d, so a key is needed, and LoongForge's client cannot send one", s.Refused),
				Fix:     "Let in a client with no credentials. If yours does send a key, give it with --token-env or --token-file."})
		default:
			o.Add(s.Label, contract.Finding{Level: contract.Fail, Message: "no WebSocket could be opened: " + s.Failure.Message, Fix: fixAddress})
		}
	}
	if !seen {
		o.Lack(wantLive)
	}
}

const fixAddress = "Give the address of the WebSocket port itself (10093 for LoongForge and 8000 for openpi, by default). " +
	"The port opens once the model has loaded."

// credentials says what a handshake carried. Another program's recording does not show it.
func (e *evidence) credentials(s *checks.Socket) string {
	switch {
	case !e.live():
		return ""
	case !s.Keyed:
		return " with no subprotocol and no credentials"
	case e.dialect == spec.LoongForge:
		return " with your key, which LoongForge's stock client does not send"
	}
	return " with no subprotocol, and your key as Authorization: Api-Key"
}

func wantsKey(s *checks.Socket) bool { return s.Refused == 401 || s.Refused == 403 }

// keyProblem words a handshake that was refused for its key, or is "". That is no fault
// of the server, unless it was named as LoongForge's, whose client has no key to send.
func (e *evidence) keyProblem(s *checks.Socket) string {
	var problem string
	switch {
	case !wantsKey(s) || !s.Keyed && !e.Guessed && e.dialect == spec.LoongForge:
		return ""
	case s.Keyed:
		problem = "the key was refused: the handshake carried it as Authorization: Api-Key, and got HTTP %d. Give the key that the server expects"
	default:
		problem = "a key is needed: the handshake carried none, and got HTTP %d. Give it with --token-env or --token-file, or in the page's field"
	}
	if s.Refused == 403 {
		problem += ". FastAPI also answers 403 on a path that has no WebSocket, so look at the URL too"
	}
	return fmt.Sprintf(problem, s.Refused)
}

func (e *evidence) lockedOut() string {
	for _, c := range e.conversations {
		if c.socket != nil && c.primary() && e.keyProblem(c.socket) != "" {
			return e.keyProblem(c.socket)
		}
	}
	return ""
}

// connectionNotes say where hostcheck's way to the server was not the stock client's.
func (e *evidence) connectionNotes() []string {
	proxied := slices.IndexFunc(e.Sockets, func(s *checks.Socket) bool { return s.Proxy != "" })
	if proxied < 0 || e.met() == spec.LoongForge { // its client unsets the usual variables
		return nil
	}
	return []string{e.Sockets[proxied].Proxy + " is set, and no_proxy does not exempt this address. hostcheck connected directly, " +
		"but Python's client (websockets 15 and later) would go through that proxy. If it cannot connect, add the server's host to no_proxy."}
}
