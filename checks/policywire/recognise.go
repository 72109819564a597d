package policywire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
)

func (w *Wire) recognise(body *checks.Body) string {
	if w.Transport == ServerFirst && isTraceback(body) {
		return RoleReply
	}
	return w.Recognise(body)
}

// adopt takes the records that show a message of this wire. If the recording names the wire, a socket need not.
func (w *Wire) adopt(t *checks.Transcript) bool {
	if w.Transport == Post {
		return w.adoptExchanges(t)
	}
	found := false
	shows := func(f *checks.Frame) bool { return w.Recognise(f.Body) != "" }
	for i, s := range t.Sockets {
		if s.Role != "" || t.Contract != w.Protocol.Name && !slices.ContainsFunc(s.Frames, shows) {
			continue
		}
		found, s.Role, s.Label = true, roleSocket, cmp.Or(s.Label, fmt.Sprint("connection ", i+1))
		for _, f := range s.Frames {
			f.Role = RoleReply
			if f.Sent {
				f.Role = RoleRequest
			}
		}
	}
	return found
}

func (w *Wire) adoptExchanges(t *checks.Transcript) bool {
	count := 0
	for _, x := range t.Exchanges {
		path, _, _ := strings.Cut(x.Request.URL, "?")
		if x.Role == "" && x.Request.Method == "POST" && strings.HasSuffix(path, w.Protocol.Routes[0]) {
			count++
			x.Role, x.Label = string(Infer), fmt.Sprint("infer ", count)
		}
	}
	return count > 0
}
