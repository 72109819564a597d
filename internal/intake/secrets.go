package intake

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/har"
)

const (
	// A value that starts with $, {, < or * is a variable or a placeholder.
	secretValue = `([^\s"'\\${<*%;&,)}\x60][^\s"'\\;&,)}<>\x60]*)`
	// afterName is what lies between a header's name and its value: in HTTP, in a dict, or in a HAR.
	afterName  = `(?:\\?["']\s*,\s*(?:"value"\s*:\s*)?|\\?["']?\]?[ \t]*[:=][ \t]*)(?:[bf]?\\?["'])?`
	assignment = `^(?:[ \t]*=[ \t]*|["']?:[ \t]+)["']?`
)

// secretRules find a secret after a keyword, in text that is in lower case. The last group is the secret.
var secretRules = []struct {
	keyword string
	// before and after test the rest of the line on each side. before may be nil.
	before, after func() *regexp.Regexp
	cookies       bool
}{
	{keyword: "authorization", after: pattern(`^` + afterName + `(?:(?:bearer|basic|token)[ \t]+)?` + secretValue)},
	{keyword: "bearer ", before: pattern(`["']$`), after: pattern(`^` + secretValue + `\\?["']`)},
	// Away from a header or quotes, an English word after "Bearer" is not a token.
	{keyword: "bearer ", after: pattern(`^([\w.~+/-]*[\d_][\w.~+/-]*=*|[a-z]+-[\w.~+/-]{8,}=*)`)},
	{keyword: "--oauth2-bearer", after: pattern(`^[ =]["']?` + secretValue)},
	{keyword: "cookie", after: pattern(`^(?:` + afterName + `| ["']?)([\w.-]+=[^"'\r\n]*)`), cookies: true},
	{keyword: " -b ", after: pattern(`^["']([\w.-]+=[^"'\r\n]*)`), cookies: true},
	{keyword: "token", after: pattern(`^[ \t]*=[ \t]*["']?` + secretValue)},
	{keyword: "token:", before: pattern(`(?:^\s*|[-_])$`), after: pattern(`^[ \t]+["']?` + secretValue)},
	{keyword: "token ", before: pattern(`(?:--|(?:set|setx|setenv) (?:-\w+ )*\w*)$`), after: pattern(`^["']?` + secretValue)},
	{keyword: "key", before: pattern(`api[-_]?$`), after: pattern(`^` + afterName + secretValue)},
	{keyword: "secret", after: pattern(assignment + secretValue)},
	{keyword: "password", after: pattern(assignment + secretValue)},
	{keyword: " -a ", before: pattern(`\b(?:https?|xh)(?: |$)`), after: pattern(`^["']?` + secretValue)},
	{keyword: " --auth", after: pattern(`^[ =]["']?` + secretValue)},
	{keyword: " -u ", before: pattern(`\bcurl\b`), after: pattern(`^["']?[^\s:]*:` + secretValue)},
	{keyword: "://", after: pattern(`^[^\s/:@"']+:([^\s/@"']+)@`)},
}

// secrets are the credentials in a text.
type secrets struct {
	spans []wire.Span
	// tokens may be echoed by a host. cookies are only kept out of what is stored.
	tokens, cookies []string
}

func lowerASCII(text []byte) []byte {
	lower := slices.Clone(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] |= 0x20
		}
	}
	return lower
}

// findSecrets searches raw input, through UTF-16 and colour codes.
func findSecrets(raw []byte) (found secrets) {
	p := piece{body: checks.NewBody("", raw)}
	for _, read := range []func(piece) []piece{readByteOrderMark, readColours} {
		if inner := read(p); inner != nil {
			p = inner[0]
		}
	}
	text := p.body.Data
	lower := lowerASCII(text)
	for _, rule := range secretRules {
		for at := 0; ; {
			i := bytes.Index(lower[at:], []byte(rule.keyword))
			if i < 0 {
				break
			}
			before := lower[max(at+i-200, 0) : at+i]
			at += i + len(rule.keyword)
			if rule.before != nil && !rule.before().Match(before[bytes.LastIndexByte(before, '\n')+1:]) {
				continue
			}
			if m := rule.after().FindSubmatchIndex(first(lower[at:], 1<<14)); m != nil {
				found.add(p.body, between(at+m[len(m)-2], at+m[len(m)-1]), rule.cookies)
				at += m[len(m)-1]
			}
		}
	}
	slices.Sort(found.tokens)
	found.tokens = slices.Compact(found.tokens)
	return found
}

