package benchkit_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

func file(path string, size any) string {
	return fmt.Sprintf(`{"path":%q,"size_bytes":%v,"sha256":%s}`, path, size, letters(64))
}

func files(entries ...string) string { return "files=[" + strings.Join(entries, ",") + "]" }

func TestAnInventory(t *testing.T) {
	a := file("a", 1)
	sound := `{"session_id":"s","files":[` + a + `],"artifacts":{"log":"a"},"cleanup_error":null}`
	expectEach(t, func(fs *contract.Findings, v wire.Value) { benchkit.ReviewFinish(fs, v, parse(t, `"s"`)) }, sound, cases{
		`session_id="t"`:                   `session_id must be "s", the session that was finished, not "t"`,
		`session_id=`:                      "session_id is missing",
		`files=`:                           "files is missing",
		`files={}`:                         "files must be an array",
		`artifacts=`:                       "artifacts is missing",
		`artifacts=[]`:                     "artifacts must be an object",
		`artifacts={"":"a"}`:               `artifacts[""] is not allowed`,
		`artifacts.sim_server_receipt="a"`: "artifacts.sim_server_receipt is not allowed",
		`artifacts.log="b"`:                "artifacts.log must be a path that files lists",
		files(a, file("", 1)) + `; artifacts.log=7`: "files[1].path must be a relative path|artifacts.log must be a path that files lists",
		files(a, a):                                              `files[1].path repeats "a"`,
		files(a, file("/", 1), file("/", 1)):                     "files[1].path must be a relative path|files[2].path must be a relative path",
		files(a, file("a.txt", 1), file("ab/c", 1)):              "",
		files(file("a/b", 1), file("a.txt", 1), a):               `files[2].path is both a file and the folder of "a/b"`,
		files(a, file("b", int64(16<<30-1))):                     "",
		files(a, file("b", int64(16<<30))):                       "files adds up to 17179869185 bytes",
		files(a, edited(t, file("b", 1), "sha256="+letters(63))): "files[1].sha256 must be 64 lowercase hex digits",
	})
	expect(t, func(fs *contract.Findings, v wire.Value) { benchkit.ReviewFinish(fs, v, wire.Value{}) }, sound, "")
}

func TestAnInventoryHasAtMost100000Files(t *testing.T) {
	for n, want := range map[int]string{100_000: "files[0] must be an object", 100_001: "files has 100001 entries"} {
		var fs contract.Findings
		benchkit.ReviewFinish(&fs, parse(t, `{"session_id":"s","artifacts":{},"cleanup_error":null,"files":`+array(n, "0")+"}"), wire.Value{})
		if got := fs.List[0].Message; !strings.HasPrefix(got, want) {
			t.Errorf("with %d: %s", n, got)
		}
	}
}

func TestOnlySoundEntriesAreFiles(t *testing.T) {
	listed := files(file("empty", 0), file("..", 1), file("b", -1), file("c", "1.0"), edited(t, file("d", 1), `sha256="00"`), file("e", 5))
	got := benchkit.ReadFiles(parse(t, edited(t, "{}", listed)))
	if len(got) != 2 || got[0].Path != "empty" || got[1].Path != "e" || got[1].Size != 5 {
		t.Errorf("%+v", got)
	}
}

func TestAChunk(t *testing.T) {
	zeros := func(n int) string { return `"` + base64.StdEncoding.EncodeToString(make([]byte, n)) + `"` }
	for _, c := range []struct {
		data string
		left int64
		want string
	}{
		{zeros(2), 2, ""}, {zeros(2), 3, ""}, {zeros(2), -1, ""}, {zeros(0), 0, ""}, {zeros(0), -1, ""}, {zeros(1 << 20), -1, ""},
		{zeros(1<<20 + 1), -1, "data holds 1048577 bytes, and a chunk has at most 1048576"},
		{zeros(2), 1, "data holds more bytes than the inventory leaves of the file: 2, not 1"},
		{zeros(2), 0, "data holds more bytes than the inventory leaves of the file: 2, not 0"},
		{zeros(0), 1, "data is empty, and the inventory leaves 1 of"},
		{`"AA"`, -1, "data must be standard base64"},
		{`"AAAA\n"`, -1, "data must be standard base64"},
		{`null`, -1, "data must be standard base64"},
		{``, -1, "data is missing"},
	} {
		expect(t, func(fs *contract.Findings, v wire.Value) {
			if _, sound := benchkit.ReviewChunk(fs, v, c.left); sound != (c.want == "") {
				t.Errorf("%.20s with %d left is sound: %v", c.data, c.left, sound)
			}
		}, set(t, "{}", "data", c.data), c.want)
	}
}
