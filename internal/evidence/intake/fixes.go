package intake

import (
	"hostcheck/checks"
)

// What to do about an input that cannot be read.
const (
	fixSaveBytes = `Save the reply's own bytes: curl -o FILE, or Path("answer.msgpack").write_bytes(r.content).`
	fixSaveFrame = `Save the frame's own bytes, as the client receives them: Path("reply.msgpack").write_bytes(ws.recv()).`
	fixNoOutput  = "Copy what the command printed as well, or save it with curl -o FILE."
	fixEmpty     = "Look at the status with curl -i: a redirect, such as for a trailing slash, has no body."
	fixErrorText = "Look in the host's log. curl -i shows the status."
	fixGzip      = "Capture it again, with curl --compressed -o FILE."
	fixZstd      = "Unpack it with zstd -d, or capture it with curl --compressed."
	fixUnpack    = "Unpack it, and give the files in it."
	fixPlainText = "Save the text as plain UTF-8."
)

// frameFixes replace the fixes that need curl, which cannot capture a WebSocket's frames.
var frameFixes = map[string]string{
	fixSaveBytes: fixSaveFrame,
	fixNoOutput:  "Copy what the command printed as well. " + fixSaveFrame,
	fixEmpty:     fixSaveFrame,
	fixErrorText: "Look in the server's log.",
	fixGzip:      fixSaveFrame,
	fixZstd:      fixUnpack,
}

func (w *Wrong) adviseOnFrames() {
	if fix, needsCurl := frameFixes[w.Fix]; needsCurl {
		w.Fix = fix
	}
}

// concernsFrames reports whether an input comes from a WebSocket. One that is too
// damaged for any protocol to know still shows the words of one.
func (r *reader) concernsFrames(c *contents, chosen *checks.Protocol) bool {
	if usesWebSocket(chosen) {
		return true
	}
	if len(c.claims) > 0 {
		return false
	}
	for _, p := range c.pieces {
		if p.body != nil && r.speaksOfFrames(p.body.Data) {
			return true
		}
	}
	return r.speaksOfFrames(c.Data)
}

func (r *reader) speaksOfFrames(text []byte) bool {
	for _, contract := range r.Contracts {
		if holds(text, contract.Words...) {
			return usesWebSocket(contract.Protocol)
		}
	}
	return mentionsWebSocket(text)
}
