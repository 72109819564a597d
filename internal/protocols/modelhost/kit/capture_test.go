//go:build unix

package kit_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/har"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/network/native"
	"hostcheck/internal/protocols"
	"hostcheck/internal/protocols/modelhost/kit"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

const token = `a-token-with-$(text)-"in"-it`

func small() checks.Options {
	options := checks.DefaultOptions()
	options.FrameSize = "16x16"
	return options
}

func pasted(declaration string) *checks.Transcript {
	document := &checks.Document{Role: modelhost.RoleDeclaration, Body: checks.NewBody("paste", []byte(declaration))}
	return &checks.Transcript{Contract: "model-host", Options: small(), Documents: []*checks.Document{document}}
}

func reference(fault string) http.Handler {
	return native.Handler(protocols.All.Contracts[0].Reference.New(refhost.Config{Fault: fault, Token: token}))
}

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func live(t *testing.T, url string, options checks.Options) *engine.Result {
	t.Helper()
	result, err := protocols.All.Live(t.Context(), engine.Target{URL: url, Token: token, Options: options, HTTP: native.HTTP{}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// unpack unpacks a transcript's kit into a folder of its own, and gives the command that runs it.
func unpack(t *testing.T, transcript *checks.Transcript, args ...string) *exec.Cmd {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := kit.Capture(transcript)
	must(err)
	unpacked, err := gzip.NewReader(bytes.NewReader(file.Data))
	must(err)
	dir, archive := filepath.Join(t.TempDir(), "a folder"), tar.NewReader(unpacked)
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() { //nolint:errorlint // Next returns io.EOF itself
		must(err)
		data, err := io.ReadAll(archive)
		must(err)
		path := filepath.Join(dir, header.Name)
		must(os.MkdirAll(filepath.Dir(path), 0o700))
		must(os.WriteFile(path, data, 0o600))
	}
	command := exec.CommandContext(t.Context(), "sh", append([]string{filepath.Join(dir, "hostcheck-capture", "capture.sh")}, args...)...)
	command.Dir, command.Env = dir, append(os.Environ(), "SIMFORGE_MODEL_HOST_TOKEN="+token)
	command.Stdout, command.SysProcAttr = new(bytes.Buffer), &syscall.SysProcAttr{Setpgid: true}
	command.Stderr = command.Stdout
	return command
}

// saved judges what a command that has ended saved, without knowing the token.
func saved(t *testing.T, command *exec.Cmd) *engine.Result {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(command.Dir, "hostcheck-run.har"))
	if err != nil || !json.Valid(data) {
		t.Fatalf("%v\n%s\n%.2000s", err, command.Stdout, data)
	}
	result, err := protocols.All.Check([]intake.Input{{Name: "run.har", Data: data}}, "", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func capture(t *testing.T, transcript *checks.Transcript, args ...string) *engine.Result {
	t.Helper()
	command := unpack(t, transcript, args...)
	_ = command.Run() // the saved run says how it ended
	return saved(t, command)
}

func statuses(result *engine.Result) map[string]checks.Status {
	found := map[string]checks.Status{"error": checks.Status(result.Report.Error)}
	for _, check := range result.Report.Checks {
		found[check.ID] = check.Status
	}
	return found
}

func TestACaptureHasTheStatusesOfALiveRun(t *testing.T) {
	sweep.SkipIfShort(t)
	for _, fault := range sweep.Sample(append([]refhost.Fault{{Status: checks.Pass}}, protocols.All.Contracts[0].Reference.Faults...)) {
		if fault.Status == "" || strings.HasPrefix(fault.Check, "host.") {
			continue // advice only, or for the deep probes, which the script does not send
		}
		t.Run(fault.Name, func(t *testing.T) {
			options := small()
			if fault.Tune != nil {
				fault.Tune(&options)
			}
			want := live(t, serve(t, reference(fault.Name)), options)
			source := want.Transcript
			if !kit.Available(source) {
				source = live(t, serve(t, reference("")), options).Transcript
			}
			got := capture(t, source, serve(t, reference(fault.Name)))
			if want.Transcript.IsReplay() { // the script sends its own requests, which no baseline has the answers to
				if _, isCompared := statuses(got)[fault.Check]; isCompared || !got.Report.OK || !source.IsReplay() {
					t.Errorf("got %v", statuses(got))
				}
				return
			}
			switch status := got.Report.Check(fault.Check).Status; {
			case fault.Check == "invoke.deadline": // a busy machine may make an earlier call late too
				if status == checks.Pass {
					t.Errorf("%s passes", fault.Check)
				}
			case source != want.Transcript: // the declaration broke after the kit was made, which the script cannot judge
				if status != checks.Fail || got.Report.Summary.Fail != want.Report.Summary.Fail {
					t.Errorf("got %v", statuses(got))
				}
			case !maps.Equal(statuses(got), statuses(want)):
				t.Errorf("got  %v\nwant %v", statuses(got), statuses(want))
			}
		})
	}
}

// recorder is a sound host with a session id of its own, which notes its calls.
type recorder struct {
	opening  []byte
	onInvoke func(*http.Request)
	mu       sync.Mutex
	calls    []string
}

const declaration = `{"ok": true, "family": "f", "camera_profile": "qwen-drive-3cam", "note": {"camera_profile": "}"},
 "capabilities": {"cameras": {}, "observation": {"frameHistoryOffsetsS": [-1e0, -0.30000000000000004, -0.0], "egoHistoryS": 0.7, "requiresRoute": true}}}`

func (h *recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	h.mu.Lock()
	h.calls = append(h.calls, r.Method+" "+r.URL.Path)
	h.mu.Unlock()
	w.Header().Set("X-Echo", r.Header.Get("Authorization"))
	switch {
	case r.URL.Path == "/healthz":
		fmt.Fprint(w, declaration)
	case r.URL.Path == "/v1/sessions":
		_, _ = w.Write(h.opening)
	case r.Method == http.MethodPost && h.onInvoke != nil:
		h.onInvoke(r)
	default:
		http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusBadRequest)
	}
}

func (h *recorder) count(call string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(h.calls), func(c string) bool { return c != call }))
}

func TestASessionIDStaysText(t *testing.T) {
	sweep.SkipIfShort(t)
	const awkward = "a b/../$(touch ran)`touch ran`;'\"\\%41?x#{1,2}[1-2]\n\t-o é€🚗"
	decoy := wire.Obj("sessionId", "nested")
	for name, c := range map[string]struct {
		opening []byte
		id      string
	}{
		"awkward": {wire.Encode(wire.JSON, wire.Obj("model", decoy, "sessionId", awkward, "gpu", decoy)), awkward},
		"escaped": {[]byte(`{"sessionId" : "\u00e9\u20ac\ud83d\ude97\u0041\/\b\f\r" , "ok": true}`), "é€🚗A/\b\f\r"},
		"number":  {[]byte(`{"sessionId": 17, "ok": true}`), "17"},
		"msgpack": {wire.Encode(wire.Msgpack, wire.Obj("sessionId", awkward)), awkward},
	} {
		host := &recorder{opening: c.opening}
		command := unpack(t, pasted(declaration), serve(t, host)+"/healthz")
		if err := command.Run(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, command.Stdout)
		}
		if host.count("POST /v1/sessions") != 2 || host.count("DELETE /v1/sessions/"+c.id) != 2 {
			t.Errorf("%s: %q", name, host.calls)
		}
		if _, err := os.Stat(filepath.Join(command.Dir, "ran")); err == nil {
			t.Errorf("%s: the id was run", name)
		}
	}
}

