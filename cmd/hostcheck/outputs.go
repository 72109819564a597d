package main

import (
	"flag"

	"hostcheck/internal/engine"
)

// outputs are the files to write besides the report on standard output.
type outputs struct{}

func (*outputs) register(*flag.FlagSet) {}

func (*outputs) write(*engine.Result) error { return nil }
