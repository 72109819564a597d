package exercise

import (
	"fmt"
	"math"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// Each function here is an exercise's departure. It reads a message that has
// passed the checks, and its words follow "That passes, but".

// near reports whether a value is a number, but for rounding such as that of 3 * 0.1.
func near(value wire.Value, want float64) bool {
	got, ok := value.Finite()
	return ok && math.Abs(got-want) < 1e-6
}

func observed(declaration wire.Value, key string) wire.Value {
	return declaration.Get("capabilities", "observation", key)
}

func fourFrames(declaration wire.Value) string {
	list := observed(declaration, "frameHistoryOffsetsS")
	if list.Len() != 4 {
		return "it asks for " + checks.Plural(list.Len(), "frame") + ", and the model reads four"
	}
	for i, offset := range list.Items() {
		if !near(offset, -0.5*float64(3-i)) {
			return "these frames are not half a second apart"
		}
	}
	return ""
}

func sixPlans(declaration wire.Value) string {
	switch session := declaration.Get("samples", "session"); {
	case !session.Exists():
		return "it no longer declares the six plans of a decision"
	case !near(session, 6):
		return "the host returns six plans, not " + session.String()
	}
	return ""
}

func longestDelay(declaration wire.Value) string {
	switch later := observed(declaration, "planAdoptDelayS").Get("later"); {
	case !later.Exists():
		return "with no delay declared, the plans take effect at once"
	case !near(later, 0.4):
		return "the contract allows a longer delay than " + later.String() + " s"
	}
	return ""
}

func noDistortion(declaration wire.Value) string {
	if !near(observed(declaration, "renderOverrides").Get("lens.distortion"), 0) {
		return "the model would get distorted images"
	}
	return ""
}

func withRoute(declaration wire.Value) string {
	if !observed(declaration, "requiresRoute").IsTrue() {
		return "the model still gets no route"
	}
	return ""
}

// onePlan wants the plan that every answer here should have: five waypoints, 0.5 m apart along x.
// astray words a waypoint that is elsewhere.
func onePlan(answer wire.Value, astray string) string {
	plans := answer.Get("trajectories")
	if plans.Len() != 1 {
		return fmt.Sprintf("it has %d plans, and the model made one", plans.Len())
	}
	plan := plans.At(0)
	if plan.Len() != 5 {
		return fmt.Sprintf("the plan has %d waypoints, and the model made five", plan.Len())
	}
	for i, point := range plan.Items() {
		onTheGround := point.Len() == 2 || near(point.At(2), 0)
		if !near(point.At(0), 0.5*float64(i+1)) || !near(point.At(1), 0) || !onTheGround {
			return fmt.Sprintf("waypoint %d, %s, %s", i+1, point, astray)
		}
	}
	return ""
}

func samePlan(answer wire.Value) string {
	return onePlan(answer, "is not where the model put it")
}

func statedCadence(answer wire.Value) string {
	if !answer.Get("dt_s").Exists() {
		return "dt_s is gone, and should be put back as it was"
	}
	return samePlan(answer)
}

func straightAhead(answer wire.Value) string {
	return onePlan(answer, "is not where 5 m/s straight ahead takes the car, with 0.1 s for each waypoint")
}
