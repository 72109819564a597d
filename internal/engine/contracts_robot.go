package engine

import (
	"hostcheck/checks/loongforge"
	reference "hostcheck/internal/refhost/loongforge"
)

var robotContracts = []Contract{{loongforge.Protocol, reference.Reference}, {loongforge.OpenPI, reference.OpenPI}}