func TestAnEchoedTokenIsNotSaved(t *testing.T) {
	const plain = "a-token-that-the-host-echoes"
	command := unpack(t, pasted(declaration), serve(t, &recorder{opening: []byte(`{"sessionId": "` + plain + `"}`)}))
	command.Env = append(command.Env, "SIMFORGE_MODEL_HOST_TOKEN="+plain)
	if err := command.Run(); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(filepath.Join(command.Dir, "hostcheck-run.har"))
	everything := fmt.Sprint(command.Stdout, string(data))
	for _, body := range saved(t, command).Transcript.Bodies() {
		everything += string(body.Data)
	}
	if strings.Contains(everything, plain) || !strings.Contains(everything, "refused Bearer "+strings.Repeat("*", len(plain))) {
		t.Error(everything)
	}
}

// echoer is a host that gives the bearer back in every way, and a cookie of its own.
func echoer(w http.ResponseWriter, r *http.Request) {
	const cookie = "cookie-Zq-0123456789"
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	spellings := []string{
		bearer, url.QueryEscape(bearer), url.QueryEscape(url.QueryEscape(bearer)), cookie,
		strings.NewReplacer("/", "%2f", "+", "%2b").Replace(bearer), strings.NewReplacer("+", "&#43;", "/", "&#x2F;").Replace(bearer),
	}
	w.Header().Set("Set-Cookie", "sid="+cookie+"; HttpOnly")
	w.Header().Set("X-Trace", "trace-Zq")
	w.Header().Set("Location", "http://Zq@h/login?state=Zq")
	reply := wire.Obj("sessionId", "s", "said", strings.Join(spellings, "\n"))
	switch {
	case r.URL.Path == "/healthz":
		fmt.Fprint(w, declaration)
	case strings.HasSuffix(r.URL.Path, "/invoke"):
		_, _ = w.Write(wire.Encode(wire.Msgpack, wire.Obj("speed", 1.5, "count", 70_000, "reply", reply)))
	default:
		fmt.Fprint(w, strings.NewReplacer("/", `\/`, "+", `\u002B`).Replace(string(wire.Encode(wire.JSON, reply))))
	}
}

