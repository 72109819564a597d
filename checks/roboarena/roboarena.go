// Package roboarena describes the wire of RoboArena's policy server: openpi's frames,
// with a declared configuration and an endpoint in each request.
package roboarena

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/openpi"
	"hostcheck/checks/policywire"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/policy"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// ResetReply is the text with which the stock server answers a reset.
const ResetReply = "reset successful"

// Protocol is the wire's checks and driver.
var Protocol = policywire.New(Wire)

// Wire is its description.
var Wire = &policywire.Wire{
	Protocol: checks.Protocol{
		Name: "roboarena", Title: "RoboArena policy server", Contract: "roboarena.policy",
		Usage: checks.Usage{Address: "ws://127.0.0.1:8000"},
	},
	Dialect: "RoboArena", Transport: policywire.ServerFirst, Codec: openpi.Codec, Pings: true,
	Recognise: recognise, Kind: kind,
	Reset:         func(c policywire.Client) wire.Object { return addressed(c, nil, "reset") },
	ResetIsShared: true,
	Observe:       observe, Adapt: countFromZero, StateInForms: true,
	Envelope: func(c policywire.Client, o wire.Object) wire.Object { return addressed(c, o, "infer") },
	Read:     func(v wire.Value) decision.Observation { return decision.ReadObservation(v, "endpoint", "session_id") },
	Actions:  readActions,
	Rules: policywire.Rules{
		Declaration: policywire.Rule{
			Rule:   "The first frame is a map of PolicyServerConfig's fields and no others, with 0 to 2 external cameras and a known action space.",
			Why:    "The client makes a PolicyServerConfig of it, and chooses its cameras and its controller by that.",
			Review: reviewConfig,
		},
		Errors: policywire.Rule{
			Rule: "An observation with the declared cameras gets no traceback.",
			Why:  "The client raises on any text frame, which ends the rollout.",
		},
		Actions: policywire.Rule{
			Rule: "The reply has an ndarray of shape [N,8] under actions, or [N,7] for a cartesian action space.",
			Why:  "The robot takes every row, with the gripper in its last column.",
		},
		Reset: policywire.Rule{
			Rule: "A reset gets one reply that is no traceback. A live run sends it only with --reset.",
			Why:  "The client waits for a reply, and a server that raised has closed the connection.",
		},
		Request: policywire.Rule{
			Rule:   "A client's request decodes, and has an endpoint.",
			Why:    "The server raises KeyError on a request without one.",
			Review: reviewRequest,
		},
	},
}

func recognise(body *checks.Body) string {
	v := body.Value()
	switch packed := v.Format() == wire.Msgpack; {
	case v.Get("needs_wrist_camera").Exists() || v.Get("n_external_cameras").Exists():
		return policywire.RoleDeclaration
	case packed && v.Get("endpoint").Exists() && !v.Get("data").Exists() && slices.Contains([]string{"infer", "reset"}, v.Get("endpoint").Text()),
		packed && v.Get("observation/joint_position").Exists():
		return policywire.RoleRequest
	case packed && v.Get("actions").Exists(), string(bytes.TrimSpace(body.Data)) == ResetReply:
		return policywire.RoleReply
	}
	return ""
}

func kind(request wire.Value) policywire.Kind {
	if request.Get("endpoint").Text() == "reset" {
		return policywire.Reset
	}
	return policywire.Infer
}

func addressed(c policywire.Client, request wire.Object, endpoint string) wire.Object {
	if c.Declaration.Get("needs_session_id").IsTrue() {
		request = request.With("session_id", c.Episode)
	}
	return request.With("endpoint", endpoint)
}

const exterior = "observation/exterior_image_"

// observe makes the observation that a configuration asks for. A field that is left out has the dataclass's default.
func observe(config wire.Value, _ *robot.Robot) (decision.Observation, bool) {
	const largestSide = 1920
	height, width := int64(224), int64(224)
	if size := config.Get("image_resolution"); isResolution(size) {
		height, _ = size.At(0).Int()
		width, _ = size.At(1).Int()
	} else if size.Exists() {
		height, width = 288, 512 // the cameras' own
	}
	var views []string
	if wrist := config.Get("needs_wrist_camera"); !wrist.Exists() || wrist.IsTrue() {
		views = []string{"observation/wrist_image"}
	}
	external, isDeclared := config.Get("n_external_cameras").Int()
	if !isDeclared {
		external = 1
	}
	for i := range min(external, 2) {
		views = append(views, fmt.Sprint(exterior, i+1))
	}
	sides := []string{"_left"}
	if config.Get("needs_stereo_camera").IsTrue() {
		sides = append(sides, "_right")
	}
	var droid robot.Robot
	for _, view := range views {
		for _, side := range sides {
			camera := robot.Camera{Key: view + side, Height: int(min(height, largestSide)), Width: int(min(width, largestSide))}
			droid.Cameras = append(droid.Cameras, camera)
		}
	}
	o := droid.Observation()
	o.Vectors = []decision.Vector{
		openpi.Zeros("observation/joint_position", 7), openpi.Zeros("observation/cartesian_position", 6),
		openpi.Zeros("observation/gripper_position", 1),
	}
	return o, true
}

