package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hostcheck/checks"
	"hostcheck/internal/protocols"
)

// inSet lists the file itself or, for a folder, those in it that the option reads.
func inSet(set *checks.FileSet, path string) (paths []string) {
	if !isFolder(path) {
		return []string{path}
	}
	for _, pattern := range set.Patterns {
		found, _ := fs.Glob(os.DirFS(path), pattern) // the patterns are sound
		for _, inside := range found {
			if set.Wanted(inside) {
				paths = append(paths, filepath.Join(path, inside))
			}
		}
	}
	return paths
}

// moveToFileSets gives an option the folders among the arguments that are its own. Beside a URL it gets its files too;
// otherwise the engine finds those among the inputs.
func (a *arguments) moveToFileSets() {
	for _, option := range protocols.All.Options() {
		if option.Files == nil {
			continue
		}
		isOwn := func(path string) bool {
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > checks.MaxRun {
				return false
			}
			data, _ := os.ReadFile(path) // reading it for good reports an error
			_, is := option.Files.Recognise(checks.File{Name: path, Data: data})
			return is
		}
		a.files = slices.DeleteFunc(a.files, func(f file) bool {
			moves := f.role == "" && (a.url != "" || isFolder(f.path)) && slices.ContainsFunc(inSet(option.Files, f.path), isOwn)
			if moves {
				a.fileSets[option] = append(a.fileSets[option], f.path)
			}
			return moves
		})
	}
}

func (c console) readFileSet(a *arguments, option *checks.Option) error {
	var files []checks.File
	room := checks.MaxRun
	for _, given := range a.fileSets[option] {
		paths := inSet(option.Files, given)
		if paths == nil {
			return fmt.Errorf("--%s %s: that folder has none of the files that hostcheck reads; see hostcheck --help", option.Flag(), given)
		}
		for _, path := range paths {
			data, err := c.read(path, room)
			if err != nil {
				return err
			}
			room -= len(data)
			files = append(files, checks.File{Name: path, Data: data})
		}
	}
	value, err := option.Files.Read(a.options, files)
	if err == nil {
		a.options.Set(option, value)
	}
	return err
}
