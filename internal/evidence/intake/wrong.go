package intake

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// Wrong names something that is not the message it was given as.
type Wrong struct {
	// What follows "this is", and Fix says what to do instead.
	What, Fix string
	// Quote is the input's own words, which an error shows. A finding points at them instead.
	Quote string
	At    wire.Span
	// Other marks a sound thing of another kind, where the rest are messages that were damaged on the way here.
	Other bool
	// mistyped marks a message with a mistake in its syntax, which is a finding even when no role was given.
	mistyped bool
	// vague marks a name that says little, so that any other output of the paste is the better one to speak of.
	vague bool
}

func (w *Wrong) err(name string) error {
	quote := ""
	if w.Quote != "" && len(w.Quote) <= 300 { // a quote that is cut could show half a token, which nothing would mask
		quote = " (" + wire.Quote(w.Quote) + ")"
	}
	return fmt.Errorf("%s is %s%s. %s", name, w.What, quote, w.Fix)
}

func (w *Wrong) defect(body *checks.Body) *contract.Finding {
	if w.At == (wire.Span{}) {
		w.At = within(wire.Span{Offset: skipSpace(body.Data, 0), Length: 1}, len(body.Data))
	}
	return &contract.Finding{Level: contract.Fail, Span: within(w.At, len(body.Data)), Message: "this is " + w.What, Fix: w.Fix}
}

// signatures name files by their first bytes.
var signatures = []struct{ start, what, fix string }{
	{"\x93NUMPY", "a numpy .npy file from np.save, not a message", fixSaveBytes},
	{"\x89PNG", "a PNG image, not a message", "Give the text itself, not a picture of it."},
	{"\xff\xd8\xff", "a JPEG image, not a message", fixSaveBytes},
	{"\x89HDF", "an HDF5 file, not a message", fixSaveBytes},
	{"%PDF-", "a PDF document, not a message", fixPlainText},
	{`{\rtf`, "an RTF document, not plain text", fixPlainText},
	{"PK\x03\x04", "a zip archive, such as a Word document or what torch.save or np.savez writes, not a message", fixSaveBytes},
	{"\x28\xb5\x2f\xfd", "zstd-compressed data", fixZstd},
	{"\xfd7zXZ", "xz-compressed data", fixUnpack},
	{"BZh9", "bzip2-compressed data", fixUnpack},
	{"\xff\xfe\x00\x00", "UTF-32 text", fixPlainText},
	{"\x00\x00\xfe\xff", "UTF-32 text", fixPlainText},
	{"{\x00", "UTF-16 text with no byte order mark", fixPlainText},
	{"\x00{\x00", "UTF-16 text with no byte order mark", fixPlainText},
}

// nameFile names bytes that no protocol could mean, whatever they hold.
func nameFile(body *checks.Body) *Wrong {
	data := body.Data
	if body.Value().Kind() == wire.Map {
		return nil
	}
	for _, s := range signatures {
		if starts(data, s.start) {
			return &Wrong{What: s.what, Fix: s.fix, Other: true}
		}
	}
	switch text := trimmed(data); {
	case len(data) > 2 && data[0] == 0x80 && 2 <= data[1] && data[1] <= 5 || starts(data, "(dp0\n", "}q\x00"):
		return &Wrong{What: "a Python pickle, which hostcheck never loads", Fix: fixSaveBytes, Other: true}
	case len(data) > 262 && string(data[257:262]) == "ustar":
		return &Wrong{What: "a tar archive, not a message", Fix: fixUnpack, Other: true}
	case starts(text, `{   "   `, `{  \n   `):
		return &Wrong{
			What: "od -c output without its offsets, which may have lost spaces",
			Fix:  "Run od without -An, or give the file itself.",
		}
	case starts(text, "Warning: Binary output"):
		return &Wrong{
			What: "curl's warning that it does not print binary output in a terminal, with no body",
			Fix:  "Run it again with --output FILE, and give that file.",
		}
	case starts(text, "+---") && holds(first(text, 200), "binary data not shown"):
		return &Wrong{
			What: "HTTPie's note that it does not show binary data in a terminal, with no body",
			Fix:  "Run it again with --output FILE, and give that file.",
		}
	case isMojibake(data):
		return &Wrong{
			What: "msgpack that was damaged by being decoded as text, which r.text, a paste from a terminal and PowerShell's > all do",
			Fix:  fixSaveBytes,
		}
	case IsMsgpackMap(data) && holds(data, "\r\n") && checks.NewBody("", bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))).Value().Exists():
		return &Wrong{What: "msgpack that was damaged by being written as text, which changed its line ends", Fix: fixSaveBytes}
	}
	return nil
}

