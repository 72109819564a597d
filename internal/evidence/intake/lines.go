package intake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// maxLines bounds the entries of a file of JSON lines.
const maxLines = 200_000

// Line is one value of a file of JSON lines, and the line that it starts on.
type Line struct {
	wire.Value
	At int
}

func isExchange(e wire.Value) bool {
	return e.Get("request").Kind() == wire.Map && e.Get("response", "status").Kind() == wire.Int
}

// SplitLines reads values that follow each other, on a line each or as jq
// prints them, or the items of an array. It stops at the first that is not wanted.
func SplitLines(data []byte, wanted func(wire.Value) bool) (entries []Line, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		_, _ = decoder.Token() // the bracket
	}
	for line, counted := 1, 0; decoder.More(); {
		start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], ", \t\r\n"))
		line, counted = line+bytes.Count(data[counted:start], []byte("\n")), start
		var raw json.RawMessage
		err = decoder.Decode(&raw)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return entries, fmt.Errorf("the file is cut short in line %d: remove that line, or save the file again", line)
		} else if err != nil {
			return entries, fmt.Errorf("line %d is not JSON (%w)", line, err)
		}
		v, err := wire.Parse(wire.JSON, raw)
		switch {
		case err != nil:
			return entries, fmt.Errorf("line %d: %w", line, err)
		case !wanted(v):
			return entries, fmt.Errorf("line %d is not like those before it: an exchange has a request, and a response with its status", line)
		case len(entries) == maxLines:
			return entries, fmt.Errorf("it is past hostcheck's limit of %d entries for a file of JSON lines", maxLines)
		}
		entries = append(entries, Line{v, line})
	}
	return entries, nil
}

// readExchangeLines reads exchanges that were saved one to a line, each as
// {name, request: {method, path, headers, body}, response: {status, headers, body}}.
func readExchangeLines(body *checks.Body) (t *checks.Transcript, readAs string, err error) {
	data := body.Data
	head := bytes.TrimSpace(data[:min(len(data), 4096)])
	if len(head) == 0 || head[0] != '{' && head[0] != '[' {
		return nil, "", nil
	}
	if bytes.Contains(head, []byte(`"request"`)) || bytes.Contains(head, []byte(`"response"`)) {
		if entries, err := SplitLines(data, isExchange); len(entries) > 0 {
			return lineExchanges(entries), "JSON lines of exchanges", err
		}
	}
	return nil, "", nil
}

func lineExchanges(entries []Line) *checks.Transcript {
	t, withToken := &checks.Transcript{}, false
	for i, e := range entries {
		place := fmt.Sprint("line ", e.At)
		if len(entries) > 1 && entries[0].At == entries[1].At {
			place = fmt.Sprint("entry ", i+1)
		}
		x := lineExchange(e.Value, place)
		t.Exchanges, withToken = append(t.Exchanges, x), withToken || x.Request.Header.Get("Authorization") != ""
	}
	// With no token on any line, whoever saved the file has left the header out.
	for _, x := range t.Exchanges {
		if withToken && x.Request.Header.Get("Authorization") == "" {
			x.Bearer = checks.BearerNone
		}
	}
	return t
}

func lineExchange(saved wire.Value, place string) *checks.Exchange {
	request, response := saved.Get("request"), saved.Get("response")
	status, _ := response.Get("status").Int()
	x := &checks.Exchange{
		Request: checks.Request{
			Method: request.Get("method").Text(), URL: request.Get("path").Text(),
			Header: lineHeader(request), Body: lineBody(request),
		},
		Response: &checks.Response{
			Status: int(status), Proto: response.Get("http_version").Text(),
			Header: lineHeader(response), Body: lineBody(response),
		},
	}
	if url := request.Get("url").Text(); url != "" {
		x.Request.URL = url
	}
	x.Label = place
	if saved.Get("name").Text() != "" {
		x.Label = fmt.Sprintf("%.60s (%s)", saved.Get("name").Text(), x.Label)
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
