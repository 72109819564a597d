package engine

import (
	"io"

	"hostcheck/internal/evidence/har"
)

// WriteHAR saves the run as HAR 1.2. [Engine.Check] gives the same report for the file.
func (r *Result) WriteHAR(w io.Writer) error {
	return har.Write(w, r.Protocol, r.Transcript, r.Report.Inputs)
}
