// Package loongforge puts together all that an engine needs for LoongForge's policy server and openpi's.
package loongforge

import (
	"hostcheck/checks/loongforge"
	"hostcheck/internal/engine"
	reference "hostcheck/internal/refhost/loongforge"
)

// The two dialects.
var (
	Contract = engine.Contract{
		Protocol: loongforge.Protocol, Reader: reader, Reference: reference.Reference,
		Relative: loongforge.Relative, Hail: loongforge.Hail,
	}
	OpenPI = engine.Contract{Protocol: loongforge.OpenPI, Reader: openPIReader, Reference: reference.OpenPI, Relative: loongforge.Relative}
)
