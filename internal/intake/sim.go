package intake

import (
	"bytes"
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// maxLines bounds the exchanges of a file of JSON lines.
const maxLines = 200_000

// readLines reads exchanges that were saved one to a line, each as
// {name, request: {method, path, headers, body}, response: {status, headers, body}}.
func readLines(body *checks.Body) (t *checks.Transcript, readAs string, err error) {
	if !bytes.HasPrefix(bytes.TrimSpace(body.Data), []byte("{")) {
		return nil, "", nil
	}
	number, withToken := 0, false
	for line := range bytes.Lines(body.Data) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if t == nil && !bytes.Contains(line, []byte(`"response"`)) {
			return nil, "", nil
		}
		entry, err := wire.Parse(wire.JSON, line)
		isExchange := entry.Get("request").Kind() == wire.Map && entry.Get("response", "status").Kind() == wire.Int
		switch {
		case t == nil && !isExchange:
			return nil, "", nil
		case t == nil:
			t = &checks.Transcript{}
		case err != nil:
			return nil, "", fmt.Errorf("line %d of the exchanges cannot be read on its own (%w)", number, err)
		case !isExchange:
			return nil, "", fmt.Errorf("line %d of the exchanges needs a request, and a response with its status", number)
		case len(t.Exchanges) == maxLines:
			return nil, "", fmt.Errorf("it is past hostcheck's limit of %d exchanges for a file of JSON lines", maxLines)
		}
		x := lineExchange(entry, number)
		t.Exchanges, withToken = append(t.Exchanges, x), withToken || x.Request.Header.Get("Authorization") != ""
	}
	if t == nil {
		return nil, "", nil
	}
	// With no token on any line, whoever saved the file has left the header out.
	for _, x := range t.Exchanges {
		if withToken && x.Request.Header.Get("Authorization") == "" {
			x.Bearer = checks.BearerNone
		}
	}
	return t, "JSON lines of exchanges", nil
}

func lineExchange(entry wire.Value, number int) *checks.Exchange {
	request, response := entry.Get("request"), entry.Get("response")
	status, _ := response.Get("status").Int()
	x := &checks.Exchange{
		Request:  checks.Request{Method: request.Get("method").Text(), URL: request.Get("path").Text(), Header: lineHeader(request), Body: lineBody(request)},
		Response: &checks.Response{Status: int(status), Proto: response.Get("http_version").Text(), Header: lineHeader(response), Body: lineBody(response)},
	}
	if url := request.Get("url").Text(); url != "" {
		x.Request.URL = url
	}
	if x.Label = fmt.Sprint("line ", number); entry.Get("name").Text() != "" {
		x.Label = fmt.Sprintf("%.60s (%s)", entry.Get("name").Text(), x.Label)
	}
	return x
}

func lineHeader(message wire.Value) (header checks.Header) {
	for name, value := range message.Get("headers").Entries() {
		header = append(header, checks.HeaderField{Name: name.Text(), Value: value.Text() + value.Number()})
	}
	return header
}

// lineBody takes the exact text of a body or, from a logger that parsed it first, its value.
func lineBody(message wire.Value) *checks.Body {
	switch body := message.Get("body"); body.Kind() {
	case wire.Absent, wire.Null:
		return nil
	case wire.String:
		return checks.NewBody("", body.Bytes())
	default:
		parsed := checks.NewBody("", body.Raw())
		parsed.Printed = true
		return parsed
	}
}
