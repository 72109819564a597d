package kit

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/checks/replay"
	"hostcheck/checks/shell"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
)

var (
	//go:embed capture.sh
	script []byte
	//go:embed reply.awk
	replyReader []byte
	//go:embed secrets.awk
	secretRules []byte
)

const folder = "hostcheck-capture"

// Capture is an archive of the requests of a live run, and a script that sends them.
func Capture(t *checks.Transcript) (engine.File, error) {
	_, declaration, err := declared(t)
	if err != nil {
		return engine.File{}, err
	}
	options := t.Options
	options.Deep = false // the script sends no deep probe
	// Nor does it replay, so its answers are not those of a recording's requests.
	options.Set(replay.ReplayOption, nil)
	options.Set(replay.BaselineOption, nil)
	options.Set(replay.ToleranceOption, nil)
	width, height := options.Frame()
	episode, err := spec.NewEpisode(declaration, options.ReplanEvery, width, height)
	if err != nil {
		return engine.File{}, err
	}
	first := episode.Decision(0)
	firstBytes := wire.Encode(wire.Msgpack, first)
	if size := len(firstBytes) * (options.Decisions + 2); size > checks.MaxRun {
		return engine.File{}, wire.TooLarge("the kit (try fewer decisions or a smaller frame size)", size, checks.MaxRun)
	}
	recorded, err := json.Marshal(options)
	if err != nil {
		return engine.File{}, err
	}
	// Where windows interleave, a later refusal only warns, and the probes still follow.
	enough := options.Decisions
	if declaration.Interleaves(options.ReplanEvery) {
		enough = 1
	}
	settings := fmt.Sprintf("url=%s\ndecisions=%d\nenough=%d\ndeadline_ms=%d\ndeadline_s=%.3f\nasks=%s\noptions=%s\n",
		shell.Quote(cmp.Or(t.URL, modelhost.Protocol.Address)), options.Decisions, enough,
		options.DeadlineMs, options.Deadline().Seconds(),
		shell.Quote(asks(declaration)), shell.Quote(string(recorded)))

	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	writeEntry(packed, "capture.sh", script)
	writeEntry(packed, "reply.awk", replyReader)
	writeEntry(packed, "secrets.awk", secretRules)
	writeEntry(packed, "settings.sh", []byte(settings))
	writeEntry(packed, "requests/open.json", wire.Encode(wire.JSON, episode.Opening()))
	writeEntry(packed, "requests/open-unknown-field.json", wire.Encode(wire.JSON, spec.WithUnknownField(episode.Opening())))
	writeEntry(packed, "requests/no-ego-history.msgpack", wire.Encode(wire.Msgpack, spec.WithoutEgoHistory(first)))
	writeEntry(packed, "requests/unknown-field.msgpack", wire.Encode(wire.Msgpack, spec.WithUnknownField(first)))
	for n := range options.Decisions {
		writeEntry(packed, fmt.Sprintf("requests/decision-%d.msgpack", n+1), wire.Encode(wire.Msgpack, episode.Decision(n)))
	}
	_, _ = packed.Write(make([]byte, 2*block)) // a buffer cannot fail
	_ = packed.Close()
	return engine.File{Name: folder + ".tar.gz", Type: "application/gzip", Data: archive.Bytes()}, nil
}

// asks is all of a declaration that shapes the requests, as reply.awk writes it of the host's.
func asks(d spec.Declaration) string {
	offsets := strings.Trim(fmt.Sprint(d.Offsets), "[]")
	return fmt.Sprintf("%s, frames at ticks %s, %d ticks of history, route %t", d.Profile, offsets, d.EgoHistory, d.RequiresRoute)
}

const block = 512

// writeEntry writes one file of a ustar archive. Servers have tar more often
// than unzip, and archive/tar would weigh on every visitor's download.
func writeEntry(w io.Writer, name string, data []byte) {
	const modeAt, sumAt, magicAt = 100, 148, 257
	mode := 0o644
	if name == "capture.sh" {
		mode = 0o755
	}
	header := make([]byte, block)
	copy(header, folder+"/"+name)
	// The mode, owner, group, size, time (2020, since tar warns of 0), a blank checksum and the type.
	copy(header[modeAt:], fmt.Sprintf("%07o\x00%07o\x00%07o\x00%011o\x00%011o\x00%8s0", mode, 0, 0, len(data), 1577836800, ""))
	copy(header[magicAt:], "ustar\x0000")
	sum := 0
	for _, b := range header {
		sum += int(b)
	}
	copy(header[sumAt:], fmt.Sprintf("%06o\x00", sum))
	for _, part := range [][]byte{header, data, make([]byte, -len(data)&(block-1))} {
		_, _ = w.Write(part)
	}
}
