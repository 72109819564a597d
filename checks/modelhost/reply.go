package modelhost

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// callName is how a message names the call that an exchange made.
func callName(x *checks.Exchange) string {
	switch x.Role {
	case RoleHealth:
		return "GET /healthz"
	case RoleOpen:
		return "POST /v1/sessions"
	case roleClose:
		return "DELETE /v1/sessions/{id}"
	case RoleDecision:
		return cmp.Or(x.Label, "the decision")
	}
	return "the " + x.Label
}

// arrived reports whether an answer came that is no redirect. If none did, it
// makes the finding, or skips the check when that is not the host's doing.
func arrived(o *checks.Outcome, x *checks.Exchange, level contract.Level) bool {
	o.Used(x.Label)
	const fixRedirect = "Serve the call at this very URL, or check the URL that it leads to. The usual causes are a trailing slash and http to https."
	f := contract.Finding{Level: contract.Fail, Fix: fixRedirect, RunError: spec.ErrHost}
	switch {
	case x.Failure.Ours():
		o.Lost(callName(x), x.Failure)
		return false
	case x.Failure != nil && x.Failure.Kind == checks.Redirected:
		f.Message = callName(x) + " was redirected, to a target that the browser hides: a run follows no redirect"
	case x.Failure != nil:
		f.Level, f.RunError = level, spec.ErrUnreachable
		f.Message, f.Fix = callName(x)+" got no answer: "+x.Failure.Message, fixNoAnswer(x.Failure.Kind)
	case x.Response.Status/100 == 3:
		f.Message = fmt.Sprintf("%s was redirected (HTTP %d) to %s: a run follows no redirect", callName(x),
			x.Response.Status, wire.Quote(x.Response.Header.Get("Location")))
	default:
		return true
	}
	o.Add(x.Label, f)
	return false
}

func fixNoAnswer(kind checks.FailureKind) string {
	switch kind {
	case checks.TimedOut:
		return "Answer within the deadline, or raise --deadline-ms."
	case checks.Dropped:
		return "Look in the host's log for a crash, and answer a fault with a 5xx and an error body."
	}
	return "Start the host, and check the URL's scheme, address and port."
}

// succeeded reports whether a message came with a status up to maxStatus and
// is no refusal. If not, it makes the finding.
func succeeded(o *checks.Outcome, m message, maxStatus int) bool {
	x, body := m.exchange, m.object()
	if x != nil && !arrived(o, x, contract.Fail) {
		return false
	}
	// A declaration that says ok: false is health.shape's.
	if m.hasStatus(200, maxStatus) && (!spec.IsRefusal(body) || x != nil && x.Role == RoleHealth) {
		return true
	}
	f := contract.Finding{Level: contract.Fail, RunError: cmp.Or(spec.RefusalCode(body), spec.ErrHost)}
	f.Message, f.Fix = "this is a refusal (ok: false)"+said(m), "Remove the cause that the host names."
	if x != nil {
		f.Message = fmt.Sprintf("%s got HTTP %d%s", callName(x), x.Response.Status, said(m))
		if m.hasStatus(200, maxStatus) {
			f.Message = callName(x) + " was refused (ok: false)" + said(m)
		}
		adviseOnStatus(&f, x)
	}
	addOn(o, m, f)
	return false
}

// addOn keeps a finding on a reply as a whole, pointing at its error if it has one.
func addOn(o *checks.Outcome, m message, f contract.Finding) {
	for _, name := range []string{"error", "detail", "ok"} {
		if v := m.object().Get(name); v.Exists() {
			f.Path, f.Span, f.Found = name, v.Span(), v.String()
			break
		}
	}
	if m.body == nil {
		o.Add(m.label(), f)
		return
	}
	o.In(m.body, func(fs *contract.Findings) { fs.Add(f) })
}

// said quotes what an error reply says, as the tail of a sentence.
func said(m message) string {
	if text := spec.DescribeRefusal(m.object()); text != "" {
		return ", with " + text
	}
	if m.body == nil || m.object().Exists() || len(bytes.TrimSpace(m.body.Data)) == 0 || !utf8.Valid(m.body.Data) {
		return ""
	}
	if isHTML(m.body.Data) {
		return ", with an HTML error page"
	}
	return ", with the text " + wire.Quote(string(bytes.TrimSpace(m.body.Data)))
}

func isHTML(data []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) }

