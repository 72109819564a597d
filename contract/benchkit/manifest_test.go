package benchkit_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/contract/benchkit"
)

const (
	model    = `{"id":"m#","role":"policy"}`
	manifest = `{"schema_version":"starvla-rsi.eval/v1","run_id":"r","policy":{"name":"p"},
"benchmark":{"name":"b","version":"1","protocol_version":"b/v1","source_revision":"abc"},
"action_spec":{"size":2},"observation_spec":{"privileged":false},"protocol":{"episode_ids":["a"],"max_steps":9,"fail_fast":true},
"method":{"schema_version":"starvla-rsi.method/v1","id":"mine","models":[{"id":"m","role":"policy"}]}}`
)

func TestALabel(t *testing.T) {
	all := cases{}
	for _, label := range []string{`"a b"`, `"C:"`, `"C:x"`, `"ab/"`, `"1:/"`, `"@:/"`, `"[:/"`, `"~a"`, `"\\a"`, letters(4096)} {
		all["run_id="+label] = ""
	}
	for _, label := range []string{`""`, `7`, `"a\u001f"`, `"/a"`, `"~/a"`, `"\\\\host"`, `"a:/"`, `"Z:\\"`, letters(4097)} {
		all["run_id="+label] = "run_id must be a label"
	}
	expectEach(t, benchkit.ReviewManifest, manifest, all)
}

func TestAManifest(t *testing.T) {
	expectEach(t, benchkit.ReviewManifest, manifest, cases{
		`benchmark=7`:                                  "benchmark must be an object",
		`benchmark.version=`:                           "benchmark.version is missing",
		`recording=null`:                               "",
		`recording={"videos":1}`:                       "recording.videos must be true or false",
		`method_origin=null`:                           "method_origin must be",
		`action_spec.size=1`:                           "",
		`action_spec.size=4096`:                        "",
		`action_spec.size=0`:                           "action_spec.size must be an integer from 1 to 4096",
		`action_spec.size=4097`:                        "action_spec.size must be an integer from 1 to 4096",
		`action_spec.control_hz=0.5`:                   "",
		`action_spec.control_hz=0`:                     "action_spec.control_hz must be a number above 0",
		`action_spec.control_hz=1e999`:                 "action_spec.control_hz must be a number above 0",
		`action_spec.low=[0,0]`:                        "action_spec.high is missing: low and high come together",
		`action_spec.high=[0,0]`:                       "action_spec.low is missing: low and high come together",
		`action_spec.low=null`:                         "",
		`observation_spec.privileged=true`:             "observation_spec.privileged must be false",
		`observation_spec.privileged=0`:                "observation_spec.privileged must be false",
		`observation_spec.cameras=["/a"]`:              "observation_spec.cameras[0] must be a label",
		`observation_spec.cameras="a"`:                 "observation_spec.cameras must be an array",
		`protocol.episode_ids=[]`:                      "protocol.episode_ids must be an array of 1 to 10000 ids",
		`protocol.episode_ids=["a","a"]`:               `protocol.episode_ids[1] repeats "a"`,
		`protocol.episode_ids=[1,2]`:                   "protocol.episode_ids[0] must be a label|protocol.episode_ids[1] must be a label",
		`protocol.max_steps=0`:                         "protocol.max_steps must be an integer of 1 or more",
		`protocol.episode_ids=` + array(10_000, `"#"`): "",
		`protocol.episode_ids=` + array(10_001, `"#"`): "protocol.episode_ids must be an array of 1 to 10000 ids",
		// With no method, the exporter makes one of the policy.
		`policy.name=` + letters(513):          "",
		`method=; policy.name=` + letters(513): "policy.name must be a label (one line of 1 to 512",
	})
}

func TestAMethod(t *testing.T) {
	withID := func(id string) string { return "method.models=[" + set(t, model, "id", id) + "]" }
	const badID = "method.models[0].id must be a letter or digit"
	expectEach(t, benchkit.ReviewManifest, manifest, cases{
		`method.id=` + letters(512):      "",
		`method.id=` + letters(513):      "method.id must be a label",
		`method.id=" "`:                  "method.id must be a label",
		`method.Version="1"`:             "method.Version is not allowed",
		`method.Version="1"; method.id=`: "method.id is missing|method.Version is not allowed",
		withID(`"0_.-"`):                 "", withID(letters(128)): "",
		withID(letters(129)): badID, withID(`""`): badID, withID(`"_a"`): badID, withID(`"a b"`): badID,
		`method.models=` + array(2, `{"id":"m","role":"x"}`): `method.models[1].id repeats "m"`,
		`method.models=` + array(2, `{"id":"_","role":"x"}`): badID + "|method.models[1].id must be",
		`method.models=` + array(64, model):                  "",
		`method.models=` + array(65, model):                  "method.models must be an array of at most 64 models",
	})
}

func TestAMethodsConfiguration(t *testing.T) {
	const at = "method.configuration"
	arrays := func(n int) string { return at + ".a=" + strings.Repeat("[", n) + "0" + strings.Repeat("]", n) }
	objects := func(n int) string { return at + "=" + strings.Repeat(`{"a":`, n) + "0" + strings.Repeat("}", n) }
	expectEach(t, benchkit.ReviewManifest, manifest, cases{
		arrays(7): "", objects(8): "",
		arrays(8):                        at + ".a" + strings.Repeat("[0]", 8) + " is nested more than 8 levels",
		objects(9):                       at + strings.Repeat(".a", 9) + " is nested more than 8 levels",
		at + ".a=" + letters(16384):      "",
		at + ".a=" + letters(16385):      at + ".a has more than 16384 characters",
		at + `.a="/srv"`:                 at + ".a is an absolute path",
		at + `.password=1`:               at + ".password names a credential",
		at + `.my_bearer_token=1`:        at + ".my_bearer_token names a credential",
		at + `.nosecret=1`:               "",
		at + `={"":1}`:                   at + `[""] must be a key of 1 to 128 characters`,
		at + "={" + letters(128) + ":1}": "",
		at + "={" + letters(129) + ":1}": at,
		at + ".a=" + array(8190, "0"):    "",
		at + ".a=" + array(8191, "0"):    at + " holds more than 8192 values",
	})
}

func TestTheModelsThatUsageMayName(t *testing.T) {
	for edits, want := range map[string]string{
		``:                             "[m] true",
		`method.models=[]`:             "[] true",
		`method.models=7`:              "[] false",
		`method.models=[{"id":"_"}]`:   "[] false",
		`method=`:                      "[] true",
		`method=; policy=7`:            "[] false",
		`method=; policy.model="x"`:    "[primary] true",
		`method=; policy.provider="x"`: "[primary] true",
	} {
		if got := fmt.Sprint(benchkit.ModelIDs(parse(t, edited(t, manifest, edits)))); got != want {
			t.Errorf("with %s: %s, want %s", edits, got, want)
		}
	}
}
