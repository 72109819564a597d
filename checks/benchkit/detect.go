package benchkit

import (
	"context"
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// detect knows a server that serves no GET, and guards /rpc alone. The 501 of
// upstream's is not enough: any Python handler that lacks do_GET gives that.
func detect(ctx context.Context, survey *checks.Survey) string {
	if !slices.Contains([]int{404, 405, 501}, survey.Health(ctx).Status()) {
		return ""
	}
	d := &driver{Run: &checks.Run{Transcript: &checks.Transcript{}}}
	describe := rpc("", wire.Encode(wire.JSON, d.envelope("describe")))
	answer := survey.Ask(ctx, describe)
	if answer.Body().Value().Get("protocol").Text() == spec.ID {
		return "POST /rpc answers in " + spec.ID
	}
	describe.Path = "/hostcheck-no-such-route"
	if answer.Status() == 401 && survey.Ask(ctx, describe).Status() == 404 {
		return "the server has no /healthz, and POST /rpc asks for a token"
	}
	return ""
}
