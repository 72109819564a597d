package loongforge

import (
	"cmp"
	"math"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// The values of model_type that have a payload builder upstream.
const (
	Pi05    = "pi05"
	XVLA    = "xvla"
	GR00T   = "gr00tn1d6"
	LingBot = "lingbot_va"
)

const mockEnv = "vla_eval_mock_policy_server"

// Metadata is what a server's first frame declares. A size is 0 when it is undeclared or not valid.
type Metadata struct {
	Value wire.Value
	// Model is the model_type, in lower case as on the wire.
	Model string
	Mock  bool
	// Width is D, Horizon is H, and Views is the number of cameras that the model needs.
	Width, Horizon, Views int
}

func size(v wire.Value) int {
	if n, ok := v.Finite(); ok && n >= 1 && n <= math.MaxInt32 && n == math.Trunc(n) {
		return int(n)
	}
	return 0
}

// ReadMetadata reads a first frame, which may be absent or wrong.
func ReadMetadata(v wire.Value) Metadata {
	m := Metadata{
		Value: v, Model: strings.ToLower(v.Get("model_type").Text()), Mock: v.Get("env").Text() == mockEnv,
		Width: size(v.Get("action_dim")), Horizon: size(v.Get("action_horizon")), Views: size(v.Get("num_camera_views")),
	}
	if cut := size(v.Get("chunk_execute_steps")); cut > 0 {
		m.Horizon = min(cut, cmp.Or(m.Horizon, cut))
	}
	m.Horizon = cmp.Or(size(v.Get("action_chunk_size")), m.Horizon)
	if m.Model == LingBot {
		m.Views = cmp.Or(m.Views, 2)
	}
	return m
}

// ReviewVersion judges the one field that the stock client reads.
func (m Metadata) ReviewVersion(fs *contract.Findings) {
	const reason, fix = "the stock client gives up at once", `Send "protocol_version": "1.0", as a string, at the top of the first frame.`
	switch v := m.Value.Get("protocol_version"); {
	case v.Text() == Version:
	case v.Exists():
		fs.Fail(v, `must be the string "1.0", not %s: %s`, v, reason).WithFix(fix).WithEdit(v, `"1.0"`)
	default:
		f := fs.Missing(contract.Fail, m.Value, "protocol_version", reason, fix)
		switch dialect, _ := Identify(m.Value); {
		case Has(m.Value.Get("data"), "protocol_version") || Has(m.Value.Get("metadata"), "protocol_version"):
			f.WithFix("Send the metadata as a bare map, with no envelope around it.")
		case dialect == OpenPI:
			f.Fix += " If this is an openpi server, check it as the contract openpi."
		case dialect == StarVLA || dialect == RoboArena:
			f.Fix += " This looks like a " + string(dialect) + " server, which LoongForge's client cannot use."
		}
	}
}

// ReviewJSONSafe finds what json.dumps refuses.
func (m Metadata) ReviewJSONSafe(fs *contract.Findings) {
	const reason = "LIBERO and CALVIN write the metadata out as JSON, and crash on it"
	walk(m.Value, func(v wire.Value) bool {
		if split(v).marker.Exists() {
			fs.Fail(v, "is an ndarray, %s: %s", arrayName{v}, reason).WithFix("Send a plain list.").WithCode("array.tolist()")
			return false
		}
		if v.Kind() == wire.Bytes || v.Kind() == wire.Ext {
			fs.Fail(v, "is %s, which JSON cannot hold: %s", v, reason).WithFix("Send it as a string.")
		}
		for key := range v.Entries() {
			if key.Kind() == wire.Bytes {
				fs.Fail(key, "has a bin key: %s", reason).WithFix("Use str keys. Only a packed array has bin keys.")
				return false
			}
		}
		return true
	})
}

// arrayName describes a packed array, which it reads only if a finding is listed.
type arrayName struct{ wire.Value }

func (n arrayName) String() string {
	a, _ := ndarray.Read(n.Value)
	return a.String()
}

// ReviewFields judges the types of the known fields.
func (m Metadata) ReviewFields(fs *contract.Findings) {
	var all contract.Findings
	Schema.Check(&all, "Metadata", m.Value)
	for _, f := range all.List {
		if f.Path != "protocol_version" { // ReviewVersion's
			fs.Add(*f)
		}
	}
	fs.Omitted += all.Omitted
	for _, name := range []string{"available_unnorm_keys", "action_keys", "state_keys"} {
		if v := m.Value.Get(name); v.Exists() && !allStrings(v) {
			fs.Warn(v, "must be an array of strings, not %s", v).WithFix("Send a list of names.")
		}
	}
	if Has(m.Value, "protocol_version") && !m.Value.Get("action_chunk_size").Exists() && !m.Value.Get("action_horizon").Exists() && m.Horizon == 0 {
		fs.Missing(contract.Warn, m.Value, "action_horizon", "with no action_chunk_size either, nobody can tell how long a chunk is",
			`Add "action_horizon", the number of rows that one run of the model gives.`)
	}
}

func allStrings(list wire.Value) bool {
	for _, item := range list.Items() {
		if item.Kind() != wire.String {
			return false
		}
	}
	return list.Kind() == wire.Array
}

// ReviewWeights warns of a server whose scores would mean nothing.
func (m Metadata) ReviewWeights(fs *contract.Findings) {
	const fix = "Serve a real checkpoint before you read any score."
	switch random, path := m.Value.Get("random_init"), m.Value.Get("ckpt_path"); {
	case m.Mock:
		fs.Warn(m.Value.Get("env"), "names LoongForge's mock, which returns random actions: its scores mean nothing").WithFix(fix)
	case random.IsTrue():
		fs.Warn(random, "is true: the model has no weights, so its scores mean nothing").WithFix(fix)
	case strings.HasPrefix(path.Text(), "random_init://"):
		fs.Warn(path, "is %s: the model has no weights, so its scores mean nothing", path).WithFix(fix)
	}
}
