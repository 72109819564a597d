package export

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"

	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/web/views"
)

// Format is one way to write a result to a file.
type Format struct {
	// Name is the format's flag, and its name in the page.
	Name            string
	File, MediaType string
	Write           func(io.Writer, *engine.Result) error
}

// Formats lists them all.
var Formats = []Format{
	{"json", "hostcheck-report.json", "application/json", func(w io.Writer, r *engine.Result) error { return JSON(w, r.Report) }},
	{"junit", "hostcheck-junit.xml", "application/xml", JUnit},
	{"html", "hostcheck-report.html", "text/html", HTML},
	{"markdown", "hostcheck-report.md", "text/markdown", Markdown},
	{"har", "hostcheck-run.har", "application/json", func(w io.Writer, r *engine.Result) error { return inert(w, r.WriteHAR) }},
}

// Find looks a format up by its name.
func Find(name string) (Format, error) {
	for _, format := range Formats {
		if format.Name == name {
			return format, nil
		}
	}
	return Format{}, fmt.Errorf("there is no export format %s", wire.Quote(name))
}

// File writes a result in the format of that name, for a download.
func File(name string, r *engine.Result) (views.Part, error) {
	format, err := Find(name)
	if err != nil {
		return views.Part{}, err
	}
	var data bytes.Buffer
	err = format.Write(&data, r)
	return views.Part{Name: format.File, Type: format.MediaType, Data: data.Bytes()}, err
}

// HTML writes the report with its pictures and evidence, as one file that runs no script.
func HTML(w io.Writer, r *engine.Result) error {
	names, _ := fs.Glob(views.Styles, "*.css") // the pattern is sound
	var styles []byte
	for _, name := range names {
		sheet, err := views.Styles.ReadFile(name)
		if err != nil {
			return err
		}
		styles = append(styles, sheet...)
	}
	page := views.Report(r.Transcript, r.Report, string(styles))
	return inert(w, func(w io.Writer) error { return page.Render(context.Background(), w) })
}
