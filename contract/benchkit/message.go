package benchkit

import (
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// ReviewQuirks finds what Python's json module reads and benchkit's readers refuse.
func ReviewQuirks(fs *contract.Findings, message wire.Value) {
	for _, key := range message.Quirks(wire.DuplicateKey) {
		fs.Fail(key, "occurs twice in its object: benchkit refuses a duplicate key").WithFix("Write the key once.")
	}
	for _, number := range message.Quirks(wire.NonFinite) {
		fs.Fail(number, "is %s, which is no finite JSON number", number).
			WithFix("Write a finite number, or null for a score that is unavailable.").WithCode("json.dumps(value, allow_nan=False)")
	}
}

// ReviewJSON applies the wire's JSON rules to a message that parses.
func ReviewJSON(fs *contract.Findings, message wire.Value) {
	if message.Kind() != wire.Map {
		fs.Fail(message, "must be one JSON object, not %s", message).WithFix("Send the envelope as an object, encoded once.")
	}
	ReviewQuirks(fs, message)
	for _, text := range message.Quirks(wire.LoneSurrogate) {
		fs.Fail(text, "escapes half of a surrogate pair, which UTF-8 cannot hold").
			WithFix("Remove the lone surrogate. It often comes from a file name that was decoded with surrogateescape.")
	}
}

// ReviewEnvelope judges a request's keys, protocol, request_id and op.
func ReviewEnvelope(fs *contract.Findings, request wire.Value) { Schema.Check(fs, "Request", request) }

// ReviewIdentity judges whether a request names a server when it should. It cannot know which.
func ReviewIdentity(fs *contract.Findings, request wire.Value) {
	op, named := request.Get("op").Str()
	switch id, describe := request.Get("server_id"), op == "describe"; {
	case !named: // the envelope has the finding
	case describe && given(id):
		fs.Fail(id, "must be null for describe, not %s", id).WithFix("Send null.").WithEdit(id, "null")
	case !describe && id.Exists() && id.Kind() != wire.String:
		fs.Fail(id, "must be the id that describe gave, not %s", id).WithFix("Call describe first, and send its server_id.")
	}
}

// ReviewParams judges a request's operation, and the keys of its parameters.
func ReviewParams(fs *contract.Findings, request wire.Value) {
	op := request.Get("op")
	params, known := Params(op.Text())
	if !known {
		if op.Kind() == wire.String {
			fs.Fail(op, "is %s, which is no operation", op).WithFix("Send describe, open, reset, step, metrics, finish or read_artifact.")
		}
		return
	}
	table := make([]field, len(params))
	for i, name := range params {
		table[i] = field{name: name, want: want{"the operation takes it", wire.Value.Exists}}
		if name == "episode_id" {
			table[i].want = aString
		}
	}
	exactFields(fs, request.Get("params"), table)
}

// Refused reports whether a reply is a failure, even if it is a malformed one.
func Refused(reply wire.Value) bool {
	if ok, isBool := reply.Get("ok").Bool(); isBool {
		return !ok
	}
	return given(reply.Get("error"))
}

// ReviewReply judges the envelope of a reply.
func ReviewReply(fs *contract.Findings, reply wire.Value) {
	if Refused(reply) {
		Schema.Check(fs, "Failure", reply)
		return
	}
	Schema.Check(fs, "Success", reply)
}

// IsReceipt reports whether an error means to be the receipt of a refused action.
func IsReceipt(failure wire.Value) bool {
	return failure.Get("rejection").Exists() || failure.Get("executed").Exists() || failure.Get("next_sequence").Exists()
}

// ReviewReceipt judges a receipt. sequence is the one that was sent, if that is known.
func ReviewReceipt(fs *contract.Findings, receipt, sequence wire.Value) {
	Schema.Check(fs, "Receipt", receipt)
	next := receipt.Get("next_sequence")
	if aLimit.holds(next) && sequence.Exists() && wire.Diff(next, sequence) != nil {
		fs.Fail(next, "must be %s, the sequence that was sent, not %s: a refused action uses up no sequence", sequence, next).
			WithFix("Validate the action before you advance the sequence.")
	}
}
