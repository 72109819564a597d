package robot

import (
	"encoding/json"
	"reflect"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/robot"
)

func TestJointsAreFoundUnderTheirKeyOnTheWire(t *testing.T) {
	arm := []spec.Joint{{Name: "elbow", Range: &spec.Interval{Low: -90, High: 90}}, {Name: "grip"}}
	robot := spec.Robot{State: []spec.Vector{{Key: "observation.state", Joints: arm}}, Action: &spec.Vector{Key: "action", Joints: arm}}
	sent := decision.Observation{Vectors: []decision.Vector{{Key: decision.Key{"state"}, Numbers: decision.Float32([]float64{0, 0}, 2)}}}
	options := checks.DefaultOptions()
	if got := jointsOf(options, sent); got.State != nil || got.Action != nil {
		t.Errorf("with no robot: %+v", got)
	}
	options.Set(Option, json.RawMessage(robot.Profile()))
	drawn := []checks.Joint{{Name: "elbow", Trained: &picture.Band{Low: -90, High: 90}}, {Name: "grip"}}
	want := checks.Joints{State: map[string][]checks.Joint{"state": drawn}, Action: drawn}
	if got := jointsOf(options, sent); !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}
