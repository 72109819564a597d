package benchkit

import (
	"hostcheck/checks"
	"hostcheck/internal/refhost"
)

const ofRecord = "It judges a run's record, which no server writes."

var noFault = map[string]string{
	"envelope.request":   "It judges a client's request.",
	"open.busy":          "A live run never asks, since a faulty server would lose a second episode.",
	"lifecycle.finished": "It is the client that has to finish a session, and hostcheck always does.",
	"record.files":       ofRecord,
	"record.manifest":    ofRecord,
	"record.episode":     ofRecord,
	"record.counters":    ofRecord,
	"record.schedule":    ofRecord,
	"record.usage":       ofRecord,
	"record.summary":     ofRecord,
	"report.outcome":     ofRecord,
}

const observations = "reset step"

var faults = []fault{
	{Fault: refhost.Fails("status-400", "http.status", "sends its errors with HTTP 400"), head: func(r *checks.Response, refused bool) {
		if refused {
			r.Status = 400
		}
	}},
	{Fault: refhost.Fails("chunked", "http.framing", "sends its replies in chunks"), head: func(r *checks.Response, _ bool) {
		r.Header = append(r.Header.Without("Content-Length"), checks.HeaderField{Name: "Transfer-Encoding", Value: "chunked"})
	}},
	{
		Fault: refhost.Warns("cacheable", "http.headers", "leaves out Cache-Control: no-store"),
		head:  func(r *checks.Response, _ bool) { r.Header = r.Header.Without("Cache-Control") },
	},
	{Fault: refhost.Fails("no-auth", "http.auth", "serves callers with no token"), lax: "401"},
	{Fault: refhost.Warns("any-path", "http.route", "answers on every path"), lax: "404"},
	{Fault: refhost.Fails("nan-reward", "json.strict", "writes NaN as a reward"), ops: "step", path: "result.transition.reward", value: "NaN"},
	{Fault: refhost.Fails("null-error", "envelope.response", "adds error: null to a result"), ops: "metrics", path: "error", value: "null"},
	{Fault: refhost.Fails("no-echo", "envelope.echo", "leaves request_id null in its errors"), ops: "error", path: "request_id", value: "null"},
	{Fault: refhost.Fails("error-message", "error.shape", "adds a message to an error"), ops: "error", path: "error.message", value: `"not now"`},
	{Fault: refhost.Warns("own-code", "error.code", "refuses a step past the cap with a code of its own"), endless: true, pastCap: "budget_exceeded"},
	{Fault: refhost.Fails("lenient-json", "probe.json", "serves a request with a duplicate key"), lax: "service_request_failed"},
	{Fault: refhost.Fails("lenient-envelope", "probe.envelope", "serves any envelope"), lax: "invalid_envelope"},
	{Fault: refhost.Fails("any-server-id", "probe.identity", "ignores server_id"), lax: "server_identity_mismatch"},
	{Fault: refhost.Fails("extra-params", "probe.unknown", "ignores unknown parameters"), lax: "invalid_fields"},
	{Fault: refhost.Fails("any-episode", "probe.unknown", "opens an episode that is not scheduled"), lax: "unknown_episode"},

	{Fault: refhost.Fails("extra-key", "describe.fields", "adds a key to its description"), ops: "describe", path: "result.capabilities", value: "{}"},
	{
		Fault: refhost.Fails("mixed-dialects", "describe.fields", "has the short budget, but not the rest of dialect D"),
		ops:   "describe", path: "result.budget", value: `{"max_policy_calls":null,"environment_step_cap":6}`,
	},
	{
		Fault: refhost.Warns("changing-description", "describe.stable", "describes itself differently the second time"),
		ops:   "describe", from: 2, path: "result.source.uptime_s", value: "2",
	},
	{
		Fault: refhost.Fails("changing-id", "describe.stable", "makes a new server_id for the second describe"),
		ops:   "describe", from: 2, path: "result.server_id", value: `"another"`,
	},
	{
		Fault: refhost.Fails("unpinned", "spec.descriptor", "leaves source_revision blank"),
		ops:   "describe", path: "result.descriptor.source_revision", value: `""`,
	},
	{
		Fault: refhost.Fails("short-bounds", "spec.action", "declares two upper bounds for three components"),
		ops:   "describe", path: "result.action_spec.high", value: "[1.0,1.0]",
	},
	{Fault: refhost.Fails("float-size", "spec.action", "writes the action's size as 3.0"), ops: "describe", path: "result.action_spec.size", value: "3.0"},
	{
		Fault: refhost.Warns("unnamed-action", "spec.action.documented", "gives its action's components no names"),
		ops:   "describe", path: "result.action_spec.names", value: "[]",
	},
	{
		Fault: refhost.Fails("privileged", "spec.observation", "declares privileged observations"),
		ops:   "describe", path: "result.observation_spec.privileged", value: "true",
	},
	{Fault: refhost.Fails("budget-product", "spec.budget", "has a decision budget that does not multiply out"), ops: "describe", path: "result.budget",
		value: `{"budget_mode":"decisions","max_policy_calls":4,"replan_interval":2,"environment_step_cap":6}`},
	{
		Fault: refhost.Fails("repeated-episode", "spec.episodes", "schedules two episodes under one id"),
		ops:   "describe", path: "result.episodes.1.id", value: `"reach-0"`,
	},

	{Fault: refhost.Fails("open-tells-seed", "open.result", "adds the seed to the result of open"), ops: "open", path: "result.seed", value: "7"},
	{Fault: refhost.Fails("second-attempt", "open.once", "lets an episode be opened again"), lax: "episode_already_claimed"},
	{
		Fault: refhost.Fails("passed-through", "obs.fields", "passes the simulator's reward through in the observation"),
		ops:   observations, path: "result.observation.reward", value: "0.0",
	},
	{
		Fault: refhost.Fails("blank-instruction", "obs.fields", "gives no instruction at reset"),
		ops:   "reset", path: "result.observation.instruction", value: `""`,
	},
	{Fault: refhost.Fails("step-from-one", "obs.step", "counts the reset as step 1"), ops: "reset", path: "result.observation.step", value: "1"},
	{
		Fault: refhost.Fails("png-image", "obs.images", "sends a PNG file, not raw pixels"),
		ops:   observations, path: "result.observation.images.top.data", value: `"iVBORw0KGgoAAAANSUhEUg=="`,
	},
	{
		Fault: refhost.Fails("channels-first", "obs.images", "sends an image with its channels first"),
		ops:   observations, path: "result.observation.images.top.shape", value: "[3,48,64]",
	},
	{
		Fault: refhost.Warns("turning-camera", "obs.images.stable", "swaps a camera's height and width after reset"),
		ops:   "step", path: "result.observation.images.wrist.shape", value: "[40,30,3]",
	},
	{
		Fault: refhost.Fails("long-state", "obs.state", "appends the mark's position to the state"),
		ops:   observations, path: "result.observation.state", value: "[-0.8,0.6,1.0,0.26,-0.14]",
	},
	{
		Fault: refhost.Fails("stale-feedback", "obs.feedback", "acknowledges the first control at every step"),
		ops:   "step", path: "result.observation.control_feedback.control_target", value: "1",
	},
	{
		Fault: refhost.Warns("leaked-pose", "obs.leak", "puts an object's pose and the seed in metadata"),
		ops:   observations, path: "result.observation.metadata", value: `{"objects":{"mark":{"pos":[0.26,-0.14]}},"reset_seed":7}`,
	},
	{
		Fault: refhost.Advises("told-target", "obs.hint", "puts the target in metadata"),
		ops:   observations, path: "result.observation.metadata.target", value: "[0.26,-0.14]",
	},
	{Fault: refhost.Fails("integer-flag", "transition.fields", "writes terminated as 0"), ops: "step", path: "result.transition.terminated", value: "0"},
	{Fault: refhost.Fails("clips", "action.vector", "clips an action that is out of bounds"), lax: "out_of_bounds"},
	{Fault: refhost.Fails("any-length", "action.refused", "executes an action of the wrong length"), lax: "invalid_length"},
	{Fault: refhost.Fails("receipt-skips", "action.receipt", "names a later sequence in a receipt"), ops: "receipt", path: "error.next_sequence", value: "3"},
	{
		Fault: refhost.Warns("no-receipt", "action.receipt", "advertises receipts, and sends none"),
		ops:   "receipt", path: "error", value: `{"code":"invalid_action"}`,
	},
	{Fault: refhost.Fails("replays", "sequence.strict", "executes a sequence twice"), lax: "invalid_sequence"},
	{Fault: refhost.Fails("steps-after-the-end", "lifecycle.state", "serves any operation in any state"), lax: "invalid_session_state"},
	{Fault: refhost.Warns("endless", "budget.cap", "runs on past its step cap"), endless: true},
	{
		Fault: refhost.Fails("score-as-success", "metrics.success", "reports its partial score as success"),
		ops:   "metrics", path: "result.metrics.success", value: "0.76",
	},
	{
		Fault: refhost.Fails("absolute-path", "finish.inventory", "names an artifact by its absolute path"),
		ops:   "finish", path: "result.artifacts.controls", value: `"/srv/run/logs/controls.jsonl"`,
	},
	{
		Fault: refhost.Fails("close-fails", "finish.cleanup", "fails to close its simulator"),
		ops:   "finish", path: "result.cleanup_error", value: `"native_close_failed"`,
	},
	{
		Fault: refhost.Warns("forgetful-finish", "finish.repeat", "names no artifacts at a second finish"),
		ops:   "finish", from: 2, path: "result.artifacts", value: "{}",
	},
	{
		Fault: refhost.Fails("stale-hash", "artifact.read", "hashes a file before it is written"),
		ops:   "finish", path: "result.files.1.sha256", value: `"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"`,
	},
}
