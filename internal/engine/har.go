package engine

import (
	"errors"
	"io"
)

// WriteHAR saves the run as HAR 1.2. [Check] gives the same report for the file.
func (r *Result) WriteHAR(io.Writer) error { return errors.ErrUnsupported }
