package robot

import (
	"bytes"
	"encoding/json"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hostcheck/checks"
	spec "hostcheck/contract/robot"
)

const optionName = "robot"

// Option is --robot. Its files are made into one profile, and that is what a saved run and a link hold.
var Option = &checks.Option{
	Name: optionName, Label: "Robot", Hint: "(a dataset's description, or a profile)",
	Type: checks.OptionJSON, In: checks.InSaved | checks.InLive,
	Arg: "PATH", Help: "a dataset's folder or one of its files, or a profile; repeatable",
	Files: &checks.FileSet{Patterns: spec.FolderPatterns(), Wanted: spec.WorthReading, Recognise: recognise, Read: readFiles},
	Check: func(options checks.Options) error {
		_, err := Of(options)
		return err
	},
}

// Of is the robot that the options describe, or nil.
func Of(options checks.Options) (*spec.Robot, error) {
	given := fileOf(options)
	if given == nil {
		return nil, nil
	}
	return spec.Read(given...)
}

func fileOf(options checks.Options) []spec.File {
	if !options.Has(optionName) {
		return nil
	}
	value := checks.OptionValue[json.RawMessage](options, &checks.Option{Name: optionName})
	return []spec.File{{Name: "--robot", Data: value}}
}

// asUTF8 takes what PowerShell's > writes too.
func asUTF8(file checks.File) spec.File {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Data)
	return spec.File{Name: file.Name, Data: text}
}

func recognise(file checks.File) (string, bool) {
	const longestStart = 1024 // a prompt and a command, or a sentence and a fence
	start := file.Data[:min(len(file.Data), longestStart)]
	isFrame := len(start) > 0 && 0x80 <= start[0] && start[0] < 0xe0 // msgpack's maps
	if isFrame || !bytes.Contains(start, []byte("{")) {
		return "", false // and a large frame is not copied
	}
	first := unwrap(asUTF8(file))[0]
	format, is := spec.Recognise(first.Name, first.Data)
	return string(format), is
}

func readFiles(options checks.Options, files []checks.File) (any, error) {
	all := fileOf(options)
	for _, file := range files {
		all = append(all, unwrap(asUTF8(file))...)
	}
	robot, err := spec.Read(all...)
	if err != nil {
		return nil, err
	}
	return json.RawMessage(robot.Profile()), nil
}
