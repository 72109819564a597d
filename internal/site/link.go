package main

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

var (
	importStatement = regexp.MustCompile(`(?m)^import (?:(\{[^}]*\}) from )?"(\.[^"]+)";$`)
	exportKeyword   = regexp.MustCompile(`(?m)^export ((?:async function|function|class|const) ([\w$]+))`)
	otherStatement  = regexp.MustCompile(`(?m)^(?:import|export)[ {*].*`)
	commentLines    = regexp.MustCompile(`(?m)^[ \t]*(?:/\*\*(?:[^*]|\*+[^*/])*\*+/|// .*)\n`)
)

// linker joins ES modules into one script, so that the site needs no bundler
// and the offline file no import. Each module keeps its own scope. It takes
// named imports and exported declarations, in the layout that Biome gives them.
type linker struct {
	files fs.FS
	// generated has the source of modules that are in no file.
	generated map[string]string

	out     strings.Builder
	names   map[string]string // the variable that holds each module's exports; "" while it is being linked
	exports map[string][]string
}

// link returns a script that runs the entries in order. With asModule, it exports what the last one does.
func link(files fs.FS, generated map[string]string, asModule bool, entries ...string) (string, error) {
	l := &linker{files: files, generated: generated, names: map[string]string{}, exports: map[string][]string{}}
	for _, entry := range entries {
		if _, err := l.add(entry); err != nil {
			return "", err
		}
	}
	if last := entries[len(entries)-1]; asModule {
		fmt.Fprintf(&l.out, "export const { %s } = %s;\n", strings.Join(l.exports[last], ", "), l.names[last])
	}
	return l.out.String(), nil
}

func (l *linker) add(file string) (string, error) {
	if name, seen := l.names[file]; seen && name == "" {
		return "", fmt.Errorf("%s imports itself, through other modules", file)
	} else if seen {
		return name, nil
	}
	l.names[file] = ""
	source, found := l.generated[file]
	if !found {
		data, err := fs.ReadFile(l.files, file)
		if err != nil {
			return "", err
		}
		source = commentLines.ReplaceAllString(string(data), "")
	}
	for _, match := range importStatement.FindAllStringSubmatch(source, -1) {
		name, err := l.add(path.Join(path.Dir(file), match[2]))
		if err != nil {
			return "", err
		}
		binding := ""
		if match[1] != "" {
			binding = "const " + strings.ReplaceAll(match[1], " as ", ": ") + " = " + name + ";"
		}
		source = strings.Replace(source, match[0], binding, 1)
	}
	for _, match := range exportKeyword.FindAllStringSubmatch(source, -1) {
		l.exports[file] = append(l.exports[file], match[2])
	}
	source = exportKeyword.ReplaceAllString(source, "$1")
	if statement := otherStatement.FindString(source); statement != "" {
		return "", fmt.Errorf("%s: the linker takes only named imports and exported declarations, not: %s", file, statement)
	}
	name := "$" + strings.NewReplacer("/", "_", "-", "_", ".js", "").Replace(file)
	fmt.Fprintf(&l.out, "const %s = (() => {\n%s\nreturn { %s };\n})();\n", name, strings.TrimSpace(source), strings.Join(l.exports[file], ", "))
	l.names[file] = name
	return name, nil
}
