package modelhost_test

import (
	"fmt"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
)

func TestALoneMessageIsKnownByItsKeys(t *testing.T) {
	for text, want := range map[string]string{
		`{"camera_profile": 1, "actions": 1}`:    modelhost.RoleDeclaration,
		`{"checkpoint_digest": 1}`:               modelhost.RoleDeclaration,
		`{"family": 1}`:                          modelhost.RoleDeclaration,
		`{"capabilities": 1}`:                    modelhost.RoleDeclaration,
		`{"family": 1, "protocol_version": "1"}`: "",
		`{"family": 1, "trajectories": 1}`:       modelhost.RoleAnswer,
		`{"result": {"trajectories": 1}}`:        modelhost.RoleAnswer,
		`{"dt_s": 1}`:                            modelhost.RoleAnswer,
		`{"reasoning": 1}`:                       modelhost.RoleAnswer,
		`{"sessionId": 1}`:                       modelhost.RoleOpen,
		`{"family": 1, "protocol": 1}`:           "",
		`{"family": 1, "server_id": 1}`:          "",
		`{"family": 1, "actions": 1}`:            "",
		`{"result": {}}`:                         "",
	} {
		if got := modelhost.Protocol.Recognise(checks.NewBody("", []byte(text))); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyTheFirstThousandKeysAreRead(t *testing.T) {
	for before, want := range map[int]string{999: modelhost.RoleDeclaration, 1000: ""} {
		text := []byte("{")
		for i := range before {
			text = fmt.Appendf(text, `"%d": 0, `, i)
		}
		if got := modelhost.Protocol.Recognise(checks.NewBody("", append(text, `"family": 1}`...))); got != want {
			t.Errorf("after %d keys: got %q, want %q", before, got, want)
		}
	}
}
