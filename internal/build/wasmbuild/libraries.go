package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const here = "internal/build/wasmbuild"

// library is a module, the folders of it that the engine imports, and the name of its file in patches/.
type library struct {
	module  string
	folders []string
	name    string
}

var libraries = []library{
	{"github.com/a-h/templ", []string{".", "runtime", "safehtml", "internal/htmlattr"}, "templ"},
	{"github.com/santhosh-tekuri/jsonschema/v5", []string{"."}, "jsonschema"},
}

// patchLibraries writes the patched copies into work, with a go.mod that names them.
// Go's own -overlay cannot replace a file of the module cache.
func patchLibraries() error {
	if err := copyFiles(".", work, "go.*"); err != nil {
		return err
	}
	edit := []string{"mod", "edit"}
	for _, l := range libraries {
		if err := errors.Join(l.copy(), l.patch()); err != nil {
			return fmt.Errorf("%s: %w", l.module, err)
		}
		edit = append(edit, "-replace="+l.module+"="+l.target())
	}
	if _, err := goTool(nil, append(edit, work+"/go.mod")...); err != nil {
		return err
	}
	return copyFiles(here+"/standin", work+"/templ/internal/standin", "*.go")
}

func (l library) target() string { return work + "/" + l.name }

func (l library) copy() error {
	source, err := goTool(nil, "list", "-f", "{{.Dir}}", l.module)
	if err != nil {
		return err
	}
	for _, folder := range l.folders {
		if err := copyFiles(path.Join(source, folder), path.Join(l.target(), folder), "*"); err != nil {
			return err
		}
	}
	return nil
}

// patch fails when a hunk does not fit, as it may after an upgrade.
func (l library) patch() error {
	text, err := os.ReadFile(here + "/patches/" + l.name + ".patch")
	if err != nil {
		return err
	}
	// Git may have given the checkout CRLF line ends, which the library does not have.
	changes, _, err := gitdiff.Parse(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	if err != nil {
		return err
	}
	for _, change := range changes {
		name := path.Join(l.target(), change.NewName)
		before, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		var after bytes.Buffer
		if err := gitdiff.Apply(&after, bytes.NewReader(before), change); err != nil {
			return fmt.Errorf("the patch does not fit %s: %w", change.NewName, err)
		}
		if err := os.WriteFile(name, after.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// copyFiles copies the files of one folder that match a pattern.
func copyFiles(from, to, pattern string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, fs.ModePerm); err != nil {
		return err
	}
	for _, entry := range entries {
		if matches, _ := path.Match(pattern, entry.Name()); !matches || entry.IsDir() {
			continue
		}
		data, err := os.ReadFile(path.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		if err := os.WriteFile(path.Join(to, entry.Name()), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
