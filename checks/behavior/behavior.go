// Package behavior describes the wire of BEHAVIOR-1K's policy server: openpi's frames,
// with one step in each reply and a reset that is not answered.
//
//nolint:misspell // the contract is spelt as its makers spell it
package behavior

import (
	"bytes"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/openpi"
	"hostcheck/checks/policywire"
	robots "hostcheck/checks/robot"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/loongforge"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// Width is that of the action of the challenge's robot, the R1 Pro, with its default controllers.
const Width = 23

// Protocol is the wire's checks and driver.
var Protocol = policywire.New(Wire)

// Wire is its description.
var Wire = &policywire.Wire{
	Protocol: checks.Protocol{
		Name: "behavior", Title: "BEHAVIOR-1K policy server", Contract: "behavior.policy",
		Usage: checks.Usage{Address: "ws://127.0.0.1:8000"},
	},
	Dialect: "BEHAVIOR-1K", Transport: policywire.ServerFirst, Codec: openpi.Codec, Pings: true,
	Robot:     robots.Wire{Alpha: true},
	Recognise: recognise, Kind: kind, Unanswered: isReset,
	Reset:         func(policywire.Client) wire.Object { return wire.Obj("reset", true) },
	ResetIsShared: true,
	Observe:       observe, StateInForms: true,
	// The evaluator's keys are fixed, and an exception is not sent, so there is nothing to search for.
	Adapt: func(_ string, o decision.Observation, _ *robot.Robot) (decision.Observation, bool) { return o, false },
	Read:  read, Raised: raised, Actions: readAction,
	ServerMs: func(reply wire.Value) wire.Value { return reply.Get("server_timing", "infer_ms") },
	Rules: policywire.Rules{
		Declaration: policywire.Rule{
			Rule: "A binary frame of msgpack arrives before the client has sent anything.",
			Why:  "The client waits for it and unpacks it, though it reads nothing in it.",
		},
		Errors: policywire.Rule{
			Rule: "An observation gets no traceback, and no close with code 1011.",
			Why:  "After that close the client connects again and sends the same observation, for ever.",
		},
		Actions: policywire.Rule{
			Rule: "The reply has one step under action, as an ndarray. Another width than the R1 Pro's 23 warns.",
			Why:  "The client gives it to torch.from_numpy, and the simulator takes all of it for one step.",
		},
		Reset: policywire.Rule{
			Rule: "A reset gets no reply, and the next observation is served. A live run sends it only with --reset.",
			Why:  "The client reads nothing after a reset, so it would take a reply for its next action.",
		},
		Request: policywire.Rule{
			Rule:   "A client's request decodes, and only a reset has the key reset.",
			Why:    "The server takes any request with that key for a reset, whatever its value, and sends no reply.",
			Review: reviewRequest,
		},
	},
}

func recognise(body *checks.Body) string {
	v := body.Value()
	if v.Kind() != wire.Map || v.Format() != wire.Msgpack && !body.Printed {
		return ""
	}
	for key := range v.Entries() {
		if bytes.HasSuffix(key.Bytes(), []byte("::proprio")) || bytes.HasPrefix(key.Bytes(), []byte("observation/")) {
			return policywire.RoleRequest
		}
	}
	_, isPacked := ndarray.Read(v.Get("action"))
	switch {
	case v.Len() == 0:
		return policywire.RoleDeclaration
	case v.Len() == 1 && isReset(v), v.Get("prompt").Exists():
		return policywire.RoleRequest
	case v.Get("server_timing").Exists() || isPacked:
		return policywire.RoleReply
	}
	return ""
}

func isReset(request wire.Value) bool { return request.Get("reset").Exists() }

func kind(request wire.Value) policywire.Kind {
	if isReset(request) {
		return policywire.Reset
	}
	return policywire.Infer
}

// observe makes what the evaluator sends with its default wrapper. A team may use another, so it is a guess.
func observe(wire.Value, *robot.Robot) (decision.Observation, bool) {
	var r1 robot.Robot
	for _, link := range []string{"zed_link", "left_realsense_link", "right_realsense_link"} {
		r1.Cameras = append(r1.Cameras, robot.Camera{Key: "robot_r1::robot_r1:" + link + ":Camera:0::rgb", Height: 224, Width: 224})
	}
	firstTask := decision.Float64([]float64{0}, 1)
	firstTask.DType = "int64" // zero has the same bytes
	return decision.Observation{Images: r1.Observation().Images, Vectors: []decision.Vector{
		openpi.Zeros("robot_r1::proprio", 256), openpi.Zeros("robot_r1::cam_rel_poses", 21),
		{Key: decision.Key{"task_id"}, Numbers: firstTask},
	}}, false
}

// read leaves out the maps of depth and of segments, which are no pictures though their keys name a camera.
func read(request wire.Value) decision.Observation {
	o := decision.ReadObservation(request)
	o.Images = slices.DeleteFunc(o.Images, func(image decision.Image) bool { return image.Pixels != nil && len(image.Pixels.Shape) < 3 })
	return o
}

func raised(c *policywire.Call) string {
	if c.Reply == nil && c.Close != nil && c.Close.Code == 1011 {
		return "an exception that only the server's log shows (it closed with code 1011)"
	}
	return ""
}

// Relative knows openpi's server in a replay, since the two greet alike. That one reads none
// of the evaluator's keys, and sends its traceback.
func Relative(t *checks.Transcript) (contract, sign string) {
	if !t.IsReplay() {
		return "", ""
	}
	for _, d := range Protocol.Decisions(t) {
		key, isInput := loongforge.MissingKey([]byte(d.Raised), d.Request.Value())
		if isInput && !strings.Contains(d.Raised, "omnigibson") {
			return "openpi", "it asks for the key " + wire.Quote(key) + " in a traceback, as openpi's does"
		}
	}
	return "", ""
}

func readAction(c *policywire.Call, fs *contract.Findings) *decision.Numbers {
	action := openpi.Actions(fs, c.Reply.Value(), "action", `Answer {"action": step}.`)
	if action == nil {
		return nil
	}
	openpi.NeedArray(fs, c.Reply, action, "torch.from_numpy raises TypeError")
	if action.Rows() != 1 {
		fs.Fail(action.Value, "has the shape %s, not [%d]: the simulator takes all of it for one step", action, action.Width()).
			WithFix("Keep the chunk on the server, and send one row for each observation.")
	} else if action.Width() != Width {
		fs.Warn(action.Value, "is %d wide, and the R1 Pro takes %d with its default controllers", action.Width(), Width).
			WithFix("Send the base, the torso, and each arm with its gripper, or give the evaluator your own controllers.")
	}
	return action
}

func reviewRequest(c *policywire.Call, fs *contract.Findings) {
	if request := c.Request.Value(); isReset(request) && !request.Get("reset").IsTrue() && request.Len() > 1 {
		fs.Fail(request.Get("reset"), "makes this observation a reset, whatever its value: the server sends no reply, and the client waits for ever").
			WithFix(`Leave the key out, and send {"reset": True} alone.`)
	}
}
