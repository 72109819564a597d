package har

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/contract"
)

// failure says why a browser got no answer. Only a few causes are surely the host's doing.
func (r response) failure() *checks.Failure {
	cause := cmp.Or(r.Error, r.FailureText)
	kind := checks.Blocked
	switch strings.TrimPrefix(cause, "net::") {
	case "ERR_CONNECTION_REFUSED":
		kind = checks.Unreachable
	case "ERR_EMPTY_RESPONSE", "ERR_CONNECTION_RESET", "ERR_CONNECTION_CLOSED":
		kind = checks.Dropped
	case "":
		return &checks.Failure{Kind: kind, Message: "the HAR shows no answer, and does not say why"}
	}
	return &checks.Failure{Kind: kind, Message: "the browser reported " + cause}
}

// distrust sets aside the bodies that another program did not keep as they
// were sent. A reply is then missing, so that the host is not blamed for it. A
// request gets a Defect, since its keys can still show what kind of call it was.
func distrust(x *checks.Exchange, e *entry) {
	if body := x.Request.Body; body != nil {
		size := sizeOf(x.Request.Header, e.Request.BodySize)
		if !recoverBytes(body, e.Request.PostData.Encoding, size) || len(body.Data) < size {
			body.Defect = &contract.Finding{Level: contract.Fail, Message: "the HAR does not hold this request as it was sent"}
		}
	}
	r := x.Response
	if r == nil {
		return
	}
	if kept := e.Response.Content; r.Header.Get("Content-Type") == "" && len(e.Response.Headers) == 0 && kept.MimeType != "" {
		r.Header = checks.Header{{Name: "Content-Type", Value: kept.MimeType}}
	}
	size := *cmp.Or(e.Response.Content.Size, new(-1))
	if r.Header.Get("Content-Encoding") == "" {
		size = sizeOf(r.Header, size)
	}
	switch {
	case r.Body == nil && (r.Status == 204 || r.Header.Get("Content-Length") == "0"):
		r.Body = checks.NewBody("", nil)
	case r.Body == nil:
	case !recoverBytes(r.Body, e.Response.Content.Encoding, size):
		r.Body = nil
	case len(r.Body.Data) < size && !r.Body.Value().Exists(): // Firefox keeps only the first MiB
		r.Body = nil
	}
}

func sizeOf(header checks.Header, otherwise int) int {
	if size, err := strconv.Atoi(header.Get("Content-Length")); err == nil {
		return size
	}
	return otherwise
}

// recoverBytes reports whether a body has, or can be given, the bytes that were
// sent. msgpack that was saved as text is whole only if each byte became one
// Latin-1 character.
func recoverBytes(body *checks.Body, encoding string, size int) bool {
	text := body.Data
	if encoding != "" || len(text) == 0 || text[0] < utf8.RuneSelf || bytes.HasPrefix(text, []byte("\ufeff")) {
		return true
	}
	if utf8.RuneCount(text) != size || bytes.ContainsFunc(text, func(r rune) bool { return r > 0xff }) {
		return false
	}
	data := make([]byte, 0, size)
	for _, r := range string(text) {
		data = append(data, byte(r))
	}
	body.Data, body.Source.Data = data, data
	return true
}
