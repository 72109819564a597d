package loongforge

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

func deep(o *checks.Options) { o.Deep = true }

var (
	ignoresCamera = refhost.Advises("ignores-camera", probe.IgnoredAdvice.ID, "never shows the model its last camera").Tuned(deep)
	remembers     = refhost.Advises("remembers", probe.MemoryAdvice.ID, "smooths its actions over all episodes and connections").Tuned(deep)
)

// probeFaults pass every check of a default run.
func probeFaults(dialect spec.Dialect) []fault {
	isBlack := func(image decision.Image) bool {
		return image.Pixels != nil && !slices.ContainsFunc(image.Pixels.Data, func(value byte) bool { return value > 0 })
	}
	seesBlack := func(x exchange) bool { return slices.ContainsFunc(dialect.ReadObservation(x.Value).Images, isBlack) }
	isLarge := func(x exchange) bool { return len(x.Value.Raw()) > 1<<20 }
	return []fault{
		{Fault: ignoresCamera},
		{Fault: remembers},
		{
			Fault: refhost.Fails("divides-by-brightness", probe.ScenarioCheck.ID, "divides a picture by its brightest pixel").Tuned(deep),
			send:  when(seesBlack, crashing("ZeroDivisionError: division by zero")),
		},
		{
			Fault: refhost.Warns("default-max-size", probe.SizeCheck.ID, "keeps websockets' limit of 1 MiB on a message").Tuned(deep),
			send:  when(isLarge, func(exchange) []output { return []output{closing(1009)} }),
		},
	}
}

// look shows the policy a request, which decides where its next chunk starts.
func (h *host) look(request wire.Value) {
	o := h.dialect.ReadObservation(request)
	if len(o.Keys()) == 0 {
		return
	}
	if h.Name == ignoresCamera.Name && len(o.Images) > 0 {
		o.Images = o.Images[:len(o.Images)-1]
	}
	level := refhost.Level(o)
	if h.Name == remembers.Name && h.level != nil {
		level = 0.8*level + 0.2**h.level
	}
	h.level = &level
}
