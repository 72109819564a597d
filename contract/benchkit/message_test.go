package benchkit_test

import (
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

func TestTheJSONRules(t *testing.T) {
	for text, want := range map[string]string{
		`{}`: "", `[]`: "the message must be one JSON object", `{"a":1,"a":2}`: "a occurs twice",
		`{"a":NaN}`: "a is NaN, which is no finite JSON number", `{"a":"\ud800"}`: "a escapes half of a surrogate pair",
	} {
		expect(t, benchkit.ReviewJSON, text, want)
	}
}

func TestOnlyDescribeNamesNoServer(t *testing.T) {
	expectEach(t, benchkit.ReviewIdentity, `{"op":"open","server_id":"a"}`, cases{
		`op="describe"; server_id=null`: "",
		`op="describe"`:                 `server_id must be null for describe, not "a" => Send null. => null`,
		`server_id=null`:                "server_id must be the id that describe gave",
		`server_id=`:                    "", // the envelope has the finding
	})
}

func TestTheParametersOfAnOperation(t *testing.T) {
	expectEach(t, benchkit.ReviewParams, `{"op":"open","params":{"episode_id":"a"}}`, cases{
		`params.episode_id=7`:                   "params.episode_id must be a string",
		`params={}`:                             "params.episode_id is missing",
		`params=[]`:                             "params must be an object",
		`op="describe"`:                         "params.episode_id is not allowed: the keys here are none",
		`op="metrics"; params={"session_id":7}`: "",
		`op="close"`:                            `op is "close", which is no operation`,
		`op=7`:                                  "", // the envelope has the finding
	})
}

func TestAReceipt(t *testing.T) {
	const sound = `{"code":"invalid_action","executed":false,"next_sequence":2,"rejection":{"code":"invalid_type"}}`
	answering := func(sequence string) rules {
		return func(fs *contract.Findings, v wire.Value) { benchkit.ReviewReceipt(fs, v, parse(t, sequence)) }
	}
	expect(t, answering(""), sound, "")
	expectEach(t, answering("2"), sound, cases{
		`next_sequence=3`: "next_sequence must be 2, the sequence that was sent, not 3",
		`next_sequence=0`: "next_sequence must be an integer of 1 or more",
	})
	for failure, want := range map[string]bool{`{"code":"invalid_action"}`: false, `{"executed":0}`: true, `{"next_sequence":0}`: true, `{"rejection":0}`: true} {
		if benchkit.IsReceipt(parse(t, failure)) != want {
			t.Errorf("%s is a receipt: %v", failure, !want)
		}
	}
}
