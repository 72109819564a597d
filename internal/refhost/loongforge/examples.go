package loongforge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

func example(title, file string, message any) refhost.Example {
	return refhost.Example{Title: title, File: file, Data: wire.Encode(wire.Msgpack, message)}
}

func indented(title, file string, message wire.Object) refhost.Example {
	var text bytes.Buffer
	_ = json.Indent(&text, wire.Encode(wire.JSON, message), "", "  ") // Encode's JSON is valid
	return refhost.Example{Title: title, File: file, Data: append(text.Bytes(), '\n')}
}

func tinyImage(dialect spec.Dialect) wire.Object {
	return dialect.Pack("uint8", []int{2, 2, 3}, []byte("\xff\x00\x00\x00\xff\x00\x00\x00\xff\xff\xff\xff"))
}

func examples() []refhost.Example {
	h := newHost(spec.LoongForge)
	reply := func(actions any) wire.Object {
		return envelope(spec.Request{Type: spec.Infer}, true).With("data", wire.Obj("actions", actions, "inference_latency_ms", 41.5))
	}
	chunk := h.chunk(horizon, 7)
	return []refhost.Example{
		indented("Sound metadata", "metadata.json", h.declare()),
		indented("Metadata with a float version", "metadata-float-version.json", h.declare().With("protocol_version", 1.0)),
		example("A sound chunk of actions", "chunk.reply.msgpack", reply(h.pack(chunk))),
		example("A reply whose array has str keys", "str-keys.reply.msgpack",
			reply(wire.Obj("__ndarray__", true, "dtype", "float32", "shape", []int{1, 7}, "data", make([]byte, 28)))),
		example("A request that only the mock takes", "mock-only.request.msgpack", spec.Envelope(spec.Infer, "default",
			wire.Obj("episode_id", "demo", "images", wire.Obj("primary", tinyImage(h.dialect)), "instruction", "pick up the cube"))),
		{Title: "A crash", File: "crash.reply.txt", Data: crash("torch.OutOfMemoryError: CUDA out of memory")[0].data},
	}
}

func openpiExamples() []refhost.Example {
	h := newHost(spec.OpenPI)
	timing := wire.Obj("infer_ms", 41.5)
	sound, broken := h.chunk(horizon, 7), h.chunk(horizon, 7)
	broken[4][2] = math.NaN()
	return []refhost.Example{
		indented("A sound reply, as JSON", "reply.json", wire.Obj("actions", lists(h.dialect, rounded(h.chunk(4, 7))), "server_timing", timing)),
		example("A sound reply", "sound.reply.msgpack", wire.Obj("actions", h.pack(sound), "server_timing", timing)),
		example("A reply with NaN", "nan.reply.msgpack", wire.Obj("actions", h.pack(broken), "server_timing", timing)),
		example("A request whose image has str keys", "str-keys.request.msgpack", wire.Obj("prompt", "pick up the cube",
			"observation/image", wire.Obj("__ndarray__", true, "data", make([]byte, 12), "dtype", "|u1", "shape", []int{2, 2, 3}))),
		{Title: "The log of a client that lost its server during a first compile", File: "client.log.txt", Data: []byte(keepaliveLog)},
		{Title: "The requests of a client whose wrist camera froze, and whose front one changed size", File: "requests.txt", Data: frozenCamera()},
	}
}

// frozenCamera is what a client printed at a Python prompt: six requests, in hex.
func frozenCamera() (session []byte) {
	picture := func(side, shade int) wire.Object {
		return spec.OpenPI.Pack("|u1", []int{side, side, 3}, bytes.Repeat([]byte{byte(shade), 99, 200}, side*side))
	}
	for step := range 6 {
		request := wire.Obj("observation/image", picture(5+step/5, step), "observation/wrist_image", picture(5, 50), "prompt", "pick up the cube")
		session = fmt.Appendf(session, ">>> print(sent[%d].hex())\n%x\n", step, wire.Encode(wire.Msgpack, request))
	}
	return session
}

const keepaliveLog = `Traceback (most recent call last):
  File "main.py", line 24, in <module>
    chunk = policy.infer(observation)["actions"]
  File "openpi_client/websocket_client_policy.py", line 47, in infer
    response = self._ws.recv()
websockets.exceptions.ConnectionClosedError: sent 1011 (internal error) keepalive ping timeout; no close frame received
`

func rounded(rows [][]float64) [][]float64 {
	for _, row := range rows {
		for i, number := range row {
			row[i] = math.Round(number*1000) / 1000
		}
	}
	return rows
}
