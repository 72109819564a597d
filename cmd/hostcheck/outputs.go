package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/web/formats"
)

// outputs are the files to write besides the report on standard output.
type outputs struct{ wanted []output }

type output struct {
	format export.Format
	path   string
	to     destination // set by prepareOutputs
}

func (o *outputs) register(flags *flag.FlagSet) {
	for _, format := range append(slices.Clone(formats.All), export.Profile) {
		if format.Name != "json" { // --json goes to standard output
			flags.Func(format.Name, "", func(path string) error { return o.add(output{format: format, path: path}) })
		}
	}
}

// add refuses what is plainly no name for an output.
func (o *outputs) add(next output) error {
	if next.path == "" || next.path[0] == '-' {
		return errors.New("give the name of the file to write, such as " + next.format.File)
	}
	if info, err := os.Stat(next.path); err == nil && info.IsDir() {
		return errors.New("that is a folder: give the name of a file")
	} else if err == nil && looksLikeInput(next) {
		return errors.New("that looks like an input, which would be overwritten: " +
			"give the name of the file to write first, such as " + next.format.File)
	}
	o.wanted = append(o.wanted, next)
	return nil
}

// looksLikeInput catches a flag that was taken for a switch, as --json is, and so swallowed an input's name.
func looksLikeInput(o output) bool {
	extension := strings.ToLower(filepath.Ext(o.path))
	return extension != filepath.Ext(o.format.File) && slices.Contains([]string{".json", ".jsonl", ".msgpack", ".har", ".zip"}, extension)
}

// prepareOutputs refuses an output that cannot be written, or would destroy
// another file of this run. It does so now, and not after a long run.
func (c console) prepareOutputs(a *arguments) error {
	if len(a.wanted) == 0 {
		return nil
	}
	inputs := c.inputFiles(a)
	for i := range a.wanted {
		out := &a.wanted[i]
		if err := c.prepare(out, inputs, a.wanted[:i]); err != nil {
			return out.explain(err)
		}
	}
	return nil
}

func (c console) prepare(out *output, inputs []fs.FileInfo, earlier []output) (err error) {
	out.to, err = locate(out.path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(inputs, out.to.is) {
		return errors.New("that is an input of this run, which would be overwritten: give another name, such as " + out.format.File)
	}
	if !out.to.isStream && (out.to.is(fileOf(c.out)) || out.to.is(fileOf(c.err))) {
		return errors.New("the command's own output is redirected to that file too")
	}
	for _, other := range earlier {
		if out.to.collides(other.to) {
			return fmt.Errorf("--%s writes that file too", other.format.Name)
		}
	}
	return out.to.try()
}

// inputFiles lists every file that the run reads. Reading reports those that are missing.
func (c console) inputFiles(a *arguments) (infos []fs.FileInfo) {
	files := append([]file{{path: a.tokenFile}}, a.files...)
	for _, path := range a.optionFiles {
		files = append(files, file{path: path})
	}
	for option, given := range a.fileSets {
		for _, folder := range given {
			for _, path := range inSet(option.Files, folder) {
				files = append(files, file{path: path})
			}
		}
	}
	for _, f := range files {
		found, _ := f.expand()
		for _, one := range found {
			if one.path == "-" {
				infos = append(infos, fileOf(c.in))
			} else if info, err := os.Stat(one.path); err == nil {
				infos = append(infos, info)
			}
		}
	}
	return infos
}

// fileOf describes the file behind a standard stream. It is nil if there is none.
func fileOf(stream any) fs.FileInfo {
	file, isFile := stream.(*os.File)
	if !isFile {
		return nil
	}
	info, _ := file.Stat()
	return info
}

// writeOutputs writes every file, even if one of them fails.
func (c console) writeOutputs(wanted []output, result *engine.Result) error {
	var errs []error
	for _, out := range wanted {
		if err := c.write(out.to, func(w io.Writer) error { return out.format.Write(w, result) }); err != nil {
			errs = append(errs, out.explain(err))
		}
	}
	return errors.Join(errs...)
}

func (c console) write(to destination, content func(io.Writer) error) error {
	// Opened again, a standard stream would have a position of its own, or as a socket would not open.
	for _, stream := range []io.Writer{c.out, c.err} {
		if to.isStream && os.SameFile(to.info, fileOf(stream)) {
			return buffered(stream, content)
		}
	}
	return to.write(content)
}

// explain names the output as the user did, and not by its draft.
func (o output) explain(err error) error {
	if failed, isPathError := errors.AsType[*fs.PathError](err); isPathError {
		err = fmt.Errorf("it cannot be written: %w", failed.Err)
	}
	return fmt.Errorf("--%s %s: %w", o.format.Name, o.path, err)
}
