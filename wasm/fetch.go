//go:build js && wasm

package main

import (
	"context"
	"syscall/js"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// fetcher is [checks.HTTP] on the browser's fetch.
type fetcher struct{}

func (fetcher) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	init := map[string]any{"method": request.Method, "headers": jsHeaders(request.Header)}
	if request.Body != nil {
		init["body"] = jsBytes(request.Body.Data)
	}
	answer, err := fetch(ctx, "request", request.URL, init)
	if err != nil {
		return nil, err
	}
	if failure := failureOf(answer.Get("failure").String()); failure != nil {
		return nil, failure
	}
	response := &checks.Response{
		Status:    answer.Get("status").Int(),
		Body:      checks.NewBody("", goBytes(answer.Get("body"))),
		Elapsed:   time.Duration(answer.Get("elapsedMs").Float() * float64(time.Millisecond)),
		Preflight: answer.Get("preflight").Bool(),
	}
	answer.Delete("body")
	for fields, i := answer.Get("headers"), 0; i < fields.Length(); i++ {
		field := fields.Index(i)
		response.Header = append(response.Header, checks.HeaderField{Name: field.Index(0).String(), Value: field.Index(1).String()})
	}
	return response, nil
}

// fetch calls a function of network.js that ctx can abort.
func fetch(ctx context.Context, function, url string, init map[string]any) (js.Value, error) {
	if err := ctx.Err(); err != nil {
		return js.Undefined(), err
	}
	controller := js.Global().Get("AbortController").New()
	init["signal"] = controller.Get("signal")
	return await(ctx, network().Call(function, url, init, wire.MaxMessage), func() { controller.Call("abort") })
}

func failureOf(kind string) *checks.Failure {
	switch kind {
	case "":
		return nil
	case "redirect":
		return &checks.Failure{Kind: checks.Redirected, Message: "the host answered with a redirect, whose status and target the browser hides"}
	case "too-large":
		return checks.AnswerTooLarge()
	case "dropped":
		return &checks.Failure{Kind: checks.Dropped, Message: "the connection broke before the answer was whole"}
	}
	return &checks.Failure{Kind: checks.Blocked, Message: "the browser blocked the request, or could not reach the host"}
}
