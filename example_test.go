package hostcheck_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"hostcheck"
	"hostcheck/checks"
)

func ExampleCheck() {
	declaration := hostcheck.Input{Name: "healthz.json", Data: []byte(`{"ok": true, "protocol": "simforge.model-host/v2"}`)}
	result, err := hostcheck.Check([]hostcheck.Input{declaration}, hostcheck.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Report.Contract, "ok:", result.Report.OK)
	fmt.Println(result.Report.Check("health.shape").Status)
	// Output:
	// simforge.model-host/v1 ok: false
	// fail
}

func ExampleCheckURL() {
	// In a test of your own server, this is its handler.
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()

	options := checks.DefaultOptions()
	options.DeadlineMs = 5000
	config := hostcheck.Config{Contract: "model-host", Options: &options, Token: "a-test-token"}
	result, err := hostcheck.CheckURL(context.Background(), server.URL, config)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, check := range result.Report.Checks {
		if check.Status == checks.Fail {
			fmt.Println(check.ID, "failed")
		}
	}
	fmt.Println("exit status", result.Report.ExitStatus())
	// Output:
	// health.reachable failed
	// exit status 1
}

// A saved run gives the same verdict later, with no server.
func ExampleResult_Write() {
	server := httptest.NewServer(http.NotFoundHandler())
	result, err := hostcheck.CheckURL(context.Background(), server.URL, hostcheck.Config{Contract: "model-host"})
	server.Close()
	if err != nil {
		log.Fatal(err)
	}
	var saved bytes.Buffer
	if err := result.Write(&saved, hostcheck.HAR); err != nil {
		log.Fatal(err)
	}
	again, err := hostcheck.Check([]hostcheck.Input{{Name: "run.har", Data: saved.Bytes()}}, hostcheck.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Report.Summary.Fail, again.Report.Summary.Fail)
	// Output: 1 1
}

func ExampleProtocols() {
	first := hostcheck.Protocols()[0]
	fmt.Println(first.Name, "at", first.Address, "takes --rig:", first.Takes("rig"))
	// Output: model-host at http://127.0.0.1:8765 takes --rig: true
}