func (s *secrets) add(text *checks.Body, span wire.Span, cookies bool) {
	value := string(text.Data[span.Offset:span.End()])
	if !isSecret(value) || starts(text.Data[span.End():], ")") && strings.Contains(value, "(") {
		return
	}
	s.spans = append(s.spans, text.InSource(span))
	if !cookies {
		s.tokens = append(s.tokens, value)
		return
	}
	for cookie := range strings.SplitSeq(value, ";") {
		_, content, _ := strings.Cut(cookie, "=")
		s.cookies = append(s.cookies, content)
	}
}

// isSecret is false for the name of a scheme, for code that fetches a token, and for hostcheck's own probe.
func isSecret(value string) bool {
	switch strings.ToLower(value) {
	case "", "bearer", "basic", "token", "f", "none", "null", "true", "false", checks.WrongToken:
		return false
	}
	return !strings.HasPrefix(value, "os.") && strings.Trim(value, ".…*") != ""
}

// Bearers lists the tokens that a raw input shows.
func Bearers(data []byte) []string { return findSecrets(data).tokens }

// Redact returns a copy of raw input, of equal length, in which the bearers,
// keys and cookies that it shows are starred, and so are the given tokens.
func Redact(data []byte, tokens ...string) []byte {
	found := findSecrets(data)
	found.tokens = append(found.tokens, tokens...)
	return found.redact(data)
}

// minEcho is the length from which a secret is starred wherever it recurs. A shorter one may be a word of the protocol.
const minEcho = 8

// maxEchoes bounds the secrets that are searched for again, since each costs a pass.
const maxEchoes = 200

func (s secrets) redact(raw []byte) []byte {
	starred := slices.Clone(raw)
	star := func(span wire.Span) {
		for i := span.Offset; i < span.End(); i++ {
			if starred[i] != 0 { // the other half of a UTF-16 character
				starred[i] = '*'
			}
		}
	}
	for _, span := range s.spans {
		star(span)
	}
	searched := map[string]bool{}
	for _, secret := range slices.Concat(s.tokens, s.cookies) {
		if len(secret) < minEcho || searched[secret] || len(searched) == maxEchoes {
			continue
		}
		searched[secret] = true
		for _, spelling := range []string{secret, strings.Join(strings.Split(secret, ""), "\x00")} {
			for at := 0; ; at += len(spelling) {
				i := bytes.Index(starred[at:], []byte(spelling))
				if i < 0 {
					break
				}
				at += i
				star(wire.Span{Offset: at, Length: len(spelling)})
			}
		}
	}
	return starred
}

// takeSecrets removes the credentials from recorded exchanges, says which bearer each request had, and returns the tokens.
func takeSecrets(t *checks.Transcript) (tokens []string) {
	sent := map[*checks.Exchange]string{}
	served := map[string]bool{}
	for _, x := range t.Exchanges {
		if value := x.Request.Header.Get("Authorization"); value != "" {
			sent[x] = strings.TrimSpace(value[strings.IndexByte(value, ' ')+1:])
			if x.Response != nil && x.Response.Status != 401 && x.Response.Status != 403 && sent[x] != checks.WrongToken {
				served[sent[x]] = true
			}
		}
	}
	isSecretField := func(f checks.HeaderField) bool { return har.IsSecret(f.Name) }
	for _, x := range t.Exchanges {
		switch token, hasOne := sent[x]; {
		case x.Bearer != checks.BearerUnknown || len(sent) == 0: // Chromium leaves the header out of a HAR by default
		case !hasOne && len(x.Request.Header) > 0:
			x.Bearer = checks.BearerNone
		case !hasOne:
		case token == checks.WrongToken || len(served) > 0 && !served[token] && x.Response != nil:
			x.Bearer = checks.BearerWrong
		default:
			x.Bearer = checks.BearerOurs
		}
		if isSecret(sent[x]) && !strings.ContainsAny(sent[x][:1], "$<{") {
			tokens = append(tokens, sent[x])
		}
		if strings.ContainsAny(x.Request.URL, "?@") {
			tokens = append(tokens, Bearers([]byte(x.Request.URL))...)
			x.Request.URL = string(Redact([]byte(x.Request.URL)))
		}
		x.Request.Header = slices.DeleteFunc(slices.Clone(x.Request.Header), isSecretField)
		if x.Response != nil {
			x.Response.Header = slices.DeleteFunc(x.Response.Header, isSecretField)
		}
	}
	for _, s := range t.Sockets {
		tokens = append(tokens, Bearers([]byte(s.URL))...)
		s.URL = string(Redact([]byte(s.URL)))
	}
	return tokens
}
