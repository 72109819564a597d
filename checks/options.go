package checks

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"hostcheck/contract/wire"
)

// Options are the command's flags. Their JSON names are those of the JS API
// and of saved runs. Start from [DefaultOptions].
type Options struct {
	DeadlineMs  int    `json:"deadlineMs"`
	Decisions   int    `json:"decisions"`
	ReplanEvery int    `json:"replanEvery"` // in steps of 0.1 s
	CameraIDs   []int  `json:"cameraIds,omitempty"`
	FrameSize   string `json:"frameSize"` // "1920x1080"
	// Rig is the fitted rig, as JSON.
	Rig    json.RawMessage `json:"rig,omitempty"`
	Strict bool            `json:"strict,omitempty"`
	Deep   bool            `json:"deep,omitempty"`
	// EgoSpeed is the ego's speed in m/s when a saved answer was made.
	EgoSpeed *float64 `json:"egoSpeed,omitempty"`

	// Benchmark is the benchmark to check a LoongForge model against.
	Benchmark string `json:"benchmark,omitempty"`
	// HealthPort is a LoongForge server's second, plain HTTP port.
	HealthPort int `json:"healthPort,omitempty"`
	// Evict is consent to inference on a server that then drops its running episode.
	Evict bool `json:"evict,omitempty"`
	// Observation is the openpi observation to send: libero, droid or aloha.
	// Request is a captured request to send in its place.
	Observation string `json:"observation,omitempty"`
	Request     []byte `json:"request,omitempty"`

	// SpendEpisode is consent to use up this benchkit episode.
	SpendEpisode string `json:"spendEpisode,omitempty"`
}

// DefaultOptions are the defaults of the SimForge contract page.
func DefaultOptions() Options {
	return Options{DeadlineMs: 600_000, Decisions: 3, ReplanEvery: 5, FrameSize: "1920x1080"}
}

// Deadline is the longest that a request may take.
func (o Options) Deadline() time.Duration { return time.Duration(o.DeadlineMs) * time.Millisecond }

// Frame is the size of the synthetic frames, or zeros if FrameSize is not WxH.
func (o Options) Frame() (width, height int) {
	w, h, _ := strings.Cut(strings.ToLower(o.FrameSize), "x")
	width, errW := strconv.Atoi(strings.TrimSpace(w))
	height, errH := strconv.Atoi(strings.TrimSpace(h))
	if errW != nil || errH != nil {
		return 0, 0
	}
	return width, height
}

// ParseSpeed reads a speed in m/s as people type it, with a decimal point or a decimal comma.
func ParseSpeed(text string) (float64, error) {
	speed, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	if err != nil {
		return 0, errors.New("give a speed in m/s, such as 5.5")
	}
	return speed, nil
}

// Validate reports the first option that is out of range, by its flag's name.
func (o Options) Validate() error {
	const maxSide, dayMs = 8192, 86_400_000
	for _, number := range []struct {
		flag             string
		value, low, high int
	}{
		{"deadline-ms", o.DeadlineMs, 1, dayMs},
		{"decisions", o.Decisions, 1, 1000},
		{"replan-every", o.ReplanEvery, 1, 10_000},
		{"health-port", o.HealthPort, 0, math.MaxUint16},
	} {
		if number.value < number.low || number.value > number.high {
			return fmt.Errorf("--%s must be from %d to %d, not %d", number.flag, number.low, number.high, number.value)
		}
	}
	if width, height := o.Frame(); min(width, height) < 1 || max(width, height) > maxSide {
		return fmt.Errorf("--frame-size must be WxH with sides from 1 to %d, such as 1920x1080, not %s", maxSide, wire.Quote(o.FrameSize))
	}
	for _, id := range o.CameraIDs {
		if id < 0 {
			return fmt.Errorf("--camera-ids must be camera indices, such as 0,1,2, and %d is none", id)
		}
	}
	if speed := o.EgoSpeed; speed != nil && (math.IsNaN(*speed) || *speed < 0 || *speed > 200) {
		return errors.New("--ego-speed must be from 0 to 200 m/s")
	}
	if o.Rig != nil {
		if _, err := wire.Parse(wire.JSON, o.Rig); err != nil {
			return fmt.Errorf("--rig is not JSON: %w", err)
		}
	}
	return nil
}
