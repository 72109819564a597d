package lean_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/protocols/lean"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

var own = lean.Engine.Contracts[0]

// varying matches what differs from run to run: random ids.
var varying = regexp.MustCompile(`hostcheck-[0-9a-f]{4,16}`)

func smallFrames() checks.Options {
	options := checks.DefaultOptions()
	options.FrameSize = "64x48"
	return options
}

// agree asks both engines, and reports whether the lean one answered. If it did, its answer must be the whole one's.
func agree(t *testing.T, name string, ask func(*engine.Engine) (*engine.Result, error)) bool {
	t.Helper()
	words := func(result *engine.Result, err error) string {
		if err != nil {
			return err.Error()
		}
		// The order in which several clients are served is a matter of chance, and shows in the evidence.
		if result.Transcript.Options.Has("clients") {
			verdict := fmt.Sprint(result.Report.Summary)
			for _, advice := range result.Report.Advice {
				verdict += " " + advice.ID
			}
			return verdict
		}
		text, err := json.Marshal([]any{result.Report, result.Transcript.Guessed})
		if err != nil {
			t.Fatal(err)
		}
		return varying.ReplaceAllString(string(text), "")
	}
	result, err := ask(lean.Engine)
	if errors.Is(err, engine.ErrNeedsWhole) {
		return false
	}
	if got, want := words(result, err), words(ask(protocols.All)); got != want {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		from := max(same-100, 0)
		t.Errorf("%s:\nlean  …%.300s\nwhole …%.300s", name, got[from:], want[from:])
	}
	return true
}

func checking(contract string, options checks.Options, inputs ...intake.Input) func(*engine.Engine) (*engine.Result, error) {
	return func(e *engine.Engine) (*engine.Result, error) { return e.Check(inputs, contract, options, "") }
}

func examples(contract engine.Contract) (inputs []intake.Input) {
	for _, example := range contract.Reference.Examples() {
		inputs = append(inputs, intake.Input{Name: example.File, Data: example.Data})
	}
	return inputs
}

// testInputs reads every file under a testdata folder of the module.
func testInputs(t *testing.T) (inputs []intake.Input) {
	t.Helper()
	err := filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".tools", "node_modules", "bin"}, entry.Name()):
			return filepath.SkipDir
		case entry.IsDir() || !strings.Contains(path, "testdata"):
			return nil
		}
		data, err := os.ReadFile(path)
		inputs = append(inputs, intake.Input{Name: filepath.ToSlash(path), Data: data})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}

func TestEveryTestInputGetsTheWholeEnginesReportOrNone(t *testing.T) {
	sweep.SkipIfShort(t)
	t.Parallel()
	inputs, options, declaration := testInputs(t), checks.DefaultOptions(), examples(own)[0]
	for _, contract := range protocols.All.Contracts {
		inputs = append(inputs, examples(contract)...)
	}
	answered := 0
	for _, input := range inputs {
		if agree(t, input.Name, checking("", options, input)) {
			answered++
		}
		cut, fixed := input, input
		cut.Data, fixed.Role = input.Data[:len(input.Data)*2/3], "answer"
		agree(t, input.Name+", cut short", checking("", options, cut))
		agree(t, input.Name+", as an answer", checking(own.Name, options, fixed))
		agree(t, input.Name+", beside a declaration", checking("", options, declaration, input))
	}
	t.Logf("the lean engine answered for %d of %d inputs", answered, len(inputs))
	if answered == 0 || answered == len(inputs) {
		t.Error("the inputs must show both outcomes")
	}
}

func TestItsOwnExamplesAndTheirTyposNeedNoOtherEngine(t *testing.T) {
	t.Parallel()
	inputs := examples(own)
	declaration := inputs[0].Data
	for _, text := range [][]byte{
		bytes.Replace(declaration, []byte(","), nil, 1),
		bytes.TrimRight(declaration, "}\n "),
		[]byte("$ curl -i localhost:8765/healthz\nHTTP/1.1 200 OK\nContent-Type: application/json\n\n" + string(declaration)),
		[]byte(`{'ok': True, 'camera_profile': 'alpamayo-4cam'}`),
	} {
		inputs = append(inputs, intake.Input{Name: "paste", Data: text})
	}
	for _, input := range inputs {
		if !agree(t, input.Name, checking("", checks.DefaultOptions(), input)) {
			t.Errorf("%s needs the whole engine: %.200s", input.Name, input.Data)
		}
	}
}

