package benchkit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"hostcheck/checks"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

func indented(value any) []byte {
	var text bytes.Buffer
	_ = json.Indent(&text, wire.Encode(wire.JSON, value), "", "  ") // what Encode writes is JSON
	return append(text.Bytes(), '\n')
}

// examples has sound inputs, and a broken one for each check that a live run cannot trip.
func examples() []refhost.Example {
	broken := edit(edit(description(2), "action_spec.size", "3.0"), "observation_spec.privileged", "true")
	list := []refhost.Example{
		{Title: "A sound description", File: "describe.json", Data: indented(description(2))},
		{Title: "A description with three mistakes", File: "describe-broken.json", Data: indented(edit(broken, "episodes.1.id", `"reach-0"`))},
		{Title: "The exchanges of a sound episode", File: "episode.jsonl", Data: soundEpisode()},
		{Title: "A sound run record", File: "run.zip", Data: zipped(recordFiles(5, "", "", ""))},
		{Title: "A request with a dashed id", File: "envelope.request.json", Data: indented(
			request(1, "describe").With("request_id", "513a5b31-2325-40d2-bd90-da41398d6133"))},
		{Title: "Two episodes open at once", File: "open.busy.jsonl", Data: twoAtOnce()},
		{Title: "An episode that is never finished", File: "lifecycle.finished.jsonl", Data: unfinished()},
	}
	for _, r := range brokenRecords {
		list = append(list, refhost.Example{Title: r.title, File: r.check + ".zip", Data: zipped(recordFiles(5, r.file, r.path, r.value))})
	}
	return append(list, refhost.Example{Title: "A report whose headline rate leaves the error out", File: "report.outcome.json",
		Data: indented(edit(exported(5), "outcome.selected_success_rate", "0.5"))})
}

func request(n int, op string, params ...any) wire.Object {
	envelope := wire.Obj("protocol", spec.ID, "request_id", fmt.Sprintf("%032x", n), "server_id", serverID, "op", op, "params", wire.Obj(params...))
	if op == "describe" {
		return envelope.With("server_id", nil)
	}
	return envelope
}

// recorder saves what a driver and a host say to each other, as JSON lines.
type recorder struct {
	*host
	sent  int
	lines []byte
}

func record(f fault) *recorder {
	r := &recorder{host: newHost(refhost.Config{})}
	r.fault = f
	r.call("describe")
	return r
}

func (r *recorder) call(op string, params ...any) wire.Value {
	r.sent++
	body := wire.Encode(wire.JSON, request(r.sent, op, params...))
	response, _ := r.RoundTrip(context.Background(), &checks.Request{
		Method: "POST", URL: "/rpc", Header: checks.Header{{Name: "Authorization", Value: "Bearer example"}}, Body: checks.NewBody("", body),
	})
	var header wire.Object
	for _, field := range response.Header {
		header = header.With(field.Name, field.Value)
	}
	r.lines = fmt.Appendf(r.lines, "%s\n", wire.Encode(wire.JSON, wire.Obj("name", op,
		"request", wire.Obj("method", "POST", "path", "/rpc", "headers", wire.Obj("Content-Type", "application/json"), "body", string(body)),
		"response", wire.Obj("status", response.Status, "headers", header, "body", string(response.Body.Data)))))
	return response.Body.Value().Get("result")
}

func (r *recorder) open(episode int) string {
	return r.call("open", "episode_id", episodeID(episode)).Get("session_id").Text()
}

func soundEpisode() []byte {
	r := record(fault{})
	id, mark := r.open(0), newWorld(0).mark
	r.call("reset", "session_id", id, "sequence", 0)
	for n, ended := 1, false; !ended && n <= stepCap; n++ {
		ended = r.call("step", "session_id", id, "sequence", n, "action", []float64{mark[0], mark[1], 0}).Get("transition", "terminated").IsTrue()
	}
	r.call("metrics", "session_id", id)
	for _, f := range spec.ReadFiles(r.call("finish", "session_id", id)) {
		r.call("read_artifact", "session_id", id, "path", f.Path, "offset", 0)
	}
	return r.lines
}

func twoAtOnce() []byte {
	r := record(fault{lax: "server_busy"})
	for _, id := range []string{r.open(0), r.open(1)} {
		r.call("finish", "session_id", id)
	}
	return r.lines
}

func unfinished() []byte {
	r := record(fault{})
	r.call("reset", "session_id", r.open(0), "sequence", 0)
	return r.lines
}
