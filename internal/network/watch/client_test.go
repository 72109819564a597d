package watch

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

// drive is a SimForge client of someone else's, which goes on after a refusal.
func drive(t *testing.T, address, opening string, decisions [][]byte) {
	call := func(method, path, mediaType string, body []byte) []byte {
		request := must(http.NewRequestWithContext(t.Context(), method, "http://"+address+path, bytes.NewReader(body)))
		request.Header.Set("Authorization", "Bearer example-key")
		request.Header.Set("Content-Type", mediaType)
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		defer func() { _ = response.Body.Close() }()
		return must(io.ReadAll(response.Body))
	}
	call("GET", "/healthz", "", nil)
	var opened struct{ SessionID string }
	must(0, json.Unmarshal(call("POST", "/v1/sessions", "application/json", []byte(opening)), &opened))
	if opened.SessionID == "" {
		return
	}
	for _, decision := range decisions {
		call("POST", "/v1/sessions/"+opened.SessionID+"/invoke", "application/msgpack", decision)
	}
	call("DELETE", "/v1/sessions/"+opened.SessionID, "", nil)
}

func TestAWatchedClientsBreachIsNoProbe(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	declared := spec.Declaration{Cameras: []int{0, 1, 2, 6}, Offsets: []int{-3, -2, -1, 0}, EgoHistory: 15}
	episode := must(spec.NewEpisode(declared, 5, 16, 16))
	packed := func(requests ...wire.Object) (all [][]byte) {
		for _, request := range requests {
			all = append(all, wire.Encode(wire.Msgpack, request))
		}
		return all
	}
	const sound = `{"camera_ids": [0, 1, 2, 6], "seed": 0}`
	first, second := episode.Decision(0), episode.Decision(1)
	for name, c := range map[string]struct {
		opening   string
		decisions [][]byte
		says      string
	}{
		"sound":               {sound, packed(first, second), ""},
		"no ego history":      {sound, packed(spec.WithoutEgoHistory(first)), "ego_history"},
		"that, later on":      {sound, packed(first, spec.WithoutEgoHistory(second)), "ego_history"},
		"that, at first only": {sound, packed(spec.WithoutEgoHistory(first), second), "ego_history"},
		"an unknown field":    {sound, packed(first, second.With("speed", 5)), "speed"},
		"no time":             {sound, packed(first.Without("t_s")), "t_s"},
		"JSON":                {sound, [][]byte{wire.Encode(wire.JSON, first)}, "msgpack"},
		"cut short":           {sound, [][]byte{packed(first)[0][:99]}, "msgpack"},
		"an opening's field":  {`{"camera_ids": [0, 1, 2, 6], "seed": 0, "map": 1}`, packed(first), "map"},
		"other cameras":       {`{"camera_ids": [0, 1], "seed": 0}`, packed(first), "declares the cameras"},
	} {
		f, end := watched(t, referenceServer(t), newJudge(), Config{})
		drive(t, f.Address(), c.opening, c.decisions)
		result := end()
		var saved bytes.Buffer
		must(0, result.WriteHAR(&saved))
		reopened := must(protocols.All.Check([]intake.Input{{Name: "run.har", Data: saved.Bytes()}}, "", checks.DefaultOptions(), ""))
		var want []string
		if c.says != "" {
			want = []string{"invoke.request"}
		}
		for _, report := range []*checks.Report{result.Report, reopened.Report} {
			message := report.Check("invoke.request").Message
			if !slices.Equal(faults(report), want) || report.Error != "" || !strings.Contains(message, c.says) {
				t.Errorf("%s: got %v, %q and %q", name, faults(report), message, report.Error)
			}
		}
	}
}
