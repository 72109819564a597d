package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// Profile writes the profile of a run's robot, for the user to keep and edit. Only a run with a robot has one.
var Profile = Format{"write-profile", "robot.json", "application/json", writeProfile}

func writeProfile(w io.Writer, r *engine.Result) error {
	profile := checks.OptionValue[json.RawMessage](r.Transcript.Options, &checks.Option{Name: "robot"})
	switch {
	case len(profile) == 0 && r.Report.Error != "":
		return errors.New("nothing was written: the run ended with no robot")
	case len(profile) == 0:
		return errors.New("this run has no robot: give a dataset's folder with --robot")
	}
	var indented bytes.Buffer
	if !bytes.Contains(profile, []byte("\n")) && json.Indent(&indented, profile, "", "  ") == nil { // a saved run keeps it on one line
		profile = append(indented.Bytes(), '\n')
	}
	_, err := w.Write(profile)
	return err
}
