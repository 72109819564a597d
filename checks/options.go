package checks

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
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

	// More has every other option, by its name, so a new one needs no field.
	// Write it with [Options.Set], and read it with [OptionValue].
	More map[string]any `json:"-"`

	// counted is true if Decisions was given through [Options.Set], even as the default.
	counted bool
}

// savedRequest is what a saved run calls the option requestFile.
const savedRequest = "request"

// fields has a pointer to each field, by its option's name.
func (o *Options) fields() map[string]any {
	return map[string]any{
		"deadlineMs": &o.DeadlineMs, "decisions": &o.Decisions, "replanEvery": &o.ReplanEvery,
		"cameraIds": &o.CameraIDs, "frameSize": &o.FrameSize, "rig": &o.Rig, "strict": &o.Strict, "deep": &o.Deep,
		"egoSpeed": &o.EgoSpeed, "benchmark": &o.Benchmark, "healthPort": &o.HealthPort, "evict": &o.Evict,
		"observation": &o.Observation, "requestFile": &o.Request, "spendEpisode": &o.SpendEpisode,
	}
}

// DefaultOptions are the defaults of the SimForge contract page.
func DefaultOptions() Options {
	return Options{
		DeadlineMs: defaultDeadlineMs, Decisions: defaultDecisions,
		ReplanEvery: defaultReplanEvery, FrameSize: defaultFrameSize,
	}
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

// Validate reports the first field that is out of range, by its flag's name.
// An engine also validates the options that its protocols declare.
func (o Options) Validate() error {
	for _, option := range []*Option{
		DeadlineOption, DecisionsOption, ReplanEveryOption, HealthPortOption,
		FrameSizeOption, CameraIDsOption, EgoSpeedOption, RigOption,
	} {
		if err := option.Validate(o); err != nil {
			return err
		}
	}
	return nil
}
