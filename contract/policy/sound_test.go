package policy

import (
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// TestRobotsOfOtherShapes has, for each way in which sound traffic differs, the mistake that looks most like it.
func TestRobotsOfOtherShapes(t *testing.T) {
	const joints = `[{"range": [-90, 90]}, {"range": [-90, 90]}, {"range": [-90, 90]}, {"name": "gripper", "range": [0, 60]}]`
	const centred = `{"hostcheckRobot": 1, "state": [{"joints": ` + joints + `}], "action": {"joints": ` + joints + `}}`
	const sagging = `{"norm_stats": {"actions": {"q01": [-0.1, 0.002, -0.1], "q99": [0.1, 0.1, 0.1]}}}`
	neutral := `{"norm_stats": {"actions": {"mean": [1, 1` + strings.Repeat(",0", 30) + `], "std": [2, 2` + strings.Repeat(",1", 30) + `]}}}`
	const twoArms = `{"state": [1, 1, 1, 1, 1, 1, 0.4, 2, 2, 2, 2, 2, 2, 0.4]}`
	for _, c := range []struct {
		name, robot, request string
		rows                 [][]float64
		want                 []string
	}{
		{"two arms hold still and grip", "", twoArms, slices.Repeat([][]float64{{1, 1, 1, 1, 1, 1, 0, 2, 2, 2, 2, 2, 2, 0}}, 2), nil},
		{"one of them jumps", "", twoArms, slices.Repeat([][]float64{{1, 1, 1, 1, 1, 1, 0, 2, 3, 2, 2, 2, 2, 0}}, 2), []string{"actions.identical"}},
		{"another pose comes first", "", `{"base_pose": [7, 8], "qpos": [1, 2, 3]}`, [][]float64{{1, 2, 3}, {1, 2, 3}}, nil},
		{"deltas that are never zero", sagging, `{"state": [1, -2, 3]}`, [][]float64{{1, -2, 3}}, nil},
		{"padding that changes nothing", neutral, `{"a": 1}`, [][]float64{{1, 2}}, nil},
		{"a state in pieces", arm, `{"state": [0, 0, 50], "hand": [3]}`, nil, nil},
		{"a state that is short", arm, `{"state": [0, 0, 50], "step": [3]}`, nil, []string{"state.width true"}},
		{"a state of another name", arm, `{"motors": [0.1, -1, 1.4, 30]}`, nil, []string{"state.units"}},
		{"targets near a zero pose", centred, `{"state": [1, -2, 0, 30]}`, [][]float64{{1, -1, 0.5, 30}}, nil},
		{"normalised targets", centred, `{"state": [40, -60, 0, 30]}`, [][]float64{{-1, -1, 0.5, 0}}, []string{"actions.normalised"}},
		{"targets in radians", centred, `{"state": [40, -60, 0, 30]}`, [][]float64{{0.7, -1, 0, 30}}, []string{"actions.units"}},
		{"an empty text beside the prompt", "", `{"prompt": "go", "task_name": ""}`, nil, nil},
		{"an empty prompt beside a text", "", `{"prompt": "", "task_name": "cups"}`, nil, []string{"request.prompt"}},
		{"the profile's key, in a map", `{"hostcheckRobot": 1, "promptKey": "task"}`, `{"a": {"task": "go"}}`, nil, []string{"request.keys true"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, options := Step{Observation: parse(t, wire.JSON, []byte(c.request))}, Options{}
			if c.rows != nil {
				s.Rows = block(c.rows...)
			}
			if c.robot != "" {
				options = describe(t, c.robot)
			}
			expect(t, Review([]Step{s}, options), c.want...)
		})
	}
}

func TestBlackCamerasWithNoRobot(t *testing.T) {
	lastIsBlack := func(o *decision.Observation) { clear(o.Images[len(o.Images)-1].Pixels.Data) }
	expect(t, Review(sending("image wrist_image", lastIsBlack), Options{}), "picture.dark false: wrist_image is all black")
	expect(t, Review(sending("image left_wrist right_wrist", lastIsBlack), Options{}))
}

func TestAnEarlierFrameMayBeThePresentOne(t *testing.T) {
	copied := func(o *decision.Observation) { o.Images[1].Pixels = o.Images[0].Pixels }
	expect(t, Review(sending("image prev_image", copied), Options{}))
	expect(t, Review(sending("image side_image", copied), Options{}), "picture.twice")
}

func TestNaNBesideTheStateIsAdvice(t *testing.T) {
	adding := func(width int) []Step {
		return sending("image", func(o *decision.Observation) {
			numbers := decision.Float32(slices.Repeat([]float64{math.NaN()}, width), int64(width))
			o.Vectors = append(o.Vectors, decision.Vector{Key: decision.Key{"sensor"}, Numbers: numbers})
		})
	}
	expect(t, Review(adding(6), Options{}), "state.finite false: sensor[0] is NaN")
	expect(t, Review(adding(360), Options{}))
}

func TestRowsThatTheClientUnnormalises(t *testing.T) {
	step := Step{Normalised: true, Rows: block([]float64{0.5, -1, -9, 1})}
	expect(t, Review([]Step{step}, describe(t, arm)))
	step.Rows = block([]float64{0, 0, 0, 0})
	expect(t, Review([]Step{step}, describe(t, arm)), "actions.zeros")
}