// adviseOnStatus gives the usual cause of a status on a valid call.
func adviseOnStatus(f *contract.Finding, x *checks.Exchange) {
	switch status := x.Response.Status; {
	case status == 401 || status == 403:
		f.RunError, f.Fix = spec.ErrUnauthorized, "Give the bearer token that the host expects."
		if x.Bearer == checks.BearerPlaceholder {
			f.Message += ": no token was given, so hostcheck sent a placeholder"
			f.Fix = "Give the host's token: in the Token field, or in SIMFORGE_MODEL_HOST_TOKEN for the command."
		}
	case status == 409 && x.Role == RoleOpen:
		f.Fix = "The host may have no room because an earlier run left its session open. Close that session, or restart the host."
	case status == 413:
		f.Fix = "Raise the limit on request bodies. It sits in front of the model: nginx and aiohttp both stop at 1 MiB by default."
		f.Code = "web.Application(client_max_size=64 * 2**20)  # nginx: client_max_body_size 64m;"
	case status == 504 || status == 524:
		f.Fix = "Raise the timeout of the proxy or tunnel. It sits in front of the model, and often cuts a request at 60 to 100 s."
	case f.RunError != spec.ErrHost: // the host gave its own code
		if x.Via == checks.ViaBrowser && x.Role == RoleDecision && strings.Contains(f.Message, "t_s") {
			f.Fix += " If it saw this t_s twice, the browser resent the request after a dropped connection."
		}
	case status == 404 || status == 405:
		f.Fix = "Add this route with this method, and check that the URL is the host's base, without /healthz or /v1."
	case status == 500 && x.Role == RoleDecision:
		f.Fix = "Look in the host's log. A 500 on a valid decision is often a numpy value in the plan or in timings, which msgpack cannot pack. " +
			"In FastAPI it may also be a handler that takes a pydantic model, and so reads the body as JSON: take the Request."
		f.Code = "msgpack.packb(answer, default=lambda value: value.tolist())"
	case status == 500 && x.Role == roleClose:
		f.Fix = "Look in the host's log. Flask and aiohttp answer 500 when the handler returns None, so return a body."
		f.Code = `return {"ok": True}  # aiohttp: web.json_response({"ok": True})`
	case status/100 == 4 && x.Role == RoleDecision:
		f.Fix = "Read the request body as msgpack, not as JSON, and accept every field of the contract."
		f.Code = "decision = msgpack.unpackb(await request.body())"
	case status/100 == 2 && x.Role == RoleHealth:
		f.Fix = "Answer with status 200 and the declaration."
	case status >= 500:
		f.Fix = "Look in the host's log, and in that of any proxy in front of it."
	}
}

// decode returns a message's object. If the body is no object, it makes the
// finding and returns an absent value. expected is the format of a sound body.
func decode(o *checks.Outcome, m message, expected wire.Format) wire.Value {
	if m.body == nil {
		o.Skip(checks.SkipNoEvidence, "the capture of %s lacks its body", callName(m.exchange))
		return wire.Value{}
	}
	if object := m.object(); object.Exists() {
		return object
	}
	f, err := undecodable(m.body, expected)
	if err != nil {
		o.Refuse(m.body.Source.Name, err)
		return wire.Value{}
	}
	f.Level, f.RunError = contract.Fail, spec.ErrProtocol
	o.In(m.body, func(fs *contract.Findings) { fs.Add(f) })
	return wire.Value{}
}

// undecodable says why a body is no object. The error is a limit of ours.
func undecodable(body *checks.Body, expected wire.Format) (contract.Finding, error) {
	data := body.Data
	start := wire.Span{Length: min(len(data), 4)}
	fixSend := "Answer with one " + expected.String() + " object."
	switch {
	case body.Defect != nil:
		return *body.Defect, nil
	case isHTML(data):
		return contract.Finding{Span: start, Message: "the body is an HTML page, not " + expected.String(),
			Fix: "Check that the URL reaches the host itself, and look in its log for an error."}, nil
	case bytes.HasPrefix(data, []byte{0x1f, 0x8b}):
		return contract.Finding{Span: start, Message: "the body is gzip data, not " + expected.String(),
			Fix: "Do not compress the body, or say so in Content-Encoding."}, nil
	case len(data) > 4 && int64(binary.LittleEndian.Uint32(data)) == int64(len(data)-4):
		return contract.Finding{Span: start, Message: "the body starts with its own length in 4 bytes, as the socket messages of SimForge's older wire do",
			Fix: "Send the message alone: HTTP carries the length."}, nil
	}
	format := body.Format()
	value, err := body.Parse(format)
	if err != nil && format != expected && !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		if expected == wire.Msgpack && len(data) > 1 && utf8.Valid(data) && data[0] >= ' ' {
			return contract.Finding{Span: start, Message: "the body is the text " + wire.Quote(string(data)) + ", not msgpack", Fix: fixSend}, nil
		}
		value, err = body.Parse(expected)
	}
	var broken *wire.SyntaxError
	if errors.As(err, &broken) {
		return contract.Finding{Span: broken.Span, Message: broken.Error(), Fix: broken.Fix}, nil
	}
	if inner := strings.TrimSpace(value.Text()); strings.HasPrefix(inner, "{") {
		fixSend = "Encode the object once: this is a string that holds it. Return the dict, not json.dumps of it."
	}
	return contract.Finding{Span: value.Span(), Found: value.String(), Message: "the body must be an object, not " + value.String(), Fix: fixSend}, err
}

// requireJSON fails a decodable body that is msgpack where the contract has JSON.
func requireJSON(o *checks.Outcome, m message, object wire.Value) bool {
	return object.Format() == wire.JSON || m.body.Printed || o.In(m.body, func(fs *contract.Findings) {
		fs.Fail(object, "is msgpack, not JSON: only the invoke call uses msgpack").WithFix("Answer this call with JSON.")
	})
}
