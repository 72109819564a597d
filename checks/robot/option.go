package robot

import (
	"encoding/json"
	"fmt"

	"hostcheck/checks"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// Option is --robot. Its value is one description, or a list of files as [{"name": …, "text": …}].
// [Gather] makes it a profile before a run, so that is what a saved run and a link hold.
var Option = &checks.Option{
	Name: "robot", Label: "Robot", Hint: "(a profile, or a dataset's description)",
	Type: checks.OptionJSON, In: checks.InSaved | checks.InLive,
	Arg: "PATH", Help: "a dataset's folder or one of its files, or a profile; repeatable",
}

// Of is the robot that the options describe, or nil.
func Of(options checks.Options) (*spec.Robot, error) {
	files := filesOf(options)
	if files == nil {
		return nil, nil
	}
	return spec.Read(files...)
}

func filesOf(options checks.Options) (files []spec.File) {
	if !options.Has(Option.Name) {
		return nil
	}
	value := checks.OptionValue[json.RawMessage](options, Option)
	list, _ := wire.Parse(wire.JSON, value)
	if list.Kind() != wire.Array {
		return []spec.File{{Name: "--robot", Data: value}}
	}
	for _, file := range list.Items() {
		files = append(files, spec.File{Name: file.Get("name").Text(), Data: file.Get("text").Bytes()})
	}
	return files
}

// Gather reads the option's files together with more, and leaves one profile in the option.
// Its notes say what was assumed or left unread.
func Gather(options *checks.Options, more ...spec.File) (notes []string, err error) {
	files := append(filesOf(*options), more...)
	if files == nil {
		return nil, nil
	}
	robot, err := spec.Read(files...)
	if err != nil {
		return nil, fmt.Errorf("the robot cannot be read: %w", err)
	}
	options.Set(Option.Name, json.RawMessage(robot.Profile()))
	return robot.Notes, nil
}
