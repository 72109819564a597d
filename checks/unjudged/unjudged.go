// Package unjudged tells the servers that hostcheck knows and has no checks for,
// so that they are named and not failed as something else.
package unjudged

import (
	"context"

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
	{
		Name: "a ZeroMQ port", Detect: zeroMQ,
		Advice: "If it is a GR00T policy server's, check it with the command and --contract gr00t: a page cannot speak ZeroMQ",
	},
	{Name: "a gRPC port, such as a LeRobot policy server's", Detect: grpc},
	{
		Name: "the health port of a LoongForge server", Detect: loongForgeHealth,
		Advice: "Give the server's WebSocket port as the address, and this one as --health-port",
	},
}

func zeroMQ(ctx context.Context, survey *checks.Survey) string {
	if survey.GreetsAsZeroMQ(ctx) {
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

func loongForgeHealth(ctx context.Context, survey *checks.Survey) string {
	if body := survey.Health(ctx).Body().Value(); body.Len() == 2 && body.Get("ready").Exists() && body.Get("ckpt_path").Exists() {
		return "GET /healthz gives only ready and ckpt_path"
	}
	return ""
}
