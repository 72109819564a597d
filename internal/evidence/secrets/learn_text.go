package secrets

import (
	"bytes"
	"regexp"
	"strings"
)

// These match what follows a word. Each is anchored, and the scan goes on after
// its match, so no text is read twice.
const (
	assigned = `^[\\"'\]]*[ \t]*[:=][ \t]*(?:[bf]?\\?["'])?`
	unquoted = `(?:[^\s"'\\,;\x60]|\\/)+`
)

var (
	afterHeaderName = pattern(assigned + `((?i:(?:bearer|basic|token|api-key)\s+)?` + unquoted + `)`)
	afterCookie     = pattern(assigned + `([^"'\r\n]+)`)
	afterBearer     = pattern(`^\s+(?:-a +|--auth[ =])?["']?([\w.~+/${}-]+=*)`)
	afterUserFlag   = pattern(`^[ =]+["']?([^\s"']+)`)
	afterVariable   = pattern(`^[ \t]*=[ \t]*["']?(` + unquoted + `)`)
	colours         = pattern(`\x1b\[[\d;]*m`)
)

// texts learns the credential headers and the URLs that texts show, as HTTP, a command or a dict writes them.
func (l *learner) texts(texts [][]byte) {
	var plain [][]byte
	seen := map[*byte]int{}
	for _, text := range texts {
		if len(text) > 0 && seen[&text[0]] < len(text) {
			seen[&text[0]] = len(text)
			plain = append(plain, plainText(text))
		}
	}
	for _, text := range plain {
		eachWord(text, l.afterWord)
		for _, span := range urlsIn(text) {
			l.url(string(text[span.Offset:span.End()]))
		}
	}
	if len(l.variables) == 0 {
		return
	}
	for _, text := range plain {
		eachWord(text, func(word, rest []byte) int {
			if !l.variables[string(word)] {
				return 0
			}
			return take(afterVariable(), rest, l.add)
		})
	}
}

// plainText drops colour codes, and the zeros of UTF-16.
func plainText(text []byte) []byte {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	if bytes.IndexByte(text, '\x1b') >= 0 {
		text = colours().ReplaceAll(text, nil)
	}
	return text
}

// eachWord visits the words of a text. visit returns how much of the rest it has read.
func eachWord(text []byte, visit func(word, rest []byte) int) {
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && (isWordByte(text[end]) || text[end] == '-') {
			end++
		}
		if end == at {
			at++
		} else {
			at = end + visit(text[at:end], text[end:])
		}
	}
}

// take passes on the group of a match at the start of text, and returns the size of the match.
func take(expression *regexp.Regexp, text []byte, use func(string)) int {
	match := expression.FindSubmatch(text)
	if match == nil {
		return 0
	}
	use(string(match[1]))
	return len(match[0])
}

func (l *learner) afterWord(word, rest []byte) int {
	switch name := strings.ToLower(string(word)); {
	case name == "cookie":
		return take(afterCookie(), rest, l.cookies)
	case name == "set-cookie":
		return take(afterCookie(), rest, func(value string) { l.cookies(value[:indexAny(value, ";")]) })
	case name == "bearer" || name == "--oauth2-bearer":
		return take(afterBearer(), rest, l.bareBearer)
	case name == "-u" || name == "--user" || name == "-a" || name == "--auth":
		return take(afterUserFlag(), rest, func(user string) {
			if strings.Contains(user, ":") && !strings.Contains(user, "://") {
				l.user(user)
			}
		})
	case isCredentialHeader(name):
		return take(afterHeaderName(), rest, l.credential)
	}
	return 0
}

var englishWord = pattern(`^[A-Za-z]{1,15}[.=]?$`)

// bareBearer learns what follows "Bearer" away from its header's name, unless a sentence goes on there.
func (l *learner) bareBearer(token string) {
	if !englishWord().MatchString(token) {
		l.add(strings.TrimRight(token, "."))
	}
}
