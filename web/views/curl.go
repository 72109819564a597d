package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/shell"
)

// maxInline is the longest body that a curl line holds itself.
const maxInline = 1000

// Curl is a POSIX shell command that repeats an exchange's request. It takes
// the token from the contract's variable, and a binary body from the file that
// the exchange offers. It is empty if the evidence does not show an HTTP request.
func Curl(t *checks.Transcript, x *checks.Exchange) string {
	request := x.Request
	if !isToken(request.Method) || !strings.HasPrefix(request.URL, "http://") && !strings.HasPrefix(request.URL, "https://") {
		return ""
	}
	first := "curl -sS -D -"
	if strings.ContainsAny(request.URL, "[]{}") {
		first += " --globoff"
	}
	if strings.Contains(request.URL, "/.") {
		first += " --path-as-is"
	}
	if request.Method != "GET" || request.Body != nil { //nolint:usestdlibvars // net/http would double the engine's size
		first += " -X " + shell.Quote(request.Method)
	}
	lines := []string{first + " " + shell.InQuotes(printableURL(request.URL))}
	switch x.Bearer {
	case checks.BearerNone:
	case checks.BearerWrong:
		lines = append(lines, "-H "+shell.InQuotes("Authorization: Bearer "+checks.WrongToken))
	default:
		lines = append(lines, `-H "Authorization: Bearer $`+cmp.Or(checks.ProtocolOf(t).TokenEnv, "TOKEN")+`"`)
	}
	for _, field := range request.Header {
		if isRepeated(field) {
			lines = append(lines, "-H "+shell.InQuotes(field.Name+": "+field.Value))
		}
	}
	if needsFile(request.Body) {
		lines = append(lines, "--data-binary @"+fileName(request.Body))
	} else if request.Body != nil {
		lines = append(lines, "--data-raw "+shell.InQuotes(string(request.Body.Data)))
	}
	// curl refuses to write binary data to a terminal.
	if reply := x.Body(); reply != nil && isBinary(reply) || request.Body != nil && isBinary(request.Body) {
		lines = append(lines, "--output reply.bin")
	}
	return strings.Join(lines, " \\\n  ")
}

func needsFile(body *checks.Body) bool {
	return body != nil && (len(body.Data) > maxInline || !isPrintable(string(body.Data)))
}

// isRepeated is false for a header that curl writes itself, that holds a
// secret, or that cannot be typed.
func isRepeated(field checks.HeaderField) bool {
	own := []string{"accept-encoding", "authorization", "connection", "content-length", "cookie", "host", "transfer-encoding"}
	return isToken(field.Name) && isPrintable(field.Value) && !slices.Contains(own, strings.ToLower(field.Name))
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// isToken reports whether text is a plain word. That rules out a header named @file, which curl would read.
func isToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// printableURL percent-encodes what a terminal would obey or curl refuse.
func printableURL(address string) string {
	var out []byte
	for _, b := range []byte(address) {
		if b <= ' ' || b > '~' {
			out = fmt.Appendf(out, "%%%02X", b)
		} else {
			out = append(out, b)
		}
	}
	return string(out)
}

// curlNote says what else it takes to repeat a request.
func curlNote(t *checks.Transcript, x *checks.Exchange) string {
	notes := []string{"For a POSIX shell."}
	if needsFile(x.Request.Body) {
		notes = append(notes, "Save "+fileName(x.Request.Body)+" first.")
	}
	if repeatNote := checks.ProtocolOf(t).RepeatNote; repeatNote != nil {
		notes = append(notes, repeatNote(t, x))
	}
	if strings.Contains(x.Request.URL, "//reference-host.invalid") {
		notes = append(notes, "The demo host has no address: start hostcheck reference-host, and use its URL.")
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " ")
}
