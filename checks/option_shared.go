package checks

import (
	"fmt"
	"math"

	"hostcheck/contract/wire"
)

const (
	defaultDeadlineMs  = 600_000
	defaultDecisions   = 3
	defaultReplanEvery = 5
	defaultFrameSize   = "1920x1080"
)

// CommonOptions are those that every protocol takes, without listing them.
var CommonOptions = []*Option{DeadlineOption, WaitOption, StrictOption, FailOnAdviceOption}

// The options that belong to no one protocol. A protocol lists those that it takes.
var (
	DeadlineOption = &Option{
		Name: "deadlineMs", Label: "Deadline", Hint: "(ms)", Type: OptionInteger, In: InLive,
		Arg: "N", Help: "the longest that a request may take",
		Default: defaultDeadlineMs, Min: 1, Max: 86_400_000,
	}
	StrictOption = &Option{
		Name: "strict", Label: "Strict", Hint: "(a warning fails the verdict)", Type: OptionSwitch, In: InSaved | InLive,
		Help: "exit with 1 on a warning too",
	}
	FailOnAdviceOption = &Option{
		Name: "failOnAdvice", Label: "Fail on advice", Hint: "(advice fails the verdict)", Type: OptionSwitch, In: InSaved | InLive,
		Help: "exit with 1 on advice too",
	}
	DeepOption = &Option{
		Name: "deep", Label: "Deep probes", Type: OptionSwitch, In: InLive, Consent: true,
		Help: "also send the probes that cost extra model time",
	}
	DecisionsOption = &Option{
		Name: "decisions", Label: "Decisions", Type: OptionInteger, In: InLive,
		Arg: "N", Help: "decisions to send",
		Default: defaultDecisions, Min: 1, Max: 1_000_000,
	}
	ReplanEveryOption = &Option{
		Name: "replanEvery", Label: "Replan every", Hint: "(steps of 0.1 s)", Type: OptionInteger, In: InSaved | InLive,
		Arg: "N", Help: "steps of 0.1 s between decisions",
		Default: defaultReplanEvery, Min: 1, Max: 10_000,
	}
	CameraIDsOption = &Option{
		Name: "cameraIds", Label: "Camera ids", Type: OptionIntegers, In: InSaved | InLive,
		Arg: "0,1,2", Help: "the cameras that you expect the session to have",
		Unset: "as the profile has them", Wanted: "camera indices, such as 0,1,2", Check: checkCameraIDs,
	}
	FrameSizeOption = &Option{
		Name: "frameSize", Label: "Frame size", Type: OptionText, In: InLive,
		Arg: "WxH", Help: "the size of the synthetic frames",
		Default: defaultFrameSize, Check: checkFrameSize,
	}
	RigOption = &Option{
		Name: "rig", Label: "Fitted rig", Hint: "(JSON)", Type: OptionJSON, In: InSaved | InLive,
		Arg: "FILE", Help: "a fitted rig, to compare with the declared one",
	}
	EgoSpeedOption = &Option{
		Name: "egoSpeed", Label: "Ego speed", Hint: "(m/s), for advice", Type: OptionNumber, In: InSaved,
		Arg: "N", Help: "the ego's speed in m/s when a saved answer was made",
		Unset: "unknown", Max: 200, Unit: "m/s", Wanted: "a speed in m/s, such as 5.5",
	}
	HealthPortOption = &Option{
		Name: "healthPort", Label: "Health port", Type: OptionInteger, In: InLive, CommandOnly: true,
		Arg: "N", Help: "also read the server's health on this HTTP port",
		Max: math.MaxUint16,
	}
)

// FailsOnAdvice reports whether advice fails the verdict.
func (o Options) FailsOnAdvice() bool { return OptionValue[bool](o, FailOnAdviceOption) }

func checkCameraIDs(o Options) error {
	for _, id := range o.CameraIDs {
		if id < 0 {
			return fmt.Errorf("--camera-ids must be camera indices, such as 0,1,2, and %d is none", id)
		}
	}
	return nil
}

func checkFrameSize(o Options) error {
	const maxSide = 8192
	if width, height := o.Frame(); min(width, height) < 1 || max(width, height) > maxSide {
		return fmt.Errorf("--frame-size must be WxH with sides from 1 to %d, such as 1920x1080, not %s",
			maxSide, wire.Quote(o.FrameSize))
	}
	return nil
}