// countFromZero numbers the external cameras as upstream's test script does. DROID's policies count from 1.
func countFromZero(raised string, o decision.Observation, _ *robot.Robot) (decision.Observation, bool) {
	isFromZero := func(key decision.Key) bool { return strings.HasPrefix(key[0], exterior+"0") }
	if key, _ := policy.MissingKey(raised); !isFromZero(decision.Key{key}) || slices.ContainsFunc(o.Keys(), isFromZero) {
		return o, false
	}
	renumber := strings.NewReplacer(exterior+"1", exterior+"0", exterior+"2", exterior+"1")
	o.Images = slices.Clone(o.Images)
	for i, image := range o.Images {
		o.Images[i].Key = decision.Key{renumber.Replace(image.Key[0])}
	}
	return o, slices.ContainsFunc(o.Keys(), isFromZero)
}

func isResolution(v wire.Value) bool {
	height, _ := v.At(0).Int()
	width, _ := v.At(1).Int()
	return v.Len() == 2 && height > 0 && width > 0
}

var (
	fields = []string{"image_resolution", "needs_wrist_camera", "n_external_cameras", "needs_stereo_camera", "needs_session_id", "action_space"}
	// widths has the columns of each action space, the gripper's included.
	widths = map[string]int{"joint_position": 8, "joint_velocity": 8, "cartesian_position": 7, "cartesian_velocity": 7}
)

func reviewConfig(c *policywire.Call, fs *contract.Findings) {
	const fix = "Send dataclasses.asdict(PolicyServerConfig(...))."
	config := c.Reply.Value()
	if config.Kind() != wire.Map {
		fs.Fail(config, "must be a map, not %s", config).WithFix(fix)
	}
	for key, value := range config.Entries() {
		count, isInteger := value.Int()
		switch name := key.Text(); {
		case !slices.Contains(fields, name):
			fs.Fail(key, "is no field of PolicyServerConfig: the client raises TypeError").WithFix(fix)
		case name == "n_external_cameras" && (!isInteger || count < 0 || count > 2):
			fs.Fail(value, "must be 0, 1 or 2, not %s", value).WithFix("Ask for at most the two external cameras that the robot has.")
		case name == "action_space" && widths[value.Text()] == 0:
			fs.Fail(value, "is %s, which the robot has no controller for", value).
				WithFix("Declare joint_position, joint_velocity, cartesian_position or cartesian_velocity.")
		case name == "image_resolution" && value.Kind() != wire.Null && !isResolution(value):
			fs.Fail(value, "must be a height and a width, or None, not %s", value).WithFix("Declare a pair, such as (224, 224).")
		}
	}
}

func readActions(c *policywire.Call, fs *contract.Findings) *decision.Numbers {
	actions := openpi.Actions(fs, c.Reply.Value(), "actions", `Return {"actions": chunk} from the policy's infer.`)
	if actions == nil {
		return nil
	}
	openpi.NeedArray(fs, c.Reply, actions, "upstream's own test of a server refuses it")
	space := cmp.Or(c.Declaration.Get("action_space").Text(), "joint_position")
	switch width := actions.Width(); {
	case len(actions.Shape) != 2:
		fs.Fail(actions.Value, "has the shape %s, not [N,%d]: the robot takes each item of the first axis for one step", actions, width).
			WithFix("Send the whole chunk, with no batch axis.").WithCode("actions.reshape(-1, actions.shape[-1])")
	case c.Declaration.Exists() && widths[space] != 0 && width != widths[space]:
		fs.Fail(actions.Value, "is %d wide, and the declared action space %s takes %d", width, space, widths[space]).
			WithFix("Send the movement and then the gripper, or declare the action space that the policy has.")
	case width != 7 && width != 8:
		fs.Fail(actions.Value, "is %d wide, and an action space takes 7 or 8", width).WithFix("Send the movement and then the gripper.")
	}
	return actions
}

func reviewRequest(c *policywire.Call, fs *contract.Findings) {
	if request := c.Request.Value(); !request.Get("endpoint").Exists() {
		fs.Missing(contract.Fail, request, "endpoint", "the server raises KeyError", `Add "endpoint": "infer", or use RoboArena's own client.`)
	}
}
