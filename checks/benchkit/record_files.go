package benchkit

import (
	"bytes"
	"path"
	"strings"

	"hostcheck/checks"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// record is the files of one run. Any may be missing.
type record struct {
	folder string
	// whole is true if all of the folder was given, so that a missing file is a fault.
	whole                            bool
	manifest, status, summary, index *checks.Body
	results                          []*checks.Body
	// lines are those of the index. There are never more than one past the longest schedule.
	lines []*checks.Body
	// tally is nil unless every line could be counted.
	tally *spec.Tally
}

// folderOf is the folder of the record that a document belongs to.
func folderOf(d *checks.Document) string {
	folder := path.Dir(strings.ReplaceAll(d.Body.Source.Name, `\`, "/"))
	if d.Role == RoleResult && path.Base(path.Dir(folder)) == "episodes" {
		return path.Dir(path.Dir(folder))
	}
	return folder
}

func (r *record) slot(role string) **checks.Body {
	switch role {
	case RoleManifest:
		return &r.manifest
	case RoleStatus:
		return &r.status
	case RoleSummary:
		return &r.summary
	case RoleEpisodes:
		return &r.index
	}
	return nil
}

func gatherRecords(t *checks.Transcript) (records []*record) {
	byFolder := map[string]*record{}
	for _, d := range t.Documents {
		if d.Role != RoleResult && d.Role != RoleFolder && new(record).slot(d.Role) == nil {
			continue
		}
		folder := folderOf(d)
		r := byFolder[folder]
		if r == nil || r.slot(d.Role) != nil && *r.slot(d.Role) != nil {
			r = &record{folder: folder}
			byFolder[folder], records = r, append(records, r)
		}
		switch d.Role {
		case RoleFolder:
			r.whole = true
		case RoleResult:
			r.results = append(r.results, d.Body)
		default:
			*r.slot(d.Role) = d.Body
		}
	}
	for _, r := range records {
		r.splitLines()
		r.count()
	}
	return records
}

// splitLines makes a body of each line that is not empty, located in the index.
func (r *record) splitLines() {
	if r.index == nil {
		return
	}
	offset := 0
	for line := range bytes.Lines(r.index.Data) {
		start := offset
		offset += len(line)
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 {
			continue
		}
		locate := func(s wire.Span) wire.Span {
			return r.index.InSource(wire.Span{Offset: start + s.Offset, Length: s.Length})
		}
		r.lines = append(r.lines, &checks.Body{Data: line, Source: r.index.Source, Locate: locate})
		if len(r.lines) > spec.MaxEpisodes {
			return
		}
	}
}

func (r *record) count() {
	if len(r.lines) == 0 || len(r.lines) > spec.MaxEpisodes {
		return
	}
	tally := &spec.Tally{Planned: r.schedule().Len()}
	for _, line := range r.lines {
		if v := parse(line); !tally.Add(v, v) {
			return
		}
	}
	r.tally = tally
}

// schedule is the manifest's list of episode ids, or absent.
func (r *record) schedule() wire.Value {
	if ids := parse(r.manifest).Get("protocol", "episode_ids"); ids.At(0).Exists() {
		return ids
	}
	return wire.Value{}
}

// episodes are the results to judge: the lines, or with no index the result files.
func (r *record) episodes() []*checks.Body {
	if r.index == nil {
		return r.results
	}
	return r.lines
}

func (r *record) name(file string) string { return path.Join(r.folder, file) }
