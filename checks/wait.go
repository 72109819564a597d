package checks

import "slices"

// WaitOption lets a live run begin before its server is ready.
var WaitOption = &Option{
	Name: "wait", Label: "Wait for the host", Type: OptionDuration, In: InLive, CommandOnly: true,
	Arg: "TIME", Help: "how long to wait for a server that is not up yet, or is still loading",
}

// NotUpYet reports whether a run's first contact met no server, or one that
// says it is still loading. Such a run has taken nothing, so it can be repeated.
func (t *Transcript) NotUpYet() bool {
	unavailable := func(status int) bool { return slices.Contains([]int{502, 503, 504}, status) }
	// A container's port accepts a connection, and drops it, before the server inside listens.
	absent := func(f *Failure) bool { return f != nil && (f.Kind == Unreachable || f.Kind == Dropped) }
	if len(t.Sockets) > 0 {
		first := t.Sockets[0]
		return !first.Opened && (unavailable(first.Refused) || first.Refused == 0 && absent(first.Failure))
	}
	if len(t.Exchanges) == 0 {
		return false
	}
	first := t.Exchanges[0]
	if first.Response == nil {
		return absent(first.Failure)
	}
	ok, says := first.Body().Value().Get("ok").Bool()
	loading := first.Request.Method == "GET" && first.Response.Status == 200 && says && !ok
	return loading || unavailable(first.Response.Status)
}
