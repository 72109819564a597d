package benchkit_test

import (
	"bytes"
	"math/big"
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

func TestOnlyASoundImageHasPixels(t *testing.T) {
	const data = "AAoUHigyPEZQWmRueIKMlqCq"
	pixels := func(shape, text string) ([]byte, int, int) {
		image, err := wire.Parse(wire.JSON, []byte(`{"shape":`+shape+`,"data":"`+text+`"}`))
		if err != nil {
			t.Fatal(err)
		}
		return benchkit.Pixels(image)
	}
	want := []byte{0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150, 160, 170}
	if rgb, width, height := pixels("[2,3,3]", data); !bytes.Equal(rgb, want) || width != 3 || height != 2 {
		t.Errorf("%d by %d: %v", width, height, rgb)
	}
	for _, c := range [][2]string{
		{"[2,3,3]", data[4:]}, {"[2,3,3]", data + "AAAA"}, {"[2,3,3]", "-" + data[1:]}, {"[2,3,3]", data[1:] + "="}, {"[2,3,4]", data}, {"[0,3,3]", ""},
	} {
		if rgb, width, height := pixels(c[0], c[1]); rgb != nil || width != 0 || height != 0 {
			t.Errorf("%q is %d by %d: %v", c, width, height, rgb)
		}
	}
}

const observation = `{"step":1,"instruction":"Push.","state":[0,0],"metadata":{},"control_feedback":{"schema":"ack/v1","control_target":1},
"images":{"top":{"shape":[2,3,3],"dtype":"uint8","encoding":"base64-rgb","data":"AAoUHigyPEZQWmRueIKMlqCq"}}}`

// against binds a rule to the channels of the edited observationSpec.
func against(t *testing.T, review func(*contract.Findings, wire.Value, *benchkit.Channels), edits string) rules {
	channels := benchkit.ReadChannels(parse(t, edited(t, observationSpec, edits)))
	return func(fs *contract.Findings, v wire.Value) { review(fs, v, channels) }
}

const unreadable = "privileged=true"

func TestAnInstructionIsNotBlankAtReset(t *testing.T) {
	for atReset, blank := range map[bool]string{true: "instruction is blank at reset", false: ""} {
		expectEach(t, func(fs *contract.Findings, v wire.Value) { benchkit.ReviewObservation(fs, v, atReset) }, observation, cases{
			`instruction=" "`: blank, `instruction=null`: "instruction must be a string",
		})
	}
}

func TestAStepIsTheSequenceThatItAnswers(t *testing.T) {
	for sequence, later := range map[*big.Int]string{big.NewInt(1): "step must be 1, the sequence that it answers, not 2", nil: ""} {
		expectEach(t, func(fs *contract.Findings, v wire.Value) { benchkit.ReviewStep(fs, v, sequence) }, observation, cases{
			`step=2`: later, `step=-1`: "step must be an integer of 0 or more", `step=`: "",
		})
	}
}

func TestTheCamerasOfAnObservation(t *testing.T) {
	expectEach(t, against(t, benchkit.ReviewImages, ""), observation, cases{
		`images=`: "", `images=[]`: "images must be an object", `images={}`: "images.top is missing", `images.side=7`: "images.side is no camera",
	})
	expect(t, against(t, benchkit.ReviewImages, `cameras=["top","a","b"]`), observation, "images.a is missing|images.b is missing")
	expectEach(t, against(t, benchkit.ReviewImages, unreadable), observation, cases{`images={}`: "", `images.side=7`: "images.side must be an object"})
}

func TestThePixelsOfAnImage(t *testing.T) {
	const shape, data = "images.top.shape", "images.top.data"
	pixels := func(start string, n int, end string) string {
		return data + `="` + start + strings.Repeat("A", n-len(start+end)) + end + `"`
	}
	expectEach(t, against(t, benchkit.ReviewImages, ""), observation, cases{
		shape + "=":                                shape + " is missing",
		shape + "=[0,3,3]":                         shape + " must be [height, width, 3]",
		shape + "=[1,16777216,3]":                  data + " has 24 characters, and the shape [1, 16777216, 3] needs 4 for each pixel, 67108864",
		shape + "=[1,16777217,3]":                  shape + " must be [height, width, 3]",
		data + "=":                                 data + " is missing",
		data + "=[]":                               data + " must be a string of base64",
		pixels("", 28, ""):                         data + " has 28 characters, and the shape [2, 3, 3] needs 4 for each pixel, 24",
		pixels("", 28, "=="):                       data + " has 28 characters",
		pixels("", 24, "=="):                       data + ` has "=" at character 22`,
		pixels("-", 24, ""):                        data + ` has "-" at character 0`,
		pixels("A-", 28, ""):                       data + ` has "-" at character 1`,
		pixels("/9j/", 24, ""):                     "",
		pixels("/9j/", 28, ""):                     data + " holds a JPEG file",
		pixels("data:", 24, ""):                    data + " holds a data URL",
		pixels("iVBORw0KGg", 24, "="):              data + " holds a PNG file",
		pixels("", 28, "=") + "; " + shape + "=[]": shape + " must be|" + data + ` has "=" at character 27`,
	})
}

func TestTheStateOfAnObservation(t *testing.T) {
	expectEach(t, against(t, benchkit.ReviewState, ""), observation, cases{
		`state=`: "", `state=null`: "state must be a flat array", `state=[0,[]]`: "state[1] must be a finite number",
		`state=[0]`: "state has a length of 1, and observation_spec.state_names has 2",
	})
	expectEach(t, against(t, benchkit.ReviewState, "state_names=[]"), `{"state":null}`, cases{`state=[]`: "state must be null"})
	expectEach(t, against(t, benchkit.ReviewState, unreadable), observation, cases{`state=null`: "", `state=7`: "state must be a flat array"})
}

func TestTheFeedbackOfAnObservation(t *testing.T) {
	feedback := func(edits string, atReset bool) rules {
		return against(t, func(fs *contract.Findings, v wire.Value, c *benchkit.Channels) {
			benchkit.ReviewFeedback(fs, v, c, atReset)
		}, edits)
	}
	expectEach(t, feedback("", false), observation, cases{
		`control_feedback=`:                   "control_feedback is missing",
		`control_feedback=null`:               "control_feedback must be an object",
		`control_feedback.control_target=2`:   "control_feedback.control_target must be 1, the observation's step, not 2",
		`control_feedback.control_target="2"`: "control_feedback.control_target must be an integer",
		`step="2"`:                            "",
	})
	expectEach(t, feedback("", true), `{"control_feedback":null}`, cases{`control_feedback={}`: "control_feedback must be null at reset"})
	expectEach(t, feedback("control_feedback_schema=", false), `{}`, cases{`control_feedback=null`: "control_feedback is not allowed, even as null"})
	expect(t, feedback(unreadable, true), observation, "")
}
