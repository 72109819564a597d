package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
)

const (
	templModule = "github.com/a-h/templ"
	standin     = `"` + templModule + `/internal/standin"`
)

// library is a module, the folders of it that the engine imports, and the edits to their Go files.
type library struct {
	module  string
	folders []string
	edits   map[string]string // a regular expression, and what replaces it
}

var libraries = []library{
	// templ imports net/http and html/template for features that the engine never uses,
	// and their package initialisers keep TLS and its ciphers in the program.
	{templModule, []string{".", "runtime", "safehtml", "internal/htmlattr"}, map[string]string{
		`\t"net/http"\n`:      "\thttp " + standin + "\n",
		`\t"html/template"\n`: "\ttemplate " + standin + "\n",
	}},
	// jsonschema compiles five meta-schemas at every start, only to vet our own schemas,
	// which the native tests do. In draft 2020-12 nothing else asserts a format.
	{"github.com/santhosh-tekuri/jsonschema/v5", []string{"."}, map[string]string{
		`Draft\d+\.loadMeta\("[^"]+", `: "_ = (",
		`var Formats = (map.*)\{`:       "var Formats $1\nvar unusedFormats = $1{",
	}},
}

// trimLibraries writes the edited copies into work, with a go.mod that names them.
func trimLibraries(work string) error {
	replacements := "module hostcheck\n"
	for _, l := range libraries {
		source, err := goTool(nil, "list", "-f", "{{.Dir}}", l.module)
		if err != nil {
			return err
		}
		target := work + "/" + path.Base(l.module)
		if err := l.copy(source, target); err != nil {
			return err
		}
		replacements += "replace " + l.module + " => " + target + "\n"
	}
	if err := copyFiles("internal/build/wasmbuild/standin", work+"/templ/internal/standin", "*.go", strings.Clone); err != nil {
		return err
	}
	return copyFiles(".", work, "go.*", strings.NewReplacer("module hostcheck\n", replacements).Replace)
}

// copy fails when an edit finds no place, as it may after an upgrade.
func (l library) copy(source, target string) error {
	made := map[string]bool{}
	edit := func(text string) string {
		for pattern, replacement := range l.edits {
			edited := regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
			made[pattern], text = made[pattern] || edited != text, edited
		}
		return text
	}
	for _, folder := range l.folders {
		if err := copyFiles(path.Join(source, folder), path.Join(target, folder), "*", edit); err != nil {
			return err
		}
	}
	for pattern := range l.edits {
		if !made[pattern] {
			return fmt.Errorf("nothing in %s matches %s", l.module, pattern)
		}
	}
	return nil
}

// copyFiles copies the files of one folder that match a pattern, and edits their text.
func copyFiles(from, to, pattern string, edit func(string) string) error {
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
		text, err := os.ReadFile(path.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		edited := edit(strings.ReplaceAll(string(text), "\r\n", "\n"))
		if err := os.WriteFile(path.Join(to, entry.Name()), []byte(edited), 0o644); err != nil {
			return err
		}
	}
	return nil
}