func TestNoSpellingOfATokenAndNoCookieIsSaved(t *testing.T) {
	for _, secret := range []string{"Zq/a+b-0123456789=", "Zq/+1"} {
		command := unpack(t, pasted(declaration), serve(t, http.HandlerFunc(echoer)))
		command.Env = append(command.Env, "SIMFORGE_MODEL_HOST_TOKEN="+secret)
		if err := command.Run(); err != nil {
			t.Fatal(err, command.Stdout)
		}
		data, _ := os.ReadFile(filepath.Join(command.Dir, "hostcheck-run.har"))
		file, err := har.Read(data) // as it was written, before the engine's own masks
		if err != nil {
			t.Fatal(err)
		}
		everything := fmt.Sprint(command.Stdout)
		for _, x := range file.Transcript.Exchanges {
			everything += fmt.Sprintln(x.Response.Header, string(x.Body().Data))
			if !x.Body().Value().Exists() {
				t.Errorf("a mask broke %q", x.Body().Data)
			}
		}
		if strings.Contains(everything, "Zq") || !strings.Contains(everything, "{Set-Cookie ***}") {
			t.Error(everything)
		}
	}
}

func TestAShortTokenChangesNoStatusOfACapture(t *testing.T) {
	sweep.SkipIfShort(t)
	want := live(t, serve(t, reference("")), small())
	for _, secret := range []string{"1", "ok", "json"} {
		host := protocols.All.Contracts[0].Reference.New(refhost.Config{Token: secret})
		command := unpack(t, want.Transcript, serve(t, native.Handler(host)))
		command.Env = append(command.Env, "SIMFORGE_MODEL_HOST_TOKEN="+secret)
		_ = command.Run()
		if got := statuses(saved(t, command)); !maps.Equal(got, statuses(want)) {
			t.Errorf("%s: %v", secret, got)
		}
	}
}

