package hostcheck

import (
	"io"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/web/formats"
)

// Result is a verdict with its evidence. No credential is left in it.
type Result struct {
	// Protocol is the contract that it was judged by.
	Protocol *checks.Protocol
	// Report is the verdict. Its OK is true where the command exits with 0.
	Report *checks.Report
	// Transcript is what was sent and received, or read.
	Transcript *checks.Transcript
}

// Format is a way to write a result.
type Format string

// The formats. Text is what the command prints, and each of the others is a flag of it.
const (
	Text     Format = "text"
	JSON     Format = "json"
	JUnit    Format = "junit"
	HTML     Format = "html"
	Markdown Format = "markdown"
	// HAR is the saved run, which [Check] judges again with no server.
	HAR Format = "har"
)

// Write writes the result in a format.
func (r *Result) Write(w io.Writer, format Format) error {
	if format == Text {
		return export.Text(w, r.Report, false)
	}
	found, err := formats.Find(string(format))
	if err != nil {
		return err
	}
	return found.Write(w, (*engine.Result)(r))
}
