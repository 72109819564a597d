package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestLinkOrdersModulesAndKeepsTheirScopes(t *testing.T) {
	files := fstest.MapFS{
		"src/main.js": {Data: []byte("import {\n  a,\n  b as c,\n} from \"../lib.js\";\nimport \"../lib.js\";\n/**\n * Gone.\n */\nexport async function run() {}\n")},
		"lib.js":      {Data: []byte("// Gone.\nexport const a = \"// kept\";\nexport class b {}\nconst hidden = 1;\n")},
	}
	got, err := link(files, nil, true, "src/main.js")
	const want = `const $lib = (() => {
const a = "// kept";
class b {}
const hidden = 1;
return { a, b };
})();
const $src_main = (() => {
const {
  a,
  b: c,
} = $lib;

async function run() {}
return { run };
})();
export const { run } = $src_main;
`
	if err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestLinkRefusesWhatItCannotJoin(t *testing.T) {
	for source, want := range map[string]string{
		`import { a } from "./main.js";`: "imports itself",
		`import { a } from "./none.js";`: "none.js",
		`import * as a from "./a.js";`:   "not: import * as a",
		`import { a } from "package";`:   "not: import { a }",
		`export default 1;`:              "not: export default",
		`export let a;`:                  "not: export let",
	} {
		_, err := link(fstest.MapFS{"main.js": {Data: []byte(source)}}, nil, false, "main.js")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
