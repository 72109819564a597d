package benchkit_test

import (
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

func TestKeysThatNameHiddenState(t *testing.T) {
	expectEach(t, benchkit.ReviewLeaks, `{"reward":1,"metadata":{"ee_pose":[],"objects":2,"arm":{"pos":[]}}}`, cases{
		`metadata.object_pose=[]`:                  "warn: metadata.object_pose looks like an object's pose",
		`metadata.objects=[{"cube":{"pos":[]}}]`:   "warn: metadata.objects[0].cube.pos looks like an object's pose",
		`metadata.objects={"count":2}`:             "",
		`metadata.oracle={"seed":1}`:               "warn: metadata.oracle looks like oracle data",
		`control_feedback={"score":1}`:             "warn: control_feedback.score looks like a score",
		`metadata={"aSeed":1,"zSeed":1,"seedA":1}`: "warn: metadata.aSeed|warn: metadata.zSeed|warn: metadata.seedA",
		`metadata={"seedZ":1,"seed~":1,"seed_":1}`: `warn: metadata.seedZ|warn: metadata["seed~"]|warn: metadata.seed_`,
		`metadata={"seeda":1,"seedz":1,"SEEDZ":1}`: "",
	})
}

func TestNamesThatMayBeHints(t *testing.T) {
	expectEach(t, func(fs *contract.Findings, v wire.Value) { benchkit.Hints(fs, v, v.Get("names")) }, `{"metadata":{"pos":1},"names":["ee_pos"]}`, cases{
		`metadata.goal=1`:       "warn: metadata.goal may tell the policy where the goal is",
		`metadata.target_pos=1`: "warn: metadata.target_pos may tell",
		`metadata.target_fps=1`: "",
		// This one is a leak, and has that warning.
		`metadata.target_object_pos=1`: "",
		`names=["x","object_pos"]`:     `warn: names[1] is "object_pos", which looks like an object's pose`,
	})
}
