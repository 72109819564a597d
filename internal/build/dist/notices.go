package main

import (
	"fmt"
	"slices"
	"strings"
)

// collectNotices joins the licences of Go and of every module that the packages link on a platform.
func collectNotices(platform string, packages []string) ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	listing, err := goTool(platform, append([]string{"list", "-deps", "-f", format}, packages...)...)
	if err != nil {
		return nil, err
	}
	root, err := goTool(platform, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	modules := slices.Compact(slices.Sorted(strings.Lines(listing)))
	text := []byte("hostcheck bundles the following software, under these licences.\n")
	for _, line := range append(modules, "The Go runtime and standard library\t"+root) {
		name, folder, _ := strings.Cut(strings.TrimSpace(line), "\t")
		licences, err := load(folder, "LICENSE*")
		if err != nil {
			return nil, fmt.Errorf("the licence of %s: %w", name, err)
		}
		for _, licence := range licences {
			text = fmt.Appendf(text, "\n%s\n%s\n\n%s", name, strings.Repeat("=", len(name)), licence.data)
		}
	}
	return text, nil
}
