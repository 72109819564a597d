package engine

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
)

// optionInputs is what is left of the inputs once the options have taken the files that are theirs.
type optionInputs struct {
	rest  []intake.Input
	taken []checks.Input
	// taker is the first contract that takes such an option, if one was given in either way.
	taker *checks.Protocol
}

// takeOptionInputs sets each option of a [checks.FileSet] from the inputs that it recognises.
func takeOptionInputs(inputs []intake.Input, formats intake.Formats, options *checks.Options) (optionInputs, error) {
	found := optionInputs{rest: slices.Clone(inputs)}
	var done []*checks.Option
	for _, c := range formats.Contracts {
		p := c.Protocol
		if formats.Named != nil && formats.Named != p {
			continue
		}
		for _, option := range p.Options {
			if option.Files == nil || slices.Contains(done, option) {
				continue
			}
			done = append(done, option)
			if option.Files.Load != nil && options.Has(option.Name) {
				found.taker = p
				return found, fmt.Errorf("--%s sends a recording to a server: give --url and no other file, "+
					"and saved frames as their folder", option.Flag())
			}
			files := found.take(option.Files, formats)
			if found.taker == nil && (files != nil || options.Has(option.Name)) {
				found.taker = p
			}
			if files == nil {
				continue
			}
			value, err := option.Files.Read(*options, files)
			if err != nil {
				return found, err
			}
			options.Set(option, value)
		}
	}
	return found, nil
}

func (o *optionInputs) take(set *checks.FileSet, formats intake.Formats) (files []checks.File) {
	o.rest = slices.DeleteFunc(o.rest, func(input intake.Input) bool {
		file := checks.File{Name: input.Name, Data: input.Data}
		readAs, is := set.Recognise(file)
		if !is || input.Role != "" || formats.IsPlain(input) {
			return false
		}
		files, o.taken = append(files, file), append(o.taken, checks.Input{Name: input.Name, ReadAs: readAs})
		return true
	})
	return files
}
