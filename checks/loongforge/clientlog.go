package loongforge

import (
	"bytes"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/policy"
	"hostcheck/contract/wire"
)

// clientLog is the traceback with which a client died. It is no frame, though it may quote one.
type clientLog struct {
	body *checks.Body
	// own is the client's part. quoted is the server's text frame, which follows it, or is empty.
	own, quoted []byte
	// isOther marks the traceback of a program that shows no sign of being a client.
	isOther bool
}

// How openpi's client and LoongForge's raise a text frame.
const (
	quoteOpenPI     = "RuntimeError: Error in inference server:"
	quoteLoongForge = "RuntimeError: " + tracebackStart
	tracebackStart  = "Traceback (most recent call last):"
)

// clientSigns are files and errors that only a client's traceback has.
var clientSigns = []string{
	"websocket_client_policy.py", "openpi_client/action_chunk_broker.py", "eval/transport/client.py",
	"websockets/sync/client.py", "websockets/asyncio/client.py", "websockets/legacy/client.py",
	"server rejected WebSocket connection", "did not receive a valid HTTP response",
}

// readClientLog gives nil for anything else, such as a server's traceback.
func readClientLog(body *checks.Body) *clientLog {
	text := body.Data
	if body.Value().Exists() || body.Format() == wire.Msgpack || !bytes.Contains(text, []byte(tracebackStart)) {
		return nil
	}
	log := &clientLog{body: body, own: text}
	if at := bytes.Index(text, []byte(quoteOpenPI)); at >= 0 {
		log.own, log.quoted = text[:at], text[at+len(quoteOpenPI):]
	} else if at := bytes.Index(text, []byte(quoteLoongForge)); at >= 0 && log.mentions("eval/transport/client.py") {
		log.own, log.quoted = text[:at], text[at+len(quoteLoongForge)-len(tracebackStart):]
	}
	if isHandler(firstFile(text)) {
		return nil // a server that is the client of another
	}
	if log.quoted != nil || log.mentions(clientSigns...) {
		return log
	}
	if log.mentions("server.py", "/serve") {
		return nil
	}
	// A client of the user's own shows only the library's files.
	if log.mentions("websockets.exceptions.ConnectionClosed") {
		return log
	}
	if endedAProgram(text) {
		log.isOther = true
		return log
	}
	return nil
}

// endedAProgram reports whether the last traceback starts at the top of a script or a thread.
// One that a server sends starts in the handler that caught it.
func endedAProgram(text []byte) bool {
	last := text[bytes.LastIndex(text, []byte(tracebackStart)):]
	_, frames, _ := bytes.Cut(last, []byte(`File "`))
	first, _, _ := bytes.Cut(frames, []byte("\n"))
	_, function, _ := bytes.Cut(bytes.TrimSpace(first), []byte(", in "))
	return slices.Contains([]string{"<module>", "_run_module_as_main", "_bootstrap", "_bootstrap_inner"}, string(function))
}

func isHandler(file string) bool {
	return strings.HasSuffix(file, "policy_server.py") || strings.HasSuffix(file, "rpc_server.py") ||
		strings.Contains(file, "websockets/") && strings.HasSuffix(file, "/server.py")
}

