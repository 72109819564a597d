//go:build js && wasm

package main

import (
	"context"
	"syscall/js"

	"hostcheck/checks"
	"hostcheck/internal/network/diagnose"
)

// browser is [bridge.Browser] on the Worker's own view of the page.
type browser struct{}

func (browser) Probe(ctx context.Context, probe diagnose.Probe) bool {
	init := map[string]any{"method": probe.Method, "headers": jsHeaders(probe.Header), "mode": "cors"}
	if probe.NoCORS {
		init["mode"] = "no-cors"
	}
	passed, err := fetch(ctx, "probe", probe.URL, init)
	return err == nil && passed.Bool()
}

func (browser) Origin() string { return network().Get("origin").String() }

func (browser) PolicyViolations() int { return network().Call("policyViolations").Int() }

func (browser) Permission(ctx context.Context, name string) string {
	state, err := await(ctx, network().Call("permission", name), func() {})
	if err != nil {
		return ""
	}
	return state.String()
}

func jsHeaders(header checks.Header) []any {
	fields := []any{}
	for _, field := range header {
		fields = append(fields, []any{field.Name, field.Value})
	}
	return fields
}

// network is the object of web/src/network.js.
func network() js.Value { return js.Global().Get("hostcheckNetwork") }
