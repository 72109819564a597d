package modelhost

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// EgoSpeed is the speed of the synthetic ego, in m/s.
const EgoSpeed = 5.0

// Limits on what a declaration can make a live run build.
const (
	maxOffsets   = 1000
	maxLookTicks = 6000 // how far back the frame window or the ego history may reach
)

// Episode builds the requests of a synthetic closed-loop episode.
type Episode struct {
	Declaration
	ReplanEvery int // ticks
	// Frame is the JPEG that every camera sends at every instant.
	Frame []byte
	// Speed is in m/s. Curvature is in 1/m, positive to the left.
	Speed, Curvature float64
}

// NewEpisode plans a straight drive with gray frames for a valid declaration.
// Its error is a [*wire.LimitError].
func NewEpisode(d Declaration, replanEvery, frameWidth, frameHeight int) (Episode, error) {
	e := Episode{Declaration: d, ReplanEvery: replanEvery, Speed: EgoSpeed}
	if len(d.Offsets) > maxOffsets {
		return e, &wire.LimitError{Message: fmt.Sprintf("%d frame offsets are past hostcheck's limit of %d for a live run", len(d.Offsets), maxOffsets)}
	}
	if e.tick(0) > maxLookTicks {
		return e, &wire.LimitError{Message: fmt.Sprintf("the declared history is past hostcheck's limit of %g s for a live run", Seconds(maxLookTicks))}
	}
	e.Frame = grayFrame(frameWidth, frameHeight)
	if size := len(e.Frame) * len(d.Offsets) * len(d.Cameras); size > wire.MaxMessage {
		return e, wire.TooLarge("a decision (try a smaller --frame-size)", size, wire.MaxMessage)
	}
	return e, nil
}

// Opening is the request that opens the episode's session.
func (e Episode) Opening() wire.Object { return wire.Obj("camera_ids", e.Cameras, "seed", 0) }

// tick is the instant of decision n, counted from 0. The first is the earliest
// with a full frame window and ego history.
func (e Episode) tick(n int) int { return max(-e.Offsets[0], e.EgoHistory) + n*e.ReplanEvery }

// newOffsets lists the offsets of the frames that decision n is the first to need.
func (e Episode) newOffsets(n int) []int {
	return slices.DeleteFunc(slices.Clone(e.Offsets), func(offset int) bool {
		// then is the frame's offset as each earlier decision would have seen it.
		for then := offset + e.ReplanEvery; then <= min(0, offset+n*e.ReplanEvery); then += e.ReplanEvery {
			if _, sent := slices.BinarySearch(e.Offsets, then); sent {
				return true
			}
		}
		return false
	})
}

// Interleaves reports whether a later decision needs a frame that is older
// than the last one sent and is not in the window before it. The contract does
// not say what is sent then.
func (d Declaration) Interleaves(replanEvery int) bool {
	return slices.ContainsFunc(d.Offsets, func(offset int) bool {
		_, kept := slices.BinarySearch(d.Offsets, offset+replanEvery)
		return offset+replanEvery <= 0 && !kept
	})
}

// Decision is the request for decision n, counted from 0.
func (e Episode) Decision(n int) wire.Object { return WriteObservation(e.Observation(n)) }

// Observation is what the model is shown at decision n, counted from 0.
func (e Episode) Observation(n int) decision.Observation {
	now := e.tick(n)
	o := decision.Observation{TimeS: new(Seconds(now))}
	for _, offset := range e.newOffsets(n) {
		for _, camera := range e.Cameras {
			key := decision.Key{cameraKey, strconv.Itoa(camera)}
			o.Images = append(o.Images, decision.Image{Key: key, File: e.Frame, TimeS: new(Seconds(now + offset))})
		}
	}
	add := func(name string, values []float64, shape ...int64) {
		o.Vectors = append(o.Vectors, decision.Vector{Key: decision.Key{name}, Numbers: decision.Float64(values, shape...)})
	}
	var positions, rotations, times []float64
	for tick := -e.EgoHistory; tick <= 0; tick++ {
		position, rotation := e.pose(e.Speed * float64(tick) / 10)
		positions, rotations = append(positions, position...), append(rotations, rotation...)
		times = append(times, Seconds(tick))
	}
	poses := int64(len(times))
	add("ego_history_xyz", positions, poses, 3)
	add("ego_history_rot", rotations, poses, 3, 3)
	add("ego_history_t_s", times, poses)
	if e.RequiresRoute {
		add("route_xyz", e.route(), routePoints, 3)
	}
	return o
}

const routePoints = 21

// route is 100 m of a straight road, or a quarter turn.
func (e Episode) route() (points []float64) {
	length := 100.0
	if e.Curvature != 0 {
		length = math.Pi / 2 / math.Abs(e.Curvature)
	}
	for i := range routePoints {
		position, _ := e.pose(length * float64(i) / (routePoints - 1))
		points = append(points, position...)
	}
	return points
}

// pose is the ego's position and the rows of its rotation after a distance along its path.
func (e Episode) pose(distance float64) (position, rotation []float64) {
	sin, cos := math.Sincos(distance * e.Curvature)
	position = []float64{distance, 0, 0}
	if e.Curvature != 0 {
		position = []float64{sin / e.Curvature, (1 - cos) / e.Curvature, 0}
	}
	// Adding 0 turns -0 into 0.
	return position, []float64{cos, 0 - sin, 0, sin + 0, cos, 0, 0, 0, 1}
}

// The changes that make a valid request a probe.
const unknownField = "hostcheck_unknown_field"

// WithUnknownField adds a field that a host should refuse.
func WithUnknownField(request wire.Object) wire.Object { return request.With(unknownField, true) }

// WithoutEgoHistory removes the ego history from a decision.
func WithoutEgoHistory(decision wire.Object) wire.Object {
	return decision.Without("ego_history_xyz", "ego_history_rot", "ego_history_t_s")
}