// mentions reports whether the client's part has any of the texts, with either kind of slash.
func (l *clientLog) mentions(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return bytes.Contains(l.own, []byte(text)) || bytes.Contains(l.own, []byte(strings.ReplaceAll(text, "/", `\`)))
	})
}

// dialect is that of the client, or "" if its files do not tell.
func (l *clientLog) dialect() spec.Dialect {
	switch {
	case l.mentions("eval/transport/client.py"):
		return spec.LoongForge
	case l.mentions("openpi_client", "websocket_client_policy.py") || bytes.Contains(l.body.Data, []byte(quoteOpenPI)):
		return spec.OpenPI
	}
	return ""
}

func (l *clientLog) title() string {
	switch l.dialect() {
	case spec.LoongForge:
		return "a LoongForge client's log"
	case spec.OpenPI:
		return "an openpi client's log"
	}
	if l.isOther {
		return "a program's own traceback, and no server's reply"
	}
	return "a WebSocket client's log"
}

// exceptions lists the lines that end the tracebacks of a part that starts at an offset, the last one first.
// Each is the first line after its heading that is not indented.
func exceptions(part []byte, offset int) []wire.Span {
	var found []wire.Span
	inside := false
	for line := range bytes.Lines(part) {
		trimmed := bytes.TrimRight(line, " \t\r\n")
		switch {
		case bytes.HasSuffix(trimmed, []byte(tracebackStart)):
			inside = true
		case inside && len(trimmed) > 0 && trimmed[0] != ' ' && trimmed[0] != '\t':
			found, inside = append(found, wire.Span{Offset: offset, Length: len(trimmed)}), false
		}
		offset += len(line)
	}
	slices.Reverse(found)
	return found
}

func (l *clientLog) line(span wire.Span) string {
	return string(l.body.Data[span.Offset:min(span.End(), span.Offset+1024)])
}

// cause is why a client died. check is the id, without its prefix, that answers
// for it. With none, neither side is shown to be at fault, and the cause is the report's error.
type cause struct {
	party                     checks.Party
	check, message, fix, code string
}

// diagnose finds the cause, and the line that shows it.
func (l *clientLog) diagnose(dialect spec.Dialect) (cause, wire.Span) {
	if l.quoted != nil {
		return l.diagnoseQuoted(dialect)
	}
	spans := exceptions(l.own, 0)
	for _, span := range spans {
		if found, known := causeOf(l.line(span)); known && !l.isOther {
			return found, span
		}
	}
	span := append(spans, spec.LastLine(l.own))[0]
	return cause{message: "it ends in " + wire.Quote(l.line(span)) + ", which hostcheck cannot put down to either side",
		fix: "Check the server itself with --url, or give the frames of that request and its reply."}, span
}

func (l *clientLog) diagnoseQuoted(dialect spec.Dialect) (cause, wire.Span) {
	span := append(exceptions(l.quoted, len(l.body.Data)-len(l.quoted)), spec.LastLine(l.body.Data))[0]
	line := l.line(span)
	key, input := spec.MissingKey([]byte(tracebackStart+"\n"+line), wire.Value{})
	known, isKnown := policy.CauseOf(line)
	switch {
	case isKnown:
		found := cause{party: checks.Party(known.Party), check: "frame.binary", fix: known.Fix, code: known.Code,
			message: "it quotes the server's error, " + wire.Quote(line) + ": " + known.Message}
		switch {
		case known.Party == "":
			found.check = ""
		case known.Party == policy.Client && dialect == spec.OpenPI:
			found.check = "request.observation"
		}
		return found, span
	case dialect == spec.OpenPI && key == "endpoint":
		return cause{message: `the server wants the key "endpoint", so it is a RoboArena server, which openpi's client cannot use`,
			fix: "Use RoboArena's client."}, span
	case dialect == spec.OpenPI && input && policy.LookupOf(string(l.quoted), key).Of != policy.Server:
		return cause{party: checks.Client, check: "request.observation",
			message: "its request lacks " + wire.Quote(key) + ", for which the policy raised KeyError",
			fix:     "Send the keys that the policy's input transform reads, or serve the policy that this client was written for."}, span
	case dialect == spec.OpenPI && key != "":
		return cause{party: checks.Server, check: "frame.binary",
			message: "it quotes the server's KeyError: either its request lacks " + wire.Quote(key) + ", or the policy looked for that elsewhere",
			fix:     "Read the server's traceback, which is the inner one. If it ends in an input transform, send that key."}, span
	}
	return cause{party: checks.Server, check: "frame.binary",
		message: "it quotes the server's error, " + wire.Quote(line) + ", which came as text in place of a reply",
		fix:     "Read the server's traceback, which is the inner one. " + fixEither}, span
}

// withLogs makes each check also report the deaths of clients that it answers for.
func withLogs(list []check) []check {
	for i, c := range list {
		_, name, _ := strings.Cut(c.ID, ".")
		list[i].Run = func(e *evidence, o *checks.Outcome) {
			c.Run(e, o)
			for _, log := range e.logs {
				if found, span := log.diagnose(e.dialect); found.check == name {
					o.Blame(found.party)
					o.In(log.body, func(fs *contract.Findings) { fs.Add(log.finding(found, span)) })
				}
			}
		}
	}
	return list
}

func (l *clientLog) finding(found cause, span wire.Span) contract.Finding {
	return contract.Finding{
		Level: contract.Fail, Span: span, Found: wire.Quote(l.line(span)),
		Message: "this is " + l.title() + ": " + found.message, Fix: found.fix, Code: found.code,
	}
}

// unjudgedLog is the error for a log that shows no fault of either side, or "".
func (e *evidence) unjudgedLog() string {
	for _, log := range e.logs {
		if found, _ := log.diagnose(e.dialect); found.check == "" {
			return log.body.Source.Name + " is " + log.title() + ": " + found.message + ". " + strings.TrimSuffix(found.fix, ".")
		}
	}
	return ""
}
