package intake

import (
	"slices"
	"strings"

	"hostcheck/contract/wire"
)

// slot is the place of a piece in its input.
type slot struct {
	in *contents
	*piece
}

// joinHeaderFiles puts each head that curl -D saved apart back on its body: the only one that has
// its Content-Length, or, if that is stale or absent, the only body there is.
func (r *reader) joinHeaderFiles(all []*contents) {
	var heads, bodies []slot
	for _, c := range all {
		for i := range c.pieces {
			switch p := &c.pieces[i]; {
			case p.recording != nil || p.wrong != nil || p.python != nil:
			case p.body == nil && p.call.Response.Status/100 != 3:
				heads = append(heads, slot{c, p})
			case p.body != nil && (p.call == nil || p.call.Response == nil):
				bodies = append(bodies, slot{c, p})
			}
		}
	}
	bySize := map[int][]slot{}
	for _, body := range bodies {
		bySize[len(body.body.Data)] = append(bySize[len(body.body.Data)], body)
	}
	messages := slices.DeleteFunc(bodies, func(s slot) bool { return !s.startsAsMessage() })
	for _, head := range heads {
		length := contentLength(head.call.Response)
		if sized := bySize[length]; len(sized) == 1 {
			delete(bySize, length)
			join(head, sized[0])
		} else if len(heads) == 1 && len(messages) == 1 && r.mayDescribe(head, messages[0]) {
			join(head, messages[0])
		}
	}
	for _, c := range all {
		c.pieces = slices.DeleteFunc(c.pieces, func(p piece) bool { return p.body == nil && p.call == nil && p.recording == nil })
	}
}

// mayDescribe reports whether a head fits a body so well that joining them by mistake would blame nobody.
func (r *reader) mayDescribe(head, body slot) bool {
	format := "json"
	if body.body.Format() == wire.Msgpack {
		format = "msgpack"
	}
	response := head.call.Response
	return response.Status == 200 && strings.HasSuffix(response.Header.MediaType(), format) && r.nameOtherJSON(body.body) == nil
}

func join(head, body slot) {
	call := head.call
	if body.call != nil {
		call.Request = body.call.Request
	}
	body.call, head.call = call, nil
	body.body = part(body.body, 0, len(body.body.Data)) // so that a stale Content-Length is not the host's
	if head.in != body.in {
		head.in.source.ReadAs = "the status and headers of " + body.in.Name
	}
}