// isMojibake reports whether text was once a msgpack map: odd characters, and then a key or control characters.
func isMojibake(data []byte) bool {
	start := first(data, 200)
	if len(data) < 4 || data[0] < utf8.RuneSelf && !starts(data, "??") || !utf8.Valid(data) {
		return false
	}
	lead := bytes.IndexFunc(start, func(r rune) bool { return r < utf8.RuneSelf && r != '?' })
	return holds(start, "\x00", "\ufffd") || lead > 0 && starts(start[lead:], "ok", "trajectories", "dt_s", "reasoning", "actions", "status")
}

// nameText names what no protocol recognised and is no attempt at JSON or msgpack. It is nil for such an attempt.
func nameText(body *checks.Body) *Wrong {
	text := trimmed(body.Data)
	line, _ := lineAt(text, 0)
	w := &Wrong{Other: true}
	switch {
	case len(text) == 0:
		w.What, w.Fix, w.vague = "empty", fixEmpty, true
	case IsMsgpackMap(body.Data) || starts(text, "{"):
		return nil
	case starts(text, "<Response [", "<ClientResponse", "<http.client."):
		w.What, w.Fix = "a response object as Python prints it, with no body", "Print r.content instead."
	case starts(text, "<"):
		w.What = "an HTML page, not a message"
		w.Fix = "Check that the URL reaches the host itself. If it is an error page, look in the host's log."
		w.Quote = title(text)
	case starts(text, "Traceback (most recent call last)"):
		w.What, w.Fix = "a Python traceback, not a message", "Mend the error on its last line, and capture the reply again."
	case errorText().Match(first(line, 40)):
		w.What, w.Fix, w.Quote = "a server's error text, not a message", fixErrorText, string(line)
	case starts(text, "curl: (", "http: error", "wget: "):
		w.What = "the client's own error, so no reply came"
		w.Fix = "Start the host, check the URL, and capture the reply again."
		w.Quote = string(line)
	case starts(text, "StatusCode ") || starts(text, "ok ") && holds(first(text, 2000), "@{"):
		w.What, w.Fix = "PowerShell's summary of a reply, which shortens it", "Save the reply with Invoke-WebRequest -OutFile FILE."
	case starts(text, "[", `"`) || body.Value().Exists() || holds(text, `":`, `{"`) && utf8.Valid(text):
		return nil
	case !utf8.Valid(text):
		w.What, w.Fix = "binary data that is no msgpack map, nor any other document that hostcheck knows", fixSaveBytes
	default:
		// It is not quoted, since it may be a token that was pasted by mistake.
		w.What, w.Fix = "text that is no document that hostcheck knows", "Give a reply of the host, as JSON or msgpack, or a HAR."
		w.vague = true
	}
	return w
}

var errorText = pattern(`^(?:[45]\d\d:? +[A-Za-z]|Internal Server Error|` +
	`Bad (?:Gateway|Request)|Not Found|Unauthorized|Forbidden|Method Not Allowed|Service Unavailable)`)

func title(page []byte) string {
	_, rest, _ := bytes.Cut(first(page, 4096), []byte("<title>"))
	text, _, closed := bytes.Cut(rest, []byte("</title>"))
	if !closed {
		return ""
	}
	return string(text)
}

// placeSyntaxError words a mistake in JSON by its line in the paste, where the parser counts from the JSON's own start.
// It reports whether there was one.
func placeSyntaxError(body *checks.Body) bool {
	if body.Locate == nil || body.Defect != nil || !starts(trimmed(body.Data), "{") {
		return false
	}
	var broken *wire.SyntaxError
	if _, err := body.Parse(wire.JSON); !errors.As(err, &broken) {
		return false
	}
	f, moved := contract.Finding{Level: contract.Fail, Span: broken.Span, Fix: broken.Fix}, *broken
	if placed := body.Place(f); placed.Line > 0 {
		moved.Line, moved.Column = placed.Line, placed.Column
	}
	f.Message = moved.Error()
	body.Defect = &f
	return true
}
