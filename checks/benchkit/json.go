package benchkit

import (
	"bytes"
	"errors"
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// unparsed says why a body is not JSON. The error is a limit of ours.
func unparsed(body *checks.Body) (contract.Finding, error) {
	f := contract.Finding{Level: contract.Fail, Span: wire.Span{Length: min(1, len(body.Data))}, Fix: "Write one JSON object."}
	_, err := body.Parse(wire.JSON)
	var broken *wire.SyntaxError
	switch {
	case body.Defect != nil:
		f = *body.Defect
		f.Level = contract.Fail
	case bytes.HasPrefix(bytes.TrimSpace(body.Data), []byte("<")):
		f.Message = "this is an HTML page, not JSON"
	case errors.As(err, &broken):
		f.Span, f.Message, f.Fix = broken.Span, broken.Error(), broken.Fix
	default:
		return f, err
	}
	return f, nil
}

// strictJSON applies the JSON rules to a message.
func strictJSON(o *checks.Outcome, body *checks.Body) {
	var fs contract.Findings
	defer o.Take(body, &fs)
	// A pasted message may have been indented, so its size on the wire is not known.
	if len(body.Data) > spec.MaxMessage && !body.Printed && !bytes.Contains(body.Data[:200], []byte("\n ")) {
		fs.Add(contract.Finding{Level: contract.Fail, Span: wire.Span{Length: 1},
			Message: fmt.Sprintf("the message has %d bytes, and the protocol allows 16 MiB (%d)", len(body.Data), spec.MaxMessage),
			Fix:     "Send smaller images: a message holds just under 4,194,304 pixels across all cameras."})
	}
	if v := parse(body); v.Exists() {
		spec.ReviewJSON(&fs, v)
		return
	}
	f, err := unparsed(body)
	var limit *wire.LimitError
	switch {
	case err == nil:
		fs.Add(f)
	case errors.As(err, &limit) && limit.TooDeep:
		f.Offset, f.Message, f.Fix = min(limit.Offset, len(body.Data)-1),
			"a value is nested more than 64 levels deep, which the protocol forbids", "Flatten it."
		fs.Add(f)
	case !fs.Failed():
		o.Refuse(body.Source.Name, err)
	}
}

func jsonStrict(e *evidence, o *checks.Outcome) {
	o.Once()
	count := 0
	for _, c := range e.calls {
		body, party := c.got, checks.Server
		if c.exchange == nil && body == nil {
			body, party = c.sent, checks.Client
		}
		if body != nil && c.isRPC() && c.status() == 200 {
			count++
			o.Used(c.label())
			o.Blame(party)
			strictJSON(o, body)
			if body.Printed {
				o.Skip(checks.SkipNoEvidence, "a printout does not show the JSON that was sent")
			}
		}
	}
	if count == 0 {
		o.Lack(wantReply)
	}
	o.Pass("%s in strict JSON", checks.Plural(count, "message"))
}
