package loongforge_test

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
)

func TestAClientsLogShowsWhoHasToChange(t *testing.T) {
	const start = "Traceback (most recent call last):\n" +
		"  File \"/env/openpi_client/websocket_client_policy.py\", line 47, in infer\n    call()\n"
	const closed = "websockets.exceptions.ConnectionClosedError: "
	for _, c := range []struct {
		end, check string
		want       checks.Party
	}{
		{closed + "sent 1011 (internal error) keepalive ping timeout", "infer.duration", checks.Server},
		{closed + "received 1011 (internal error) keepalive ping timeout", "infer.duration", checks.Client},
		{closed + "received 1009 (message too big)", "frame.one_reply", checks.Server},
		{closed + "sent 1009 (message too big)", "frame.one_reply", checks.Client},
		{"ssl.SSLCertVerificationError: CERTIFICATE_VERIFY_FAILED", "connect.upgrade", checks.Client},
		{"websockets.exceptions.InvalidMessage: did not receive a valid HTTP response", "connect.upgrade", checks.Client},
		{"RuntimeError: Error in inference server:\n" + start + "KeyError: 'observation/state'", "request.observation", checks.Client},
	} {
		got := judge(t, "", intake.Input{Name: "log", Data: []byte(start + c.end + "\n")}).Check("openpi." + c.check)
		if got.Status != checks.Fail || got.Party != c.want {
			t.Errorf("%s: %s is %s for the %s, want a failure of the %s", c.end, c.check, got.Status, got.Party, c.want)
		}
	}
}
