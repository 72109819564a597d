package intake

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
)

var (
	statusLine  = pattern(`^(HTTP/\d(?:\.\d)?) ([1-5]\d\d)(?: |$)`)
	requestLine = pattern(`^([A-Z]{3,7}) (\S+) HTTP/\d(?:\.\d)?\s*$`)
	headerLine  = pattern(`^([\w!#%&*+.^|~-]+):[ \t]*(.*?)[ \t]*$`)
)

// maxHeaders bounds the lines of one head.
const maxHeaders = 1000

// head reads the head of a request or a response, if one starts on this line.
// curl -v marks each line of one, and wget -S indents them.
func (t *terminal) head(line []byte) bool {
	start := trimmed(line)
	marked := starts(start, "< ", "> ")
	if marked {
		start = start[2:]
	}
	margin := line[:len(line)-len(start)]
	if !holds(first(start, 4096), "HTTP/") {
		return false
	}
	if m := statusLine().FindSubmatch(first(start, 100)); m != nil {
		status, _ := strconv.Atoi(string(m[2]))
		t.respond(&checks.Response{Status: status, Proto: string(m[1]), Header: t.headers(margin)})
		t.apart = len(margin) > 0 || t.command.headApart
		switch {
		case marked:
			t.name = curlVerboseName
		case t.name != terminalName:
		case t.wget:
			t.name = wgetName
		case slices.Contains([]string{"http", "https", "xh"}, t.command.program):
			t.name = httpieName
		default:
			t.name = curlName
		}
		return true
	}
	if m := requestLine().FindSubmatch(first(start, 4096)); m != nil {
		t.request(string(m[1]), string(m[2]), t.headers(margin))
		if !marked {
			t.name = httpieName
			t.requestBody()
		}
		return true
	}
	return false
}

// headers reads the lines after a head's first, and the empty one that ends them.
func (t *terminal) headers(margin []byte) (header checks.Header) {
	previous, next := lineAt(t.text, t.at)
	if len(margin) == 0 && starts(t.text[next:], "  ") { // wget's, with the first line's indent left out of the copy
		margin, previous = []byte("  "), []byte("  .")
	}
	for t.at = next; t.at < len(t.text) && len(header) < maxHeaders; t.at = next {
		var line []byte
		line, next = lineAt(t.text, t.at)
		content, inHead := bytes.CutPrefix(line, margin)
		switch {
		case len(margin) > 0 && bytes.Equal(bytes.TrimSpace(line), bytes.TrimSpace(previous[len(margin):])): // curl -iv shows each line twice
		case starts(line, "* "):
		case bytes.Equal(bytes.TrimSpace(line), bytes.TrimSpace(margin)):
			t.at = next
			return header
		default:
			m := headerLine().FindSubmatch(first(content, 1<<16))
			if !inHead || m == nil || promptSize(content) >= 0 && !holds(content, ": ") {
				return header
			}
			header, previous = append(header, checks.HeaderField{Name: string(m[1]), Value: string(m[2])}), line
		}
	}
	return header
}

func (t *terminal) request(method, target string, header checks.Header) {
	if t.response != nil {
		t.emit(nil)
	}
	if !strings.Contains(target, "://") {
		scheme := "http://"
		if strings.HasPrefix(t.command.request.URL, "https:") {
			scheme = "https://"
		}
		target = scheme + header.Get("Host") + target
	}
	t.command.request, t.sawRequest = checks.Request{Method: method, URL: target, Header: header}, true
}

// requestBody takes what HTTPie shows between a request's head and the response.
func (t *terminal) requestBody() {
	start := skipSpace(t.text, t.at)
	end := t.outputEnd(start, false)
	if !starts(trimmed(t.text[end:]), "HTTP/") {
		return
	}
	if body := part(t.p.body, start, max(start, end)); body.Value().Exists() {
		t.command.request.Body = body
	}
	t.at = end
}

// respond starts a response. An earlier one with no body was a redirect that
// was followed, or else a preliminary: 100 Continue, a proxy's, or a duplicate.
func (t *terminal) respond(response *checks.Response) {
	if earlier := t.response; earlier != nil && earlier.Status != response.Status && earlier.Status >= 300 {
		t.emit(nil)
	}
	t.response = response
}

// contentLength is the size that the response's head gives its body as sent, or -1.
func contentLength(response *checks.Response) int {
	if response != nil {
		if size, err := strconv.Atoi(response.Header.Get("Content-Length")); err == nil {
			return size
		}
	}
	return -1
}

// unchunk joins the chunks that curl --raw and netcat leave as they came. It
// returns nil if they are joined already.
func unchunk(body *checks.Body) *checks.Body {
	var joined decoded
	for at := 0; at < len(body.Data); {
		line, next := lineAt(body.Data, at)
		size, err := strconv.ParseUint(string(first(line, 9)), 16, 31)
		if err != nil || int(size) > len(body.Data)-next {
			return nil
		}
		if size == 0 {
			return joined.body(body)
		}
		joined.keep(body.Data, next, next+int(size))
		at = skipSpace(body.Data, next+int(size))
	}
	return nil
}