func TestCtrlCClosesTheSessionAndSavesTheRun(t *testing.T) {
	waiting := make(chan struct{})
	host := &recorder{opening: []byte(`{"sessionId": "s"}`), onInvoke: func(r *http.Request) { close(waiting); <-r.Context().Done() }}
	command := unpack(t, pasted(declaration), serve(t, host))
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	<-waiting
	// A terminal signals the whole group.
	if err := syscall.Kill(-command.Process.Pid, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait()
	report := saved(t, command).Report
	if host.count("DELETE /v1/sessions/s") != 1 || host.count("POST /v1/sessions") != 1 {
		t.Errorf("%q", host.calls)
	}
	if !strings.Contains(report.Error, "cancelled") || report.Check("invoke.accepted").Status != checks.Skipped || command.ProcessState.ExitCode() != 2 {
		t.Errorf("%v: %+v", command.ProcessState, report)
	}
}

func TestTheTokenIsInNoArgumentOfCurl(t *testing.T) {
	curl, err := exec.LookPath("curl")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	spy := fmt.Sprintf("#!/bin/sh\nprintf '%%s\\n' \"$*\" >>%q\nexec %q \"$@\"\n", filepath.Join(dir, "arguments"), curl)
	if err := os.WriteFile(filepath.Join(dir, "curl"), []byte(spy), 0o700); err != nil {
		t.Fatal(err)
	}
	command := unpack(t, live(t, serve(t, reference("")), small()).Transcript)
	command.Env = append(command.Env, "PATH="+dir+":"+os.Getenv("PATH"))
	_ = command.Run()
	arguments, _ := os.ReadFile(filepath.Join(dir, "arguments"))
	if !saved(t, command).Report.Complete || len(arguments) == 0 || bytes.Contains(arguments, []byte(token)) {
		t.Errorf("%s\n%s", command.Stdout, arguments)
	}
}

func TestAKitForAnotherDeclarationBlamesNoHost(t *testing.T) {
	for from, to := range map[string]string{"qwen-drive-3cam": "alpamayo-4cam", "-1e0": "-2", "0.7": "0.8", `Route": true`: `Route": false`} {
		host := &recorder{}
		report := capture(t, pasted(strings.Replace(declaration, from, to, 1)), serve(t, host)).Report
		if !strings.Contains(report.Error, "download the kit again") || report.Summary.Fail > 0 || host.count("POST /v1/sessions") > 0 {
			t.Errorf("%s: %q, %+v", to, report.Error, report.Summary)
		}
	}
}

func TestHostsThatGiveNoWholeAnswer(t *testing.T) {
	untrusted, gone := httptest.NewTLSServer(http.NotFoundHandler()), httptest.NewServer(nil)
	defer untrusted.Close()
	urls := map[string]checks.FailureKind{
		gone.URL: checks.Unreachable, untrusted.URL: checks.Unreachable,
		serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") })): checks.Dropped,
		serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
				_, err = w.Write(chunk)
			}
		})): checks.TooLarge,
	}
	gone.Close()
	for url, want := range urls {
		exchanges := capture(t, pasted(declaration), url).Transcript.Exchanges
		if len(exchanges) != 1 || exchanges[0].Failure == nil || exchanges[0].Failure.Kind != want {
			t.Errorf("want %s, got %+v", want, exchanges[0])
		}
	}
}

func TestNoFilesWithoutOneSoundDeclaration(t *testing.T) {
	two := pasted(declaration)
	two.Documents = append(two.Documents, pasted(strings.Replace(declaration, "0.7", "0.8", 1)).Documents...)
	for want, transcript := range map[string]*checks.Transcript{
		"paste one first": pasted("[]"), "mend it first": pasted(strings.Replace(declaration, "-0.0", "-0.1", 1)), "differ": two,
	} {
		_, errKit := kit.Capture(transcript)
		_, errStarter := kit.Starter(transcript)
		if kit.Available(transcript) || !strings.Contains(fmt.Sprint(errKit), want) || !strings.Contains(fmt.Sprint(errStarter), want) {
			t.Errorf("want %q, got %v and %v", want, errKit, errStarter)
		}
	}
	huge := pasted(declaration)
	huge.Options.Decisions, huge.Options.FrameSize = 1000, "1920x1080"
	if _, err := kit.Capture(huge); !strings.Contains(fmt.Sprint(err), "limit") {
		t.Errorf("a kit of 300 MB: %v", err)
	}
}
