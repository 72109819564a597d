package watch

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// needsReaddressing reports whether a request that was written for watch would miss the server.
func needsReaddressing(server *url.URL) bool {
	return routesByName(server) || basePath(server) != "" || server.RawQuery != ""
}

// routesByName reports whether the server may be one of many behind its address, told apart by Host.
func routesByName(server *url.URL) bool {
	return isSecure(server) || server.Hostname() != "localhost" && net.ParseIP(server.Hostname()) == nil
}

func basePath(server *url.URL) string { return strings.TrimRight(server.EscapedPath(), "/") }

// targetAt is a request's target at the server: under its base path, and with its query if the request has none.
func targetAt(server *url.URL, target string) string {
	path, query, hasQuery := strings.Cut(target, "?")
	switch base := basePath(server); {
	case !strings.HasPrefix(path, "/"):
		return target
	case path == "/":
		path = cmp.Or(server.EscapedPath(), "/")
	case !strings.HasPrefix(path+"/", base+"/"):
		path = base + path
	}
	query = cmp.Or(query, server.RawQuery)
	if hasQuery || query != "" {
		return path + "?" + query
	}
	return path
}

// readdresser copies requests, and changes only their target and Host. net/http would write the whole head anew.
type readdresser struct{ server *url.URL }

var requestLine = regexp.MustCompile(`^([A-Z]+ )(\S+)( HTTP/1\.[01]\r?\n)$`)

// copy passes on as it is whatever follows an upgrade, or is not HTTP.
func (r readdresser) copy(to io.Writer, from io.Reader) {
	in := bufio.NewReaderSize(from, 64<<10)
	for r.copyRequest(to, in) {
	}
	copyBytes(to, in)
}

// copyRequest reports whether another request may follow.
func (r readdresser) copyRequest(to io.Writer, in *bufio.Reader) bool {
	first, err := in.Peek(1)
	if err != nil || first[0] < 'A' || first[0] > 'Z' {
		return false
	}
	head, fields := r.readHead(in)
	if _, err := to.Write(head); err != nil || fields == nil || fields["upgrade"] == "websocket" {
		return false
	}
	if strings.HasSuffix(fields["transfer-encoding"], "chunked") {
		return copyChunks(to, in)
	}
	length, err := strconv.ParseInt(cmp.Or(fields["content-length"], "0"), 10, 64)
	return err == nil && copyExactly(to, in, length)
}

// readHead returns the head as it is to be sent, and its fields in lower case. They are nil if it is no whole head.
func (r readdresser) readHead(in *bufio.Reader) (head []byte, fields map[string]string) {
	line, _ := in.ReadSlice('\n')
	parts := requestLine.FindStringSubmatch(string(line))
	if parts == nil {
		return line, nil
	}
	head, fields = []byte(parts[1]+targetAt(r.server, parts[2])+parts[3]), map[string]string{}
	for len(head) < maxHead {
		line, err := in.ReadSlice('\n')
		name, value, _ := strings.Cut(string(line), ":")
		if err == nil && strings.EqualFold(name, "Host") && routesByName(r.server) {
			line = []byte(name + ": " + r.server.Host + "\r\n")
		}
		head = append(head, line...)
		if err != nil {
			break
		}
		if isBlank(line) {
			return head, fields
		}
		fields[strings.ToLower(name)] = strings.ToLower(strings.TrimSpace(value))
	}
	return head, nil
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// copyChunks copies a chunked body with its framing and trailers.
func copyChunks(to io.Writer, in *bufio.Reader) bool {
	for {
		line, copied := copyLine(to, in)
		digits, _, _ := strings.Cut(string(line), ";")
		size, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 62)
		if !copied || err != nil {
			return false
		}
		if size == 0 {
			for copied && !isBlank(line) {
				line, copied = copyLine(to, in)
			}
			return copied
		}
		if !copyExactly(to, in, int64(size)+int64(len("\r\n"))) {
			return false
		}
	}
}

func copyLine(to io.Writer, in *bufio.Reader) (line []byte, whole bool) {
	line, errRead := in.ReadSlice('\n')
	_, errWrite := to.Write(line)
	return line, errRead == nil && errWrite == nil
}

func copyExactly(to io.Writer, in io.Reader, length int64) bool {
	body := &io.LimitedReader{R: in, N: length}
	copyBytes(to, body)
	return body.N == 0
}
