package modelhost

import (
	"strings"

	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

const alpamayo = `{
  "ok": true,
  "family": "alpamayo",
  "camera_profile": "alpamayo-4cam",
  "horizon_s": 6.4,
  "samples": {"session": 1, "openLoop": 6},
  "capabilities": {
    "observation": {
      "frameHistoryOffsetsS": [-0.3, -0.2, -0.1, 0],
      "egoHistoryS": 1.5,
      "planAdoptDelayS": {"first": 0, "later": 0.2}
    }
  }
}
`

const qwenDrive = `{
  "ok": true,
  "family": "qwen-drive",
  "camera_profile": "qwen-drive-3cam",
  "horizon_s": 5,
  "capabilities": {
    "observation": {
      "frameHistoryOffsetsS": [-1.5, -1.0, -0.5, 0],
      "requiresRoute": true,
      "renderOverrides": {"lens.distortion": 0}
    },
    "cameras": {"required": [1, 0, 2]}
  }
}
`

func examples() []refhost.Example {
	sound := answer(motion{speed: 5, curvature: 0.02}.plan(0.1))
	broken := func(name string) []byte {
		return wire.Encode(wire.Msgpack, refhost.Find(faults, name).answer(sound))
	}
	threeMistakes := strings.NewReplacer("-0.3, -0.2, -0.1, 0", "-0.4, -0.3, -0.2, -0.1", "6.4", `"6.4"`, "egoHistoryS", "ego_history_s")
	return []refhost.Example{
		{Title: "A sound declaration (Alpamayo)", File: "healthz.json", Data: []byte(alpamayo)},
		{Title: "A sound declaration (Qwen-Drive)", File: "healthz-qwen-drive.json", Data: []byte(qwenDrive)},
		{Title: "A declaration with three mistakes", File: "healthz-broken.json", Data: []byte(threeMistakes.Replace(alpamayo))},
		{Title: "A sound answer", File: "answer.msgpack", Data: wire.Encode(wire.Msgpack, sound)},
		{Title: "An answer with a NaN", File: "answer-nan.msgpack", Data: broken("nan-waypoint")},
		{Title: "An answer with its batch axes left in", File: "answer-batch-axes.msgpack", Data: broken("batch-axes")},
		{Title: "An answer with a packed numpy array", File: "answer-packed.msgpack", Data: broken("packed-array")},
	}
}
