package benchkit_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"hostcheck/checks"
)

func TestAStatusIsExplainedByItsLikelyCause(t *testing.T) {
	const (
		placeholder = ": no token was given, so hostcheck sent a placeholder\nGive the server's token"
		wrongToken  = "\nGive the token that the server was started with"
		redirect    = "\nServe POST /rpc at this very URL"
		wrongURL    = "\nCheck that the URL is the base of a SIM server"
		crash       = "\nCatch every fault"
	)
	for _, c := range []struct {
		status      int
		token, want string
	}{
		{401, "", placeholder}, {403, "", placeholder}, {401, "a-stale-token", wrongToken}, {403, "a-stale-token", wrongToken},
		{300, "", redirect}, {308, "", redirect}, {404, "", wrongURL}, {405, "", wrongURL}, {501, "", wrongURL},
		{201, "", crash}, {400, "", crash}, {500, "", crash}, {500, "a-stale-token", crash},
	} {
		t.Run(fmt.Sprint(c.status, c.token), func(t *testing.T) {
			s := &spy{host: roundTrip(func(context.Context, *checks.Request) (*checks.Response, error) {
				return &checks.Response{Status: c.status, Body: checks.NewBody("", []byte("<html>"))}, nil
			})}
			target := s.target("")
			target.Token = c.token
			expectSaid(t, live(t.Context(), t, target).Report, "http.status", fmt.Sprintf("describe got HTTP %d, not 200%s", c.status, c.want))
		})
	}
	// Once describe is answered, the URL is not in doubt.
	exchanges := load(t, "episode-ok")
	metrics := &exchanges.named("metrics").Response
	metrics.Status = 404
	metrics.answer(`"ok":false,"error":{"code":"native_metrics_failed"}`)
	expectSaid(t, check(t, exchanges.input()), "http.status", "an error came with HTTP 404, not 200", "Send every RPC error with HTTP 200.")
	metrics.set("<html>")
	expectSaid(t, check(t, exchanges.input()), "http.status", "metrics got HTTP 404, not 200"+crash)
}

func TestAStatusThatTurnsTheTokenAwayIsNoFaultOfTheOperation(t *testing.T) {
	for status, blamed := range map[int]checks.Status{401: checks.Skipped, 403: checks.Skipped, 400: checks.Fail, 500: checks.Fail} {
		exchanges := load(t, "episode-ok")[:1]
		exchanges[0].Response.Status = status
		exchanges[0].Response.answer(`"ok":false,"error":{"code":"service_request_failed"}`)
		report := check(t, exchanges.input())
		expectStatus(t, report, checks.Fail, "http.status")
		expectStatus(t, report, blamed, "describe.fields")
	}
}

func TestALengthIsHeldOnlyAgainstTheBytesThatWereSent(t *testing.T) {
	exchanges := load(t, "episode-ok")[:1]
	reply := &exchanges[0].Response
	size := len(*reply.Body)
	for _, length := range []int{size - 1, size + 1} {
		reply.Headers["Content-Length"] = fmt.Sprint(length)
		expectSaid(t, check(t, exchanges.input()), "http.framing", fmt.Sprintf("is %d, and its body has %d bytes", length, size))
	}
	indented := fmt.Sprintf("HTTP/1.0 200 OK\nContent-Type: application/json\nCache-Control: no-store\nContent-Length: %d\n\n%s\n", size, strings.ReplaceAll(*reply.Body, `,"`, ",\n  \""))
	report := check(t, pasted(indented))
	expect(t, report)
	expectStatus(t, report, checks.Pass, "http.framing")
	reply.Body = nil
	expectStatus(t, check(t, exchanges.input()), checks.Pass, "http.framing")
}
