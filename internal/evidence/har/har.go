// Package har writes a transcript as HAR 1.2, and reads both such saved runs
// and the HARs of other programs. docs/inputs.md describes the format.
package har

import (
	"encoding/base64"

	"hostcheck/checks"
	"hostcheck/contract"
)

// formatVersion rises when an older hostcheck would misjudge a saved run. Adding a field does not raise it.
const formatVersion = 2

// versionOf is the oldest version that holds a transcript. Version 2 may leave messages out, and have further clients.
func versionOf(t *checks.Transcript) int {
	if t.LeftOut != nil || t.Unjudged > 0 || len(t.Alone) > 0 {
		return formatVersion
	}
	return 1
}

// runNote is log._hostcheck.
type runNote struct {
	Version  int            `json:"version"`
	Contract string         `json:"contract"`
	Guessed  bool           `json:"guessed,omitempty"`
	URL      string         `json:"url,omitempty"`
	Error    string         `json:"error,omitempty"`
	Options  checks.Options `json:"options"`
	// Rig is the option's own text, which may hold NaN.
	Rig       string         `json:"rig,omitempty"`
	Inputs    []checks.Input `json:"inputs,omitempty"`
	Documents []document     `json:"documents,omitempty"`
	Sources   []source       `json:"sources,omitempty"`

	Notes    []string        `json:"notes,omitempty"`
	LeftOut  *checks.LeftOut `json:"leftOut,omitempty"`
	Unjudged int             `json:"unjudged,omitempty"`
	Alone    []string        `json:"alone,omitempty"`
}

type document struct {
	Role string `json:"role"`
	payload
	Origin *origin `json:"origin"`
}

// source is a paste that bodies were taken from.
type source struct {
	Name string `json:"name"`
	payload
	// Positions has offset, line and column, for text that is not plain UTF-8.
	Positions [][3]int `json:"positions,omitempty"`
}

// origin is what a body has besides its bytes.
type origin struct {
	Name   string `json:"name"`
	ReadAs string `json:"readAs,omitempty"`
	// Source is an index of runNote.Sources. Places then has an offset and a
	// length in the body, and the same in the source.
	Source  *int              `json:"source,omitempty"`
	Places  [][4]int          `json:"places,omitempty"`
	Printed bool              `json:"printed,omitempty"`
	Defect  *contract.Finding `json:"defect,omitempty"`
}

// payload is bytes as HAR holds them, for reading. Text is nil when they were not kept.
type payload struct {
	Text     *string `json:"text,omitempty"`
	Encoding string  `json:"encoding,omitempty"`
}

func (p payload) unpack() ([]byte, error) {
	switch {
	case p.Text == nil:
		return nil, nil
	case p.Encoding == "base64":
		return base64.StdEncoding.DecodeString(*p.Text)
	}
	return []byte(*p.Text), nil
}

type entry struct {
	Started  string   `json:"startedDateTime"`
	Time     float64  `json:"time"` // ms
	Request  request  `json:"request,omitzero"`
	Response response `json:"response,omitzero"`
	Cache    struct{} `json:"cache"`
	Timings  struct {
		Send    float64 `json:"send"`
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	} `json:"timings"`
	ResourceType string     `json:"_resourceType,omitempty"`
	Messages     []message  `json:"_webSocketMessages,omitzero"`
	Note         *entryNote `json:"_hostcheck,omitempty"`
}

// head is what requests and responses share.
type head struct {
	HTTPVersion string      `json:"httpVersion"`
	Cookies     [0]struct{} `json:"cookies"`
	Headers     []field     `json:"headers"`
	HeadersSize int         `json:"headersSize"`
	BodySize    int         `json:"bodySize"`
}

type field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Bytes is the value where that is not UTF-8.
	Bytes []byte `json:"_base64,omitempty"`
}

type request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	head
	QueryString [0]struct{} `json:"queryString"`
	PostData    *content    `json:"postData,omitempty"`
}

type response struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	head
	Content     content `json:"content,omitzero"`
	RedirectURL string  `json:"redirectURL"`
	// Chromium's tools and Playwright say here why no answer came.
	Error       string `json:"_error,omitempty"`
	FailureText string `json:"_failureText,omitempty"`
}

type content struct {
	Size     *int   `json:"size,omitempty"` // of a response only
	MimeType string `json:"mimeType"`
	payload
}

// message is a WebSocket frame, as Chromium writes it.
type message struct {
	Type   string     `json:"type"`
	Time   float64    `json:"time"` // s since 1970
	Opcode int        `json:"opcode"`
	Data   string     `json:"data,omitempty"`
	Note   *frameNote `json:"_hostcheck,omitempty"`
}

const opText, opBinary = 1, 2

type frameNote struct {
	Role string `json:"role"`
	// AfterNs counts from the entry's start, more finely than Time can.
	AfterNs *int64 `json:"afterNs,omitempty"`
	// Encoding is base64 for a text frame that is not text.
	Encoding string  `json:"encoding,omitempty"`
	Origin   *origin `json:"origin,omitempty"`
	AfterGap bool    `json:"afterGap,omitempty"`
}

type entryNote struct {
	Role      string          `json:"role"`
	Label     string          `json:"label"`
	Bearer    checks.Bearer   `json:"bearer,omitempty"`
	Via       checks.Via      `json:"via,omitempty"`
	Preflight bool            `json:"preflight,omitempty"`
	Failure   *checks.Failure `json:"failure,omitempty"`
	Close     *checks.Close   `json:"close,omitempty"`
	Keyed     bool            `json:"keyed,omitempty"`
	Proxy     string          `json:"proxy,omitempty"`
	Pings     *checks.Pings   `json:"pings,omitempty"`
	Request   *origin         `json:"request,omitempty"`
	Reply     *origin         `json:"reply,omitempty"`
	AfterGap  bool            `json:"afterGap,omitempty"`
}
