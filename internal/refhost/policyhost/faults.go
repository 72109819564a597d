package policyhost

import (
	"hostcheck/checks"
	"hostcheck/checks/policywire"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// Fault is a named mistake, and the change to a copy of the sound server that makes it.
type Fault struct {
	refhost.Fault
	Change func(*Server)

	down, silent, nan, sharesInput bool
	// send replaces the reply to an inference, whose number is counted from 1.
	send func(h *host, request wire.Value, number int, reply Output) []Output
}

func (s Server) commonFaults() []Fault {
	fails := func(name, check, summary string) refhost.Fault {
		return refhost.Fails(name, s.Wire.Protocol.Name+check, summary)
	}
	faults := []Fault{
		{Fault: fails("down", policywire.CheckConnect, "takes no connection"), down: true},
		{Fault: fails("hangs-up", policywire.CheckOneReply, "closes the connection in place of a reply"), send: hangUp},
		{Fault: fails("raises", policywire.CheckErrors, "raises at every second inference"), send: raiseLater},
		{Fault: fails("cut-short", policywire.CheckDecodes, "sends half of each reply"), send: cutShort},
		{Fault: fails("nan", policywire.CheckFinite, "sends a NaN among its actions"), nan: true},
		{
			Fault:  fails("extra-axes", policywire.CheckActions, "leaves two axes too many on its actions"),
			Change: func(s *Server) { s.Shape = append([]int64{2, 2}, s.Shape...) },
		},
		{Fault: refhost.SharesInput, sharesInput: true},
	}
	if s.Wire.Declares() {
		faults = append(faults, Fault{Fault: fails("silent", policywire.CheckDeclaration, "declares nothing").Tuned(refhost.Impatient), silent: true})
	}
	if s.Wire.Transport == policywire.ServerFirst {
		faults = append(faults, Fault{Fault: fails("answers-twice", policywire.CheckOneReply, "sends each reply twice"), send: twice})
	}
	return faults
}

func hangUp(*host, wire.Value, int, Output) []Output {
	return []Output{{Close: &checks.Close{Code: 1001}}}
}

func raiseLater(h *host, request wire.Value, number int, reply Output) []Output {
	if number%2 == 1 {
		return []Output{reply}
	}
	return h.raise(request, "RuntimeError: the sampler diverged")
}

func cutShort(h *host, _ wire.Value, _ int, reply Output) []Output {
	data := h.encode(reply)
	return []Output{{data: data[:len(data)/2]}}
}

func twice(_ *host, _ wire.Value, _ int, reply Output) []Output { return []Output{reply, reply} }
