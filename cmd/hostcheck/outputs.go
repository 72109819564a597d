package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hostcheck/internal/engine"
	"hostcheck/internal/export"
)

// outputs are the files to write besides the report on standard output.
type outputs struct{ wanted []output }

type output struct {
	format export.Format
	path   string
}

func (o *outputs) register(flags *flag.FlagSet) {
	for _, format := range export.Formats {
		if format.Name != "json" { // --json goes to standard output
			flags.Func(format.Name, "", func(path string) error { return o.add(output{format, path}) })
		}
	}
}

// add refuses a path that cannot work now, and not after a long run.
func (o *outputs) add(next output) error {
	if next.path == "" || next.path[0] == '-' {
		return errors.New("give the name of the file to write, such as " + next.format.File)
	}
	if info, err := os.Stat(next.path); err == nil && info.IsDir() {
		return errors.New("that is a folder: give the name of a file")
	} else if err == nil && looksLikeInput(next) {
		return errors.New("that looks like an input, which would be overwritten: give the name of the file to write first, such as " + next.format.File)
	}
	if info, err := os.Stat(filepath.Dir(next.path)); err != nil || !info.IsDir() {
		return errors.New("there is no folder " + filepath.Dir(next.path))
	}
	for _, earlier := range o.wanted {
		if filepath.Clean(earlier.path) == filepath.Clean(next.path) {
			return fmt.Errorf("--%s writes that file too", earlier.format.Name)
		}
	}
	o.wanted = append(o.wanted, next)
	return nil
}

// looksLikeInput catches a flag that was taken for a switch, as --json is, and so swallowed an input's name.
func looksLikeInput(o output) bool {
	extension := strings.ToLower(filepath.Ext(o.path))
	return extension != filepath.Ext(o.format.File) && slices.Contains([]string{".json", ".jsonl", ".msgpack", ".har", ".zip"}, extension)
}

// write writes every file, even if one of them fails.
func (o *outputs) write(result *engine.Result) error {
	var errs []error
	for _, out := range o.wanted {
		if err := out.write(result); err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", out.format.Name, err))
		}
	}
	return errors.Join(errs...)
}

func (o output) write(result *engine.Result) error {
	file, err := os.Create(o.path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(o.format.Write(buffered, result), buffered.Flush(), file.Close())
}
