package benchkit

import (
	"bytes"
	"fmt"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

var reader = intake.Reader{
	Keys:          []string{"protocol", "request_id", "server_id"},
	TravelsAsJSON: func(string) bool { return true },
	Recordings:    []intake.Recording{readZip, readLog},
	Record:        &intake.Record{Name: "benchkit run record", Holds: inRecord, Read: readRecord},
}

// readLog reads bare messages that were logged one to a line.
func readLog(body *checks.Body) (t *checks.Transcript, readAs string, err error) {
	data := body.Data
	head := bytes.TrimSpace(data[:min(len(data), 4096)])
	if len(head) == 0 || head[0] != '{' && head[0] != '[' {
		return nil, "", nil
	}
	// A log has a line that starts an object after one that ends one. A single message never does.
	if !bytes.Contains(head, []byte(spec.ID)) || !bytes.Contains(data, []byte("}\n{")) && !bytes.Contains(data, []byte("}\r\n{")) {
		return nil, "", nil
	}
	entries, err := intake.SplitLines(data, func(v wire.Value) bool { return v.Get("protocol").Text() == spec.ID })
	if len(entries) < 2 {
		return nil, "", nil
	}
	t = &checks.Transcript{Contract: benchkit.Protocol.Name}
	for _, e := range entries {
		message := checks.NewBody(fmt.Sprintf("%s (line %d)", body.Source.Name, e.At), e.Raw())
		t.Documents = append(t.Documents, &checks.Document{Role: benchkit.RoleMessage, Body: message})
	}
	return t, "JSON lines of messages", err
}
