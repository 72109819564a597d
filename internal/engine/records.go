package engine

import (
	"slices"
	"strings"
)

// InRecord reports whether a file of a folder, named by its slash-separated path inside it, may be part of a record.
func (e *Engine) InRecord(name string) bool {
	return slices.ContainsFunc(e.Contracts, func(c Contract) bool { return c.Reader.Record != nil && c.Reader.Record.Holds(name) })
}

// RecordNames words the kinds of folder that can be checked.
func (e *Engine) RecordNames() string {
	var names []string
	for _, c := range e.Contracts {
		if c.Reader.Record != nil {
			names = append(names, c.Reader.Record.Name)
		}
	}
	return strings.Join(names, " or ")
}
