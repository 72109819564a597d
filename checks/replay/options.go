package replay

import (
	"errors"
	"path"
	"slices"
	"strings"

	"hostcheck/checks"
)

// The options. The value of a recording's option is first its files, then what an engine read in them, and last the run's record.
var (
	ReplayOption = &checks.Option{
		Name: checks.ReplayName, Label: "Replay", Hint: "(a recording, whose requests are sent in place of ours)",
		Type: checks.OptionJSON, In: checks.InLive, Files: recordingFiles,
		Arg: "FILE", Help: "send the requests of this recording, in place of our own",
	}
	BaselineOption = &checks.Option{
		Name: checks.BaselineName, Label: "Baseline", Hint: "(a recording, whose answers must come again)",
		Type: checks.OptionJSON, In: checks.InLive, Files: recordingFiles, Check: checkOneRecording,
		Arg: "FILE", Help: "the same, and fail if the answers differ from the recorded ones",
	}
	ToleranceOption = &checks.Option{
		Name: "tolerance", Label: "Tolerance", Hint: "(for the baseline, in the answer's units)",
		Type: checks.OptionNumber, In: checks.InSaved | checks.InLive, Max: 1e15,
		Arg: "X", Help: "the difference from --baseline that is allowed, in the answer's units", Unset: "worked out",
	}
)

var recordingFiles = &checks.FileSet{
	Patterns:  []string{"*"},
	Wanted:    func(name string) bool { return !strings.HasPrefix(path.Base(name), ".") },
	Recognise: func(checks.File) (string, bool) { return "", false }, // among the inputs, a recording is to be judged
	Read:      holdFiles,
	Load:      Load,
}

func checkOneRecording(o checks.Options) error {
	if o.Has(checks.ReplayName) {
		return errors.New("give either --replay or --baseline, which replays its recording too")
	}
	return nil
}

// holdFiles puts saved frames in the order of their numbers, so that frame 10 follows frame 9.
func holdFiles(_ checks.Options, files []checks.File) (any, error) {
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b checks.File) int { return slices.Compare(numbersIn(a.Name), numbersIn(b.Name)) })
	return &checks.RecordingFiles{Files: files}, nil
}

// numbersIn lists the numbers in a name, padded so that they sort as text.
func numbersIn(name string) []string {
	const width = 20
	numbers := strings.FieldsFunc(name, func(r rune) bool { return r < '0' || r > '9' })
	for i, number := range numbers {
		numbers[i] = strings.Repeat("0", max(0, width-len(number))) + number
	}
	return numbers
}

// recording is the value of an option once its files are read. Only its name is ever written out.
type recording struct {
	Name       string `json:"name"`
	transcript *checks.Transcript
	scale      float64
}

// Load gives the value of --replay or --baseline for a transcript that holds no secret.
func Load(name string, t *checks.Transcript) any { return Scaled(name, t, 1) }

// Scaled is [Load] for a recording whose answers are taken at a scale, so that a demo has a changed model.
func Scaled(name string, t *checks.Transcript, scale float64) any { return &recording{name, t, scale} }

// optionIn is the one of --replay and --baseline that was given.
func optionIn(o checks.Options) *checks.Option {
	if o.More[checks.BaselineName] != nil {
		return BaselineOption
	}
	return ReplayOption
}

func loadedIn(o checks.Options) *recording {
	loaded, _ := o.More[optionIn(o).Name].(*recording)
	return loaded
}
