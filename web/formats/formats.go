// Package formats has the files that a result is written to. They share their wording and pictures with the page.
package formats

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"

	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/web/views"
)

// All lists the formats.
var All = []export.Format{
	{Name: "json", File: "hostcheck-report.json", MediaType: "application/json", Write: writeJSON},
	{Name: "junit", File: "hostcheck-junit.xml", MediaType: "application/xml", Write: JUnit},
	{Name: "html", File: "hostcheck-report.html", MediaType: "text/html", Write: HTML},
	{Name: "markdown", File: "hostcheck-report.md", MediaType: "text/markdown", Write: Markdown},
	{Name: "har", File: "hostcheck-run.har", MediaType: "application/json", Write: writeHAR},
}

func writeJSON(w io.Writer, r *engine.Result) error { return export.JSON(w, r.Report) }

func writeHAR(w io.Writer, r *engine.Result) error { return export.Inert(w, r.WriteHAR) }

// Find looks a format up by its name.
func Find(name string) (export.Format, error) {
	for _, format := range All {
		if format.Name == name {
			return format, nil
		}
	}
	return export.Format{}, fmt.Errorf("there is no export format %s", wire.Quote(name))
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
	return export.Inert(w, func(w io.Writer) error { return page.Render(context.Background(), w) })
}
