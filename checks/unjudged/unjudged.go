// Package unjudged tells the servers that hostcheck knows and has no checks for,
// so that they are named and not failed as something else.
package unjudged

import (
	"context"
	"strings"

	"hostcheck/checks"
)

// Server is a kind of server that is only named.
type Server struct {
	// Name completes "this is …".
	Name string
	// Advice says what to check instead, if there is something.
	Advice string
	// Detect is as a [checks.Protocol]'s.
	Detect func(context.Context, *checks.Survey) string
}

// Servers lists them.
var Servers = []Server{
	{Name: "a ZeroMQ port, such as a GR00T policy server's", Detect: zeroMQ},
	{Name: "a gRPC port, such as a LeRobot policy server's", Detect: grpc},
	{Name: "an OpenVLA server, or one with the same route", Detect: openVLA},
	{
		Name: "the health port of a LoongForge server", Detect: loongForgeHealth,
		Advice: "Give the server's WebSocket port as the address, and this one as --health-port",
	},
}

// zeroMQ reads the signature that every ZMTP peer sends unasked: 0xff, eight bytes of padding, and 0x7f.
func zeroMQ(ctx context.Context, survey *checks.Survey) string {
	if first := survey.Health(ctx).Failure.Greeting(); len(first) == 10 && first[0] == 0xff && first[9] == 0x7f {
		return "the server greets in ZeroMQ's protocol"
	}
	return ""
}

// grpc reads the SETTINGS frame with which an HTTP/2 server starts: a length of
// three bytes, type 4, no flags, and stream 0. Over TLS the request itself is HTTP/2, and is answered.
func grpc(ctx context.Context, survey *checks.Survey) string {
	health := survey.Health(ctx)
	if first := health.Failure.Greeting(); len(first) >= 9 && string(first[3:9]) == "\x04\x00\x00\x00\x00\x00" {
		return "the server speaks only HTTP/2"
	}
	if health.HeaderHas("Content-Type", "application/grpc") {
		return "the server answers with application/grpc"
	}
	return ""
}

// openVLA finds the route by a GET, which it refuses. A POST would run the model.
func openVLA(ctx context.Context, survey *checks.Survey) string {
	if survey.Health(ctx).Status() != 404 {
		return ""
	}
	base := strings.TrimSuffix(survey.URL(), "/act")
	status := func(path string) int { return survey.Ask(ctx, checks.Call{Method: "GET", URL: base + path}).Status() }
	// A model host that has lost its /healthz may have kept an /act beside its sessions.
	if status("/act") == 405 && status("/v1/sessions") == 404 {
		return "the server has POST /act, and no /healthz"
	}
	return ""
}

func loongForgeHealth(ctx context.Context, survey *checks.Survey) string {
	if body := survey.Health(ctx).Body().Value(); body.Len() == 2 && body.Get("ready").Exists() && body.Get("ckpt_path").Exists() {
		return "GET /healthz gives only ready and ckpt_path"
	}
	return ""
}