func TestOtherContractsAndTheirOptionsNeedTheWholeEngine(t *testing.T) {
	t.Parallel()
	for _, contract := range protocols.All.Contracts[1:] {
		for _, input := range examples(contract) {
			if agree(t, input.Name, checking("", checks.DefaultOptions(), input)) {
				t.Errorf("the lean engine judged %s", input.Name)
			}
		}
		if _, err := lean.Engine.Find(contract.Name); !errors.Is(err, engine.ErrNeedsWhole) {
			t.Errorf("%s: %v", contract.Name, err)
		}
	}
	options := checks.DefaultOptions()
	options.Evict = true
	if agree(t, "--evict", checking("", options, examples(own)[0])) {
		t.Error("the lean engine took an option of another contract")
	}
}

func TestEveryFaultGetsTheSameReportInADemoLiveAndSaved(t *testing.T) {
	t.Parallel()
	synctest.Test(t, everyFault) // whose clock gives two runs the same times
}

func everyFault(t *testing.T) {
	for _, fault := range sweep.Sample(append([]refhost.Fault{{}}, own.Reference.Faults...)) {
		var saved bytes.Buffer
		var options checks.Options
		demo := func(e *engine.Engine) (*engine.Result, error) {
			result, err := e.Demo(t.Context(), engine.Target{Contract: own.Name, Options: smallFrames()}, fault.Name)
			if err == nil && e.Lean {
				options, err = result.Transcript.Options, result.WriteHAR(&saved)
			}
			return result, err
		}
		var tuned checks.Options
		if fault.Tune != nil {
			fault.Tune(&tuned)
		}
		if answered := agree(t, "demo "+fault.Name, demo); answered == tuned.Deep {
			t.Fatalf("the lean engine answered for the demo of %q: %t", fault.Name, answered)
		}
		if tuned.Deep {
			continue
		}
		if !agree(t, "saved "+fault.Name, checking("", checks.DefaultOptions(), intake.Input{Name: "run.har", Data: saved.Bytes()})) {
			t.Errorf("the saved run of %q needs the whole engine", fault.Name)
		}
		answered := agree(t, "live "+fault.Name, func(e *engine.Engine) (*engine.Result, error) {
			host := own.Reference.New(refhost.Config{Fault: fault.Name})
			return e.Live(t.Context(), engine.Target{URL: "http://host.invalid", Options: options, HTTP: host.HTTP})
		})
		if !answered && fault.Name == "" {
			t.Error("a sound host needs the whole engine")
		}
	}
}

// recorder notes each request on its way to a host, which may speak no HTTP.
type recorder struct {
	host    checks.HTTP
	methods []string
}

func (r *recorder) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	r.methods = append(r.methods, request.Method)
	if r.host == nil {
		return nil, &checks.Failure{Kind: checks.Blocked, Message: "blocked"}
	}
	return r.host.RoundTrip(ctx, request)
}

func TestAnotherKindOfServerIsOnlyReadBeforeTheWholeEngineTakesOver(t *testing.T) {
	t.Parallel()
	for _, contract := range protocols.All.Contracts[1:] {
		for _, url := range []string{"http://host.invalid", contract.Schemes[0] + "://host.invalid"} {
			seen := &recorder{host: contract.Reference.New(refhost.Config{}).HTTP}
			_, err := lean.Engine.Live(t.Context(), engine.Target{URL: url, Options: smallFrames(), HTTP: seen})
			changes := slices.ContainsFunc(seen.methods, func(method string) bool { return method != "GET" })
			if !errors.Is(err, engine.ErrNeedsWhole) || changes {
				t.Errorf("%s at %s: %v, after %v", contract.Name, url, err, seen.methods)
			}
		}
	}
}
