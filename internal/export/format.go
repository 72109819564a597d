package export

import (
	"io"

	"hostcheck/internal/engine"
)

// Format is one way to write a result to a file.
type Format struct {
	// Name is the format's flag, and its name in the page.
	Name            string
	File, MediaType string
	Write           func(io.Writer, *engine.Result) error
}
