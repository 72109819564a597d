package bridge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// readFileSets sets each option whose value is made from several of the request's files.
func (s *Server) readFileSets(request *Request, options *checks.Options) error {
	isInSet := func(input Input) bool { return strings.HasPrefix(input.Role, roleSet+":") }
	if s.Engine.Lean && slices.ContainsFunc(request.Inputs, isInSet) {
		return engine.ErrNeedsWhole
	}
	for _, option := range s.Engine.Options() {
		role := roleSet + ":" + option.Name
		if _, given := request.input(role); !given || option.Files == nil {
			continue
		}
		var files []checks.File
		for _, input := range request.Inputs {
			inFolder := strings.Contains(input.Name, "/")
			if input.Role == role && (!inFolder || option.Files.Wanted(input.Name)) {
				files = append(files, checks.File{Name: input.Name, Data: input.Data})
			}
		}
		if files == nil {
			return fmt.Errorf("the folder given for “%s” has none of the files that hostcheck reads", option.Label)
		}
		value, err := option.Files.Read(*options, files)
		if err != nil {
			return err
		}
		options.Set(option, value)
	}
	return nil
}

// fileSetValue gives the value that an option's files made, as one file that can stand for them.
func fileSetValue(result *engine.Result, name string) (Reply, error) {
	value := checks.OptionValue[json.RawMessage](result.Transcript.Options, &checks.Option{Name: name})
	var text bytes.Buffer
	err := json.Indent(&text, value, "", "  ")
	return Reply{Name: name + ".json", Type: "application/json", Data: text.Bytes()}, err
}
