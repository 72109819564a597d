package engine

import (
	"hostcheck/checks/benchkit"
	benchkitref "hostcheck/internal/refhost/benchkit"
)

var simContracts = []Contract{{benchkit.Protocol, benchkitref.Reference}}
