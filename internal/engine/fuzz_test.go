package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/checks/robot"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/export"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
	"hostcheck/web/formats"
	"hostcheck/web/views"
)

// render takes a result through the page's evidence, the command's text and some exports.
func render(t *testing.T, result *engine.Result, formatNames ...string) {
	expectSpansInside(t, result.Report)
	if further := len(result.Report.Checks) - len(result.Protocol.Checks); further < 0 || further > len(result.Protocol.Conditional) {
		t.Errorf("%d checks are reported", len(result.Report.Checks))
	}
	for _, format := range formatNames {
		if _, err := formats.File(format, result); err != nil {
			t.Errorf("%s: %v", format, err)
		}
	}
	if err := views.Evidence(result.Transcript, result.Report).Render(t.Context(), io.Discard); err != nil {
		t.Error(err)
	}
	for _, panel := range views.Panels(result.Transcript, result.Report) {
		if err := panel.Content.Render(t.Context(), io.Discard); err != nil {
			t.Error(err)
		}
	}
	if err := export.Text(io.Discard, result.Report, false); err != nil {
		t.Error(err)
	}
}

// smallRobot brings in the robot's rules. Its pictures are small, since the size of a run is most of its cost.
var smallRobot = `{"hostcheckRobot": 1, "rateHz": 30, "cameras": [
	{"key": "front", "wireKey": "observation/image", "height": 16, "width": 16},
	{"key": "wrist", "wireKey": "observation/wrist_image", "height": 16, "width": 16}],
	"state": [{"wireKey": "observation/state", "joints": [` + joints(8) + `]}], "action": {"joints": [` + joints(7) + `]}}`

func joints(count int) string {
	return strings.Repeat(`, {"range": [-1, 1], "mean": 0, "std": 0.5, "limits": [-9, 9]}`, count)[1:]
}

func smallOptions(contract engine.Contract) checks.Options {
	options := checks.DefaultOptions()
	if contract.Takes("frameSize") {
		options.FrameSize = "16x16"
	}
	if contract.Takes(robot.Option.Name) {
		options.Set(robot.Option, json.RawMessage(smallRobot))
	}
	return options
}

// variety is the options of the further kinds of run: with probes, long with two clients, and against a baseline.
func variety(contract engine.Contract, plain *engine.Result) []checks.Options {
	deep, shared, compared := smallOptions(contract), smallOptions(contract), smallOptions(contract)
	if !contract.Takes(checks.BaselineName) {
		return nil
	}
	deep.Deep = true
	shared.Set(checks.ClientsOption, 2)
	shared.Decisions = 24
	compared.Set(replay.BaselineOption, replay.Scaled("the baseline", plain.Transcript, 1.5))
	return []checks.Options{deep, shared, compared}
}

// runs has a run of every kind, of every contract.
var runs = sync.OnceValue(func() (all []*engine.Result) {
	run := func(contract engine.Contract, options checks.Options) *engine.Result {
		result, err := protocols.All.Demo(context.Background(), engine.Target{Contract: contract.Name, Options: options}, "")
		if err != nil {
			panic(err)
		}
		shrink(result.Transcript)
		if options.Has(checks.ClientsOption.Name) { // as a long run is
			trimmer := checks.Trimmer{Protocol: result.Protocol, Transcript: result.Transcript}
			trimmer.Trim()
			trimmer.Finish()
		}
		return result
	}
	for _, contract := range sweep.Sample(protocols.All.Contracts) {
		plain := run(contract, smallOptions(contract))
		all = append(all, plain)
		for _, options := range variety(contract, plain) {
			all = append(all, run(contract, options))
		}
	}
	return all
})

// shrink makes every large array a picture of 16 by 16.
func shrink(run *checks.Transcript) {
	for _, body := range run.Bodies() {
		data := body.Data
		for _, v := range slices.Backward(sweep.Places(body.Value())) {
			if len(v.Raw()) > 4096 && v.Kind() == wire.Map {
				data = shrinkArray(data, v)
			}
		}
		*body = *checks.NewBody(body.Source.Name, data)
	}
}

func shrinkArray(message []byte, array wire.Value) []byte {
	var small wire.Object
	shape := []int{}
	for key, value := range array.Entries() {
		field := wire.Field{Key: wire.Raw(key.Raw()), Value: wire.Raw(value.Raw())}
		switch string(key.Bytes()) {
		case "shape":
			shape = append(slices.Repeat([]int{1}, max(0, value.Len()-3)), 16, 16, 3)
			field.Value = shape
		case "data", "__numpy__":
			field.Value = make([]byte, 16*16*3)
		}
		small = append(small, field)
	}
	if len(shape) == 0 {
		return message
	}
	return sweep.Replace(message, array, small)
}

func pick[T any](all []T, choice uint8) T { return all[int(choice)%len(all)] }

func seedEachRun(f *testing.F) {
	for i := range runs() {
		f.Add(uint8(i), sweep.Seed(i))
	}
}

