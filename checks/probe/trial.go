package probe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

// rolePrefix starts the role of a probe's exchange or socket. The probe's label and the ordinary role follow.
const rolePrefix = checks.AdviceRole + "probe|"

func probeRole(label, ordinary string) string { return rolePrefix + label + "|" + ordinary }

func splitRole(role string) (label, ordinary string, isProbe bool) {
	rest, hasPrefix := strings.CutPrefix(role, rolePrefix)
	end := strings.LastIndexByte(rest, '|')
	if !hasPrefix || end < 0 {
		return "", role, false
	}
	return rest[:end], rest[end+1:], true
}

func withoutProbes(t *checks.Transcript) *checks.Transcript {
	isExchange := func(x *checks.Exchange) bool { return strings.HasPrefix(x.Role, rolePrefix) }
	isSocket := func(s *checks.Socket) bool { return strings.HasPrefix(s.Role, rolePrefix) }
	if !slices.ContainsFunc(t.Exchanges, isExchange) && !slices.ContainsFunc(t.Sockets, isSocket) {
		return t
	}
	rest := *t
	rest.Exchanges = slices.DeleteFunc(slices.Clone(t.Exchanges), isExchange)
	rest.Sockets = slices.DeleteFunc(slices.Clone(t.Sockets), isSocket)
	return &rest
}

// trial is one probe's session.
type trial struct {
	label    string
	protocol *checks.Protocol
	// traffic is the session as a run of its own, with its ordinary roles.
	traffic *checks.Transcript
	// decision has no request if the session ended before it.
	decision checks.Decision
	// answer is nil unless finite rows came back.
	answer [][]float64
}

type trials []*trial

func newTrial(p *checks.Protocol, t *checks.Transcript, label string) *trial {
	traffic := &checks.Transcript{Contract: t.Contract, Options: t.Options, URL: t.URL}
	traffic.Options.Deep = false
	return &trial{label: label, protocol: p, traffic: traffic}
}

// readTrials lists the probes of a transcript, in order.
func readTrials(p *checks.Protocol, t *checks.Transcript) (all trials) {
	trafficOf := func(label string) *checks.Transcript {
		if len(all) > 0 && all[len(all)-1].label == label || len(all) >= MaxDecisions {
			return all[len(all)-1].traffic
		}
		all = append(all, newTrial(p, t, label))
		return all[len(all)-1].traffic
	}
	for _, x := range t.Exchanges {
		if label, ordinary, isProbe := splitRole(x.Role); isProbe {
			copied, traffic := *x, trafficOf(label)
			copied.Role, traffic.Exchanges = ordinary, append(traffic.Exchanges, &copied)
		}
	}
	for _, s := range t.Sockets {
		if label, ordinary, isProbe := splitRole(s.Role); isProbe {
			copied, traffic := *s, trafficOf(label)
			copied.Role, traffic.Sockets = ordinary, append(traffic.Sockets, &copied)
		}
	}
	for _, one := range all {
		one.read()
	}
	return all
}

// Limits on the part of an answer that is compared.
const maxRows, maxColumns = 1024, 256

func (t *trial) read() {
	decisions := t.protocol.Decisions(t.traffic)
	if len(decisions) == 0 {
		return
	}
	t.decision = decisions[len(decisions)-1]
	if rows := t.decision.Rows; rows != nil && rows.Width() > 0 && rows.NotFinite(math.MaxFloat32).Count == 0 {
		t.answer = rows.Table(maxRows, maxColumns)
	}
}

// named lists the trials whose label starts with a prefix.
func (all trials) named(prefix string) trials {
	return slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return !strings.HasPrefix(t.label, prefix) })
}

// failure is why a request of the session got no answer, or nil.
func (t *trial) failure() *checks.Failure {
	for _, x := range t.traffic.Exchanges {
		if x.Failure != nil {
			return x.Failure
		}
	}
	for _, s := range t.traffic.Sockets {
		if s.Failure != nil {
			return s.Failure
		}
	}
	return nil
}

// reached reports whether the host got the decision, so that what came of it is the host's doing.
func (t *trial) reached() bool {
	failure := t.failure()
	return t.decision.Request != nil && !failure.Ours() && (failure == nil || failure.Kind != checks.Unreachable)
}

// status is that of the last HTTP response, or 0.
func (t *trial) status() int {
	for _, x := range slices.Backward(t.traffic.Exchanges) {
		if x.Response != nil {
			return x.Response.Status
		}
	}
	return 0
}

func (t *trial) closed() *checks.Close {
	for _, s := range t.traffic.Sockets {
		if s.Close != nil {
			return s.Close
		}
	}
	return nil
}

// outcome says, from its verb on, what came in place of a usable answer.
func (t *trial) outcome() string {
	switch raised := strings.TrimSpace(t.decision.Raised); {
	case t.decision.Rows != nil:
		return "got numbers that are not finite"
	case raised != "":
		return "got an error: " + picture.Plain(raised[strings.LastIndexByte(raised, '\n')+1:], 200)
	case t.closed() != nil:
		return fmt.Sprintf("was closed with %d", t.closed().Code)
	case t.failure() != nil:
		return "got no answer (" + t.failure().Message + ")"
	case t.status() >= 300:
		return fmt.Sprintf("got HTTP %d", t.status())
	}
	return "got no usable answer"
}
