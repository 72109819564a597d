package intake

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// promptMarks are the characters with which prompts end. The last is Powerline's arrow.
const promptMarks = "$#%>❯›»〉→➜➤▶λ✗\ue0b0"

const programs = `(?:curl|curl\.exe|wget|https?|xh|export|cat|xxd|hexdump|od|base64|jq|python3?|Invoke-\w+|irm|iwr)`

// promptShapes are the prompts that are plainly one, whatever command follows.
var promptShapes = []string{
	`PS [^>]*>|[A-Z]:\\[^>]*>`, // PowerShell and cmd
	`-?(?:ba|z|k)?sh-[\d.]+[$#%](?: |$)`,
	`(?:>>>|In \[\d+\]:|\(Pdb\))(?: |$)`, // Python
	`(?:[$%❯›λ]|[└╰]─+[$#❯>]?|➜ +\S+(?: git:\S+(?: ✗)?)?)(?: |$)`,
	`(?:\[[^\[\]{}",]+\] ?)+[$#%>](?: |$)`,                                                      // [node7 srv]#
	`(?:\[[\d: ]+\] )?(?:\[?[\w.-]+@[\w.-]+|[\w.-]+:[~/\w]|~|/[\w ])[^$#%>{}"']*[$#%>❯](?: |$)`, // ana@box:~/srv$
}

// promptText matches a prompt, with the virtual environment before it.
var promptText = pattern(`^(?:\([\w.@ -]+\) *)*(?:` + strings.Join(promptShapes, "|") + `)`)

// commandText matches a command that we know, after any prompt or none.
var commandText = pattern(`^((?:[^{}"'<]*[` + promptMarks + `] *)?)(?:[A-Z_]+=\S+ +)*` + programs + ` +\S`)

// promptSize is the length of the prompt that starts a command's line, or -1 for any other line.
func promptSize(line []byte) int {
	line = first(line, 300)
	if startsAsData(line) {
		return -1
	}
	// Most lines are ruled out here, at less cost than a pattern's.
	if !bytes.ContainsAny(line, promptMarks+"╰") && !startsWithVariable(line) &&
		!starts(line, "In [", "(", "curl", "wget", "http", "xh", "cat", "xxd", "hexdump", "od", "base64", "jq", "python", "I", "i") {
		return -1
	}
	if m := promptText().Find(line); m != nil {
		return len(m)
	}
	if m := commandText().FindSubmatch(line); m != nil {
		return len(m[1])
	}
	return -1
}

// startsWithVariable reports whether a line starts as TOKEN=… does.
func startsWithVariable(line []byte) bool {
	return starts(bytes.TrimLeft(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"), "=")
}

var clock = pattern(`^\d\d?:\d\d`)

// startsAsData reports whether a line starts as one of JSON, of a dump or of curl's remarks does.
func startsAsData(line []byte) bool {
	if len(line) == 0 || starts(line, "[[", "* ", "//", "/*") {
		return true
	}
	if '0' <= line[0] && line[0] <= '9' {
		return !holds(first(line, 3), ":") || !clock().Match(line)
	}
	return strings.IndexByte(`{}]"',`, line[0]) >= 0 || line[0] == '-' && !starts(line, "-bash", "-sh")
}

// closingPrompt finds a prompt of any shape that waits at the end of a paste: a short
// last line, or what follows a message on it, that ends in a prompt's mark.
func closingPrompt(text []byte) []byte {
	const maxPrompt = 200
	text = bytes.TrimRight(text, " \t\r\n")
	end := text[max(len(text)-maxPrompt, 0):]
	cut := bytes.LastIndexAny(end, "\n}")
	prompt := trimmed(end[cut+1:])
	mark, _ := utf8.DecodeLastRune(prompt)
	if cut < 0 || !strings.ContainsRune(promptMarks, mark) || startsAsData(prompt) || bytes.ContainsAny(prompt, `{"<`) || !utf8.Valid(prompt) {
		return nil
	}
	return prompt
}

// promptSize also knows the prompts that this paste has shown, whatever their shape.
func (t *terminal) promptSize(line []byte) int {
	if bytes.HasSuffix(bytes.TrimRight(line, " "), t.prompt) && !bytes.HasPrefix(line, t.prompt) {
		return -1 // an output with no line end, and then the prompt
	}
	if size := promptSize(line); size >= 0 {
		return size
	}
	for _, prompt := range [][]byte{t.prompt, t.closing} {
		rest, found := bytes.CutPrefix(line, prompt)
		if found && len(prompt) > 0 && (len(rest) == 0 || isSpace(rest[0])) {
			return len(prompt)
		}
	}
	return -1
}

// promptFollows reports whether a prompt comes straight after an offset, be it one of two lines.
func (t *terminal) promptFollows(at int) bool {
	if t.endsAt(at) {
		return true
	}
	next := skipSpace(t.text, at)
	_, second := lineAt(t.text, next)
	return holds(t.text[at:next], "\n") && starts(t.text[second:], "❯", "└─", "╰─")
}
