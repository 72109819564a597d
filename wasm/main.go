//go:build js && wasm

// Command wasm is the engine as a Worker runs it. It only translates between
// JavaScript and package bridge; web/src/worker.js is its other half.
package main

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"syscall/js"

	"hostcheck/wasm/internal/bridge"
)

var server = &bridge.Server{Engine: linkedEngine, HTTP: fetcher{}, Dialer: dialer{}, Browser: browser{}}

func main() {
	running := map[int]context.CancelFunc{}
	call := js.FuncOf(func(_ js.Value, args []js.Value) any {
		id, text, blobs, send := args[0].Int(), args[1].String(), args[2], args[3]
		ctx, cancel := context.WithCancel(context.Background())
		running[id] = cancel
		// A callback must not block, since fetch needs the event loop.
		go func() {
			reply := handle(ctx, text, blobs, func(note bridge.Reply) { deliver(send, note, false) })
			cancel()
			delete(running, id)
			deliver(send, reply, true)
		}()
		return nil
	})
	cancel := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if cancel := running[args[0].Int()]; cancel != nil {
			cancel()
		}
		return nil
	})
	js.Global().Call("hostcheckReady", call, cancel)
	select {}
}

func handle(ctx context.Context, text string, blobs js.Value, notify func(bridge.Reply)) bridge.Reply {
	var request bridge.Request
	if err := json.Unmarshal([]byte(text), &request); err != nil {
		return bridge.Reply{Error: err.Error()}
	}
	// WebAssembly memory never shrinks, so a large input takes the room of the one before it.
	if slices.ContainsFunc(request.Inputs, func(input bridge.Input) bool { return input.Size > 4<<20 }) {
		runtime.GC()
	}
	for i := range min(blobs.Length(), len(request.Inputs)) {
		request.Inputs[i].Data = goBytes(blobs.Index(i))
	}
	// Frees the copies in JavaScript now, and not when Go next collects garbage.
	blobs.Set("length", 0)
	return server.Handle(ctx, &request, notify)
}

func deliver(send js.Value, reply bridge.Reply, last bool) {
	// The HTML goes beside the JSON, which saves escaping it.
	html := reply.HTML
	reply.HTML = ""
	text, err := json.Marshal(reply)
	if err != nil {
		text, _ = json.Marshal(bridge.Reply{Error: err.Error()})
	}
	send.Invoke(string(text), html, jsBytes(reply.Data), last)
}

func goBytes(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

func jsBytes(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// await waits for a promise. If ctx ends first it calls abort, which must end the promise.
func await(ctx context.Context, promise js.Value, abort func()) (js.Value, error) {
	var value js.Value
	var err error
	done := make(chan struct{})
	resolve := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(done)
		return nil
	})
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		err = js.Error{Value: args[0]}
		close(done)
		return nil
	})
	defer resolve.Release()
	defer reject.Release()
	promise.Call("then", resolve, reject)
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		abort()
		<-done
		return js.Undefined(), ctx.Err()
	}
}
