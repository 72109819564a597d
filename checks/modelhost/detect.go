package modelhost

import (
	"context"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
)

// detect knows a host by /healthz alone, so a sound one is asked nothing else.
func detect(ctx context.Context, survey *checks.Survey) string {
	switch health := survey.Health(ctx); {
	case health.Status() == 200 && recognise(health.Body()) == RoleDeclaration:
		return "GET /healthz gives a model host's declaration"
	case spec.IsRefusal(health.Body().Value()) && spec.RefusalCode(health.Body().Value()) != "":
		return "GET /healthz is refused in a model host's form"
	}
	return ""
}