// FuzzCheck goes from the bytes of a file to every format of the report. mode gives it a role, a contract or a robot.
func FuzzCheck(f *testing.F) {
	for _, contract := range protocols.All.Contracts {
		for _, example := range sweep.Sample(contract.Reference.Examples()) {
			if len(example.Data) < 1<<14 {
				f.Add(example.Data, []byte{}, uint8(0))
			}
		}
	}
	seen := map[string]bool{}
	for _, run := range runs() {
		for i, body := range run.Transcript.Bodies() {
			kind := run.Protocol.Name + run.Protocol.Recognise(body)
			if !seen[kind] && len(body.Data) < 1<<14 {
				seen[kind] = true
				f.Add(body.Data, sweep.Seed(i), uint8(i))
			}
		}
	}
	f.Add([]byte("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{'ok': True, 'trajectories': [[[0, nan], (1, 2)]]}"), []byte{}, uint8(2))
	f.Fuzz(func(t *testing.T, data, edits []byte, mode uint8) {
		input, named, options := intake.Input{Name: "input", Data: sweep.Edits(edits).Apply(data, 0, 1)}, "", checks.DefaultOptions()
		switch mode % 4 {
		case 1:
			named = pick(protocols.All.Contracts, mode/4).Name
		case 2:
			input.Role = pick([]string{"answer", "declaration"}, mode/4)
		case 3:
			options.Set(robot.Option, json.RawMessage(smallRobot))
		}
		result, err := protocols.All.Check([]intake.Input{input}, named, options, "")
		if err != nil {
			t.Fatal(err)
		}
		render(t, result, "json", "junit", "markdown", "html", "har")
	})
}

// FuzzRun changes the requests and replies of a whole recorded run.
func FuzzRun(f *testing.F) {
	seedEachRun(f)
	f.Fuzz(func(t *testing.T, choice uint8, edits []byte) {
		run := pick(runs(), choice)
		bodies := run.Transcript.Bodies()
		for i, body := range bodies {
			if data := sweep.Edits(edits).Apply(body.Data, i, len(bodies)); !bytes.Equal(data, body.Data) {
				defer func(original checks.Body) { *body = original }(*body)
				*body = *checks.NewBody(body.Source.Name, data)
			}
		}
		render(t, &engine.Result{Protocol: run.Protocol, Transcript: run.Transcript, Report: run.Protocol.Report(run.Transcript)}, "json")
	})
}

// FuzzSavedRun changes the fields of a saved run, opens it, and replays it as a baseline.
func FuzzSavedRun(f *testing.F) {
	var files [][]byte
	for _, run := range runs() {
		var saved bytes.Buffer
		if err := run.WriteHAR(&saved); err != nil {
			f.Fatal(err)
		}
		files = append(files, saved.Bytes())
	}
	if !slices.ContainsFunc(runs(), func(run *engine.Result) bool { return run.Transcript.LeftOut != nil }) {
		f.Fatal("no run is long enough to be trimmed")
	}
	seedEachRun(f)
	f.Fuzz(func(t *testing.T, choice uint8, edits []byte) {
		data := sweep.Edits(edits).Apply(pick(files, choice), 0, 1)
		result, err := protocols.All.Check([]intake.Input{{Name: "run.har", Data: data}}, "", checks.DefaultOptions(), "")
		if err != nil {
			t.Fatal(err)
		}
		render(t, result, "json")
		options := checks.DefaultOptions()
		options.Set(replay.BaselineOption, &checks.RecordingFiles{Files: []checks.File{{Name: "run.har", Data: data}}})
		drive(t, pick(runs(), choice).Protocol.Name, options, nil)
	})
}

// FuzzDriver changes what a server answers in a live run, such as the shapes that it asks for.
func FuzzDriver(f *testing.F) {
	seedEachRun(f)
	f.Fuzz(func(t *testing.T, choice uint8, edits []byte) {
		run := pick(runs(), choice)
		options := run.Transcript.Options
		options.Copy(checks.BaselineName, checks.DefaultOptions())
		options.Decisions = min(options.Decisions, 8)
		drive(t, run.Protocol.Name, options, edits)
	})
}

// drive checks a reference host whose replies are edited, on a simulated clock.
func drive(t *testing.T, name string, options checks.Options, edits sweep.Edits) {
	synctest.Test(t, func(t *testing.T) {
		contract, _ := protocols.All.Find(name)
		host := &editedHost{Host: contract.Reference.New(refhost.Config{}), edits: edits}
		target := engine.Target{URL: contract.Schemes[0] + "://host.invalid", Contract: name, Options: options}
		if host.HTTP != nil {
			target.HTTP = host
		}
		if host.Dialer != nil {
			target.Dialer = host
		}
		if result, err := protocols.All.Live(t.Context(), target); err == nil { // a recording may be of no use
			render(t, result, "json")
		}
	})
}

type editedHost struct {
	refhost.Host
	edits   sweep.Edits
	replies atomic.Int64
}

func (h *editedHost) edit(reply []byte) []byte {
	const period = 8
	return h.edits.Apply(reply, int(h.replies.Add(1)), period)
}

func (h *editedHost) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	response, err := h.HTTP.RoundTrip(ctx, request)
	if err == nil && response.Body != nil {
		response.Body = checks.NewBody("", h.edit(response.Body.Data))
	}
	return response, err
}

func (h *editedHost) Dial(ctx context.Context, url string) (checks.Conn, error) {
	conn, err := h.Dialer.Dial(ctx, url)
	if err != nil {
		return nil, err
	}
	return editedConn{conn, h}, nil
}

type editedConn struct {
	checks.Conn
	host *editedHost
}

func (c editedConn) Receive(ctx context.Context) ([]byte, bool, error) {
	data, isText, err := c.Conn.Receive(ctx)
	return c.host.edit(data), isText, err
}
