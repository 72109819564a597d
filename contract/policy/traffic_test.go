package policy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
)

// rig is a kind of robot, with the travel of its joints. The last is the gripper.
type rig struct {
	name          string
	travel        [][2]float64
	inDegrees     bool
	deltas        bool // the actions on the wire are small steps
	openpi        bool // the statistics are quantiles of deltas, and the server adds the state
	still         bool
	padding       bool // a third camera is zeros
	channelsFirst bool
}

var (
	smallArm = [][2]float64{{-110, 110}, {-105, 60}, {-95, 100}, {10, 100}, {-160, 160}, {0, 100}}
	largeArm = [][2]float64{{-2, 2}, {-1.2, 1.5}, {-2, 2}, {-2.9, -0.5}, {-2, 2}, {0.6, 3.5}, {-2.5, 2.5}, {0, 1}}
	halfPair = [][2]float64{{-1, 1}, {-1.6, 0.5}, {0.2, 1.6}, {-1.5, 1.5}, {-1.2, 1.4}, {-1.5, 1.5}, {0, 1}}
	rigs     = []rig{
		{name: "6 joints in degrees", travel: smallArm, inDegrees: true, padding: true},
		{name: "holding still", travel: smallArm, inDegrees: true, still: true},
		{name: "8 joints in radians", travel: largeArm},
		{name: "two arms", travel: slices.Concat(halfPair, halfPair), channelsFirst: true},
		{name: "deltas on the wire", travel: largeArm, deltas: true},
		{name: "openpi's deltas", travel: largeArm, openpi: true, padding: true},
	}
)

// moment is a decision before it is packed, so that a mistake can change it.
type moment struct {
	front, wrist decision.Numbers
	state        []float64
	rows         [][]float64
	prompt       string
	elapsed      time.Duration
}

type run struct {
	rig
	random  *rand.Rand
	robot   *robot.Robot
	moments []moment
}

const side, chunk = 16, 10

func (r *run) between(low, high float64) float64 { return low + (high-low)*r.random.Float64() }

func joint(name string, low, high float64) robot.Joint {
	return robot.Joint{Name: name, Range: &robot.Interval{Low: low, High: high}, Mean: new((low + high) / 2), Std: new((high - low) / 4)}
}

// dataset covers from 15% to all of each joint's travel.
func (r *run) dataset() {
	state, action := robot.Vector{Key: "observation.state"}, robot.Vector{Key: "action", Transformed: r.openpi}
	for i, travel := range r.travel {
		name, span := fmt.Sprint("joint_", i), (travel[1]-travel[0])*r.between(0.15, 1)
		if travel[0] == 0 {
			name, span = "gripper", travel[1]
		}
		low := r.between(travel[0], travel[1]-span)
		target := joint(name, low, low+span)
		state.Joints = append(state.Joints, target)
		if (r.deltas || r.openpi) && name != "gripper" {
			target = joint(name, -span/10, span/10)
		} else {
			target.Limits = &robot.Interval{Low: travel[0] - span, High: travel[1] + span}
		}
		if r.openpi {
			target.Range, target.Quantiles = nil, target.Range
		}
		action.Joints = append(action.Joints, target)
	}
	r.robot = &robot.Robot{
		RateHz: 30, State: []robot.Vector{state}, Action: &action,
		Cameras: []robot.Camera{{Key: "observation.images.front", Height: 480, Width: 640}, {Key: "observation.images.wrist"}},
	}
}

func (r *run) frame() decision.Numbers {
	data, brightest := make([]byte, side*side*3), 12+r.random.IntN(244)
	for i := range side {
		data[i] = byte(r.random.IntN(brightest))
	}
	for i := side; i < len(data); i += side {
		copy(data[i:], data[:side])
	}
	if r.channelsFirst {
		return decision.Uint8(data, 3, side, side)
	}
	return decision.Uint8(data, side, side, 3)
}

// newRun is sound. Each joint swings about its range and leaves it by up to a
// quarter. Cameras may be slower than the loop, or free of noise as a simulator's are.
func newRun(kind rig, seed uint64, length int) *run {
	r := &run{rig: kind, random: rand.New(rand.NewPCG(seed, 1))}
	r.dataset()
	var paths []func(t float64) float64
	for _, j := range r.robot.State[0].Joints {
		swing, phase, speed := j.Range.Span()*r.between(0.1, 0.75), r.between(0, 7), r.between(0.02, 0.15)
		if r.still {
			speed = 0
		}
		paths = append(paths, func(t float64) float64 { return *j.Mean + swing*math.Sin(phase+speed*t) })
	}
	noise, repeats, simulated := r.between(0, 0.002)*float64(r.random.IntN(2)), 1+r.random.IntN(3), r.random.IntN(2) == 0
	var m moment
	for i := range length {
		frozen := i > 0 && r.still && simulated
		if !frozen {
			m.wrist = r.frame()
		}
		if !frozen && i%repeats == 0 {
			m.front = r.frame()
		}
		m.state, m.rows, m.prompt = nil, make([][]float64, chunk), "stack the cups"
		m.elapsed = time.Duration(r.between(20, 250)) * time.Millisecond
		if i == 0 {
			m.elapsed = 20 * time.Second
		}
		for j, path := range paths {
			trained := r.robot.State[0].Joints[j]
			m.state = append(m.state, path(float64(i))+r.random.NormFloat64()*noise*trained.Range.Span())
			for row := range m.rows {
				x := path(float64(i) + float64(row+1)/chunk)
				if r.deltas && trained.Name != "gripper" {
					x -= path(float64(i))
				}
				m.rows[row] = append(m.rows[row], x)
			}
		}
		r.moments = append(r.moments, m)
	}
	return r
}

func block(rows ...[]float64) *decision.Numbers {
	return new(decision.Float32(slices.Concat(rows...), int64(len(rows)), int64(len(rows[0]))))
}

func (r *run) steps() (steps []Step) {
	for _, m := range r.moments {
		o := decision.Observation{
			Images: []decision.Image{
				{Key: decision.Key{"observation/image"}, Pixels: &m.front}, {Key: decision.Key{"observation/wrist_image"}, Pixels: &m.wrist},
			},
			Vectors: []decision.Vector{{Key: decision.Key{"observation/state"}, Numbers: decision.Float32(m.state, int64(len(m.state)))}},
			Texts:   []decision.Text{{Key: decision.Key{"prompt"}, Text: m.prompt}},
		}
		if r.padding {
			o.Images = append(o.Images, decision.Image{Key: decision.Key{"right_wrist"}, Pixels: new(decision.Uint8(make([]byte, side*side*3), side, side, 3))})
		}
		steps = append(steps, Step{Observation: o, Rows: block(m.rows...), Elapsed: m.elapsed})
	}
	return steps
}
