package loongforge

import (
	"cmp"
	"fmt"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

const (
	checkpoint = "reference://hostcheck"
	latencyMs  = 0.25
	horizon    = 10
	// maxEpisodes bounds the cache of a server that clients never reset.
	maxEpisodes = 10_000
)

type cached struct {
	rows [][]float64
	next int
}

func (h *host) declare() wire.Object {
	if h.dialect == spec.OpenPI {
		return wire.Obj()
	}
	metadata := wire.Obj("protocol_version", spec.Version, "action_dim", cmp.Or(h.width, 20), "action_unnormalization", "model_predict_action",
		"supports_preempt", false, "framework", "loongforge", "model_type", spec.XVLA, "ckpt_path", checkpoint, "random_init", false,
		"action_horizon", 30, "chunk_execute_steps", horizon)
	for _, field := range h.metadata {
		metadata = metadata.With(field.Key.(string), field.Value)
	}
	return metadata
}

func envelope(r spec.Request, ok bool) wire.Object {
	var id any = "default"
	if v := r.Value.Get("request_id"); v.Exists() {
		id = wire.Raw(v.Raw())
	}
	status := "error"
	if ok {
		status = "ok"
	}
	return wire.Obj("status", status, "ok", ok, "type", r.ReplyType(), "request_id", id)
}

func refuse(r spec.Request, message string) wire.Object {
	return envelope(r, false).With("error", wire.Obj("message", message))
}

func (h *host) route(r spec.Request) (reply wire.Object, exception string) {
	id := r.Payload.Get("episode_id")
	switch {
	case r.WrongVersion:
		return refuse(r, fmt.Sprintf("this server speaks version 1.0, not %s", r.Value.Get("protocol_version"))), ""
	case r.Type == spec.Ping:
		return envelope(r, true), ""
	case r.Infers():
		return h.infer(r), ""
	case r.Type != spec.Reset:
		return refuse(r, fmt.Sprintf("there is no request of the type %s", r.Value.Get("type"))), ""
	case r.Payload.Kind() != wire.Map || id.Len() > 0:
		return nil, "TypeError: a reset needs a map with a plain episode_id"
	case !spec.Truthy(id):
		return refuse(r, "a reset needs an episode_id"), ""
	}
	if !h.keepsCache {
		delete(h.cache, h.key(r))
	}
	return envelope(r, true).With("data", wire.Obj("episode_id", wire.Raw(id.Raw()))), ""
}

func (h *host) key(r spec.Request) string {
	if h.sharesCache {
		return ""
	}
	id := r.Payload.Get("episode_id")
	return cmp.Or(id.Text(), string(id.Raw()), "default")
}

func (h *host) infer(r spec.Request) wire.Object {
	var fs contract.Findings
	r.Review(&fs, false)
	if fs.Failed() {
		return refuse(r, fs.List[0].Message)
	}
	flag := func(name string) bool { return spec.Truthy(r.Payload.Get(name)) && h.ignores != name }
	disabled, key := flag("disable_action_cache") || h.noCache, h.key(r)
	var latency any
	entry := h.cache[key]
	if disabled || entry == nil || entry.next == len(entry.rows) {
		entry, latency = &cached{rows: h.chunk(horizon, cmp.Or(h.width, 20))}, latencyMs
	}
	if len(h.cache) >= maxEpisodes {
		clear(h.cache)
	}
	if !disabled {
		h.cache[key] = entry
	}
	rows := entry.rows[entry.next : entry.next+1]
	entry.next++
	if flag("return_action_chunk") || h.wholeChunk {
		rows = entry.rows
	}
	step, _ := r.Payload.Get("episode_step").Int()
	return envelope(r, true).With("data", wire.Obj("actions", h.pack(rows), "inference_latency_ms", latency,
		"request_id", fmt.Sprintf("reference-%s-%d", key, step)))
}
