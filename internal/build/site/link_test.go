package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestLinkJoinsFilesAndGeneratedModules(t *testing.T) {
	files := fstest.MapFS{
		"src/main.js": {Data: []byte(`import * as lib from "../lib.js"; import made from "./made.js";
			export const run = (url) => [lib.a, made, import("./hostcheck-ui.js"), import(/* @vite-ignore */ url)];`)},
		"lib.js": {Data: []byte(`export let a = "from a file";`)},
	}
	generated := map[string]string{"src/made.js": `export default "from the generator";`}
	for _, asModule := range []bool{true, false} {
		got, err := link(files, generated, asModule, "src/main.js")
		if err != nil || strings.Contains(got, "export {") != asModule {
			t.Errorf("as a module %t: got %v\n%s", asModule, err, got)
		}
		for _, want := range []string{"from a file", "from the generator", `import("./hostcheck-ui.js")`, "/* @vite-ignore */"} {
			if !strings.Contains(got, want) {
				t.Errorf("no %s in\n%s", want, got)
			}
		}
	}
}

func TestLinkNamesWhatItCannotJoin(t *testing.T) {
	for source, want := range map[string]string{
		`import { a } from "./none.js"; a();`: "none.js",
		`import { a } from "package"; a();`:   "package",
		`import { b } from "./lib.js"; b();`:  `for import "b"`,
		"\nconst = 1;":                        "main.js:2",
	} {
		files := fstest.MapFS{"main.js": {Data: []byte(source)}, "lib.js": {Data: []byte("export const a = 1;")}}
		if _, err := link(files, nil, false, "main.js"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
