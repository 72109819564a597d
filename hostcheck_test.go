package hostcheck_test

import (
	"bytes"
	"net/http/httptest"
	"strings"
	"testing"

	"hostcheck"
	"hostcheck/checks"
	"hostcheck/internal/network/native"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

// live checks a contract's reference host over loopback.
func live(t *testing.T, name string, options checks.Options) *hostcheck.Result {
	t.Helper()
	contract, err := protocols.All.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(native.Handler(contract.Reference.New(refhost.Config{})))
	defer server.Close()
	config := hostcheck.Config{Contract: name, Options: &options}
	result, err := hostcheck.CheckURL(t.Context(), server.Listener.Addr().String(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func reopen(t *testing.T, result *hostcheck.Result, options *checks.Options) *hostcheck.Result {
	t.Helper()
	var saved bytes.Buffer
	if err := result.Write(&saved, hostcheck.HAR); err != nil {
		t.Fatal(err)
	}
	again, err := hostcheck.Check([]hostcheck.Input{{Name: "run.har", Data: saved.Bytes()}}, hostcheck.Config{Options: options})
	if err != nil {
		t.Fatal(err)
	}
	return again
}

func unused(result *hostcheck.Result) string {
	for _, advice := range result.Report.Advice {
		if strings.HasSuffix(advice.ID, "option.unused") {
			return advice.ID + ": " + advice.Message
		}
	}
	return ""
}

func TestAnOptionOfAnotherContractIsNamed(t *testing.T) {
	sweep.SkipIfShort(t)
	for _, test := range []struct {
		contract     string
		own, foreign func(*checks.Options)
		want         string
	}{
		{
			"model-host", func(o *checks.Options) { o.FrameSize, o.EgoSpeed = "16x16", new(5.0) },
			func(o *checks.Options) { o.Observation, o.Evict = "droid", true },
			"option.unused: --evict and --observation were not used",
		},
		{
			"loongforge", func(o *checks.Options) { o.Evict = true },
			func(o *checks.Options) { o.EgoSpeed = new(0.0) }, "lf.option.unused: --ego-speed was not used",
		},
		{
			"openpi", func(o *checks.Options) { o.Deep = true },
			func(o *checks.Options) { o.SpendEpisode = "1" }, "openpi.option.unused: --spend-episode was not used",
		},
		{
			"benchkit", func(o *checks.Options) { o.Decisions = 5 },
			func(o *checks.Options) { o.Deep = true }, "option.unused: --deep was not used",
		},
	} {
		t.Run(test.contract, func(t *testing.T) {
			options := checks.DefaultOptions()
			test.own(&options)
			sound := live(t, test.contract, options)
			if alarm := unused(sound) + unused(reopen(t, sound, nil)) + unused(reopen(t, sound, &options)); alarm != "" {
				t.Errorf("its own options drew %s", alarm)
			}
			test.foreign(&options)
			misused := live(t, test.contract, options)
			for _, result := range []*hostcheck.Result{misused, reopen(t, misused, nil), reopen(t, sound, &options)} {
				if !strings.HasPrefix(unused(result), test.want) || !result.Report.OK {
					t.Errorf("got %q and ok %t, want %q", unused(result), result.Report.OK, test.want)
				}
			}
		})
	}
}

func TestEveryFormatIsWritten(t *testing.T) {
	result := live(t, "openpi", checks.DefaultOptions())
	for format, want := range map[hostcheck.Format]string{
		hostcheck.Text: "PASS: openpi.policy", hostcheck.JSON: `"ok": true`, hostcheck.JUnit: "<testsuites",
		hostcheck.HTML: "<html", hostcheck.Markdown: "### hostcheck", hostcheck.HAR: `"log"`,
	} {
		var out strings.Builder
		if err := result.Write(&out, format); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: no %q, and the error %v", format, want, err)
		}
	}
	if err := result.Write(&bytes.Buffer{}, "pdf"); err == nil {
		t.Error("an unknown format was written")
	}
}

func TestMisuseIsAnError(t *testing.T) {
	misspelt := checks.DefaultOptions()
	misspelt.More = map[string]any{"replan_every": 5}
	for want, config := range map[string]hostcheck.Config{
		"there is no contract":     {Contract: "other"},
		"--deadline-ms must be":    {Options: &checks.Options{}},
		`no option "replan_every"`: {Options: &misspelt},
	} {
		if result, err := hostcheck.Check(nil, config); result != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
