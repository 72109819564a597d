package secrets

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

const (
	// A cookie or a value of a query is often no secret, so the shortest are blanked and not searched for.
	minCookie, minQueryValue = 8, 4
	// maxLearnt bounds the bytes of the secrets that are searched for, each of which costs some 20 of memory.
	maxLearnt = 4 << 20
	// maxScanned is the size up to which a message is read for credentials too. A larger one holds a model's data.
	maxScanned = 64 << 10
)

// learner gathers the secrets that the evidence shows.
type learner struct {
	// credentials are surely secret. values, from cookies and queries, may be.
	credentials, values []string
	// variables are the names that stand for a credential, as PW does in "Bearer $PW".
	variables map[string]bool
}

// learn lists the secrets to search for, each once, the surest first.
func learn(t *checks.Transcript, known Known, tokenVariable string) []string {
	l := &learner{variables: map[string]bool{tokenVariable: true}}
	// A redirect to a login page has the address that was asked for in its query.
	skip := map[string]bool{"": true}
	l.url(t.URL)
	for _, x := range t.Exchanges {
		l.url(x.Request.URL)
		l.header(x.Request.Header)
		if x.Response != nil {
			l.header(x.Response.Header)
		}
		if address, err := url.Parse(x.Request.URL); err == nil && address.RawQuery == "" {
			skip[canonical(x.Request.URL)], skip[canonical(address.Path)] = true, true
		}
	}
	for _, s := range t.Sockets {
		l.url(s.URL)
	}
	for _, body := range t.Bodies() {
		l.add(body.Value().Get("api_token").Text()) // a wire with no headers has it in the message
	}
	l.texts(slices.Concat(known.Texts, textsOf(t)))

	l.values = slices.DeleteFunc(l.values, func(value string) bool { return skip[canonical(value)] })
	var secrets []string
	seen, size := map[string]bool{"": true}, 0
	for _, secret := range slices.Concat(known.Given, l.credentials, l.values) {
		if !seen[secret] && size+len(secret) <= maxLearnt {
			secrets, seen[secret], size = append(secrets, secret), true, size+len(secret)
		}
	}
	return secrets
}

// textsOf lists the texts of a transcript in which a credential header or a URL may show.
func textsOf(t *checks.Transcript) (texts [][]byte) {
	for _, body := range t.Bodies() {
		if body.Locate != nil {
			texts = append(texts, body.Source.Data)
		}
		switch small := len(body.Data) <= maxScanned; {
		case small && body.Format() == wire.Msgpack:
			for _, span := range textSpans(body) {
				texts = append(texts, body.Data[span.Offset:span.End()])
			}
		case small || body.Format() == wire.JSON && !body.Value().Exists():
			texts = append(texts, body.Data)
		}
	}
	return texts
}

func (l *learner) header(header checks.Header) {
	for _, field := range header {
		switch name := strings.ToLower(field.Name); {
		case name == "cookie":
			l.cookies(field.Value)
		case name == "set-cookie":
			l.cookies(field.Value[:indexAny(field.Value, ";")])
		case name == "referer" || name == "location":
			l.url(field.Value)
		case isCredentialHeader(name):
			l.credential(field.Value)
		}
	}
}

// isCredentialHeader takes a name in lower case.
func isCredentialHeader(name string) bool {
	if strings.HasPrefix(name, "x-") && strings.HasSuffix(name, "-key") {
		return true
	}
	endings := []string{
		"authorization", "api-key", "api_key", "api_token", "apikey", "access-key", "subscription-key",
		"-token", "-secret", "-password", "-auth", "-jwt-assertion",
	}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// credential learns the value of a credential header, which may start with its scheme.
func (l *learner) credential(value string) {
	words := strings.Fields(value)
	if len(words) == 0 {
		return
	}
	scheme := words[0]
	if len(words) > 1 {
		value = strings.TrimPrefix(strings.TrimSpace(value), scheme)
	}
	value = strings.TrimSpace(value)
	l.add(value)
	if user, err := base64.StdEncoding.DecodeString(value); err == nil && strings.EqualFold(scheme, "Basic") {
		l.user(string(user))
	}
}

func (l *learner) add(credential string) {
	if name := variableName().FindStringSubmatch(credential); name != nil {
		l.variables[name[1]] = true
	} else if !isPlaceholder(credential) {
		l.credentials = append(l.credentials, credential)
	}
}

var variableName = pattern(`^(?:\$\{?(?:env:)?|\{|%)([A-Za-z_]\w*)[}%]?$`)

// isPlaceholder is true for a mask, for a word that stands in a credential's place, and for hostcheck's own tokens.
func isPlaceholder(value string) bool {
	words := []string{"bearer", "basic", "api-key", "token", "none", "null", "true", "false", "required", "missing", "invalid"}
	isMask := strings.Trim(value, "*.…") == "" || strings.Trim(value, "x") == ""
	return isMask || slices.Contains(words, strings.ToLower(value)) || strings.HasPrefix(value, "$(") ||
		strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">") || value == checks.WrongToken ||
		strings.HasPrefix(value, "hostcheck-placeholder-")
}

// user learns name:password, or a token that stands as the name.
func (l *learner) user(user string) {
	name, password, _ := strings.Cut(user, ":")
	l.add(password)
	if password == "" || len(name) >= shortSecret {
		l.add(name)
	}
	if !isPlaceholder(name) || !isPlaceholder(password) {
		l.add(base64.StdEncoding.EncodeToString([]byte(name + ":" + password)))
	}
}

func (l *learner) cookies(list string) {
	for cookie := range strings.SplitSeq(list, ";") {
		_, value, _ := strings.Cut(cookie, "=")
		l.value(strings.Trim(value, ` "`), minCookie)
	}
}

func (l *learner) url(address string) {
	user, values := privateParts(address)
	if user.Length > 0 {
		l.user(address[user.Offset:user.End()])
	}
	for _, span := range values {
		l.value(address[span.Offset:span.End()], minQueryValue)
	}
}

func (l *learner) value(value string, shortest int) {
	if variableName().MatchString(value) {
		l.add(value)
	} else if len(value) >= shortest && !isPlaceholder(value) {
		l.values = append(l.values, value)
	}
}
