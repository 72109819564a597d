package checks

// The names of the options that send a recording's requests. Package replay declares them.
const (
	ReplayName   = "replay"
	BaselineName = "baseline"
)

// IsReplay reports whether a live run sent the requests of a recording, which are a client's and may be wrong.
func (t *Transcript) IsReplay() bool {
	return t.URL != "" && (t.Options.More[ReplayName] != nil || t.Options.More[BaselineName] != nil)
}

// Aside makes whole sessions that only measure something, and takes them off the record if they went well.
func (r *Run) Aside(sessions func() (wentWell bool)) {
	t := r.Transcript
	exchanges, sockets := len(t.Exchanges), len(t.Sockets)
	if sessions() {
		t.Exchanges, t.Sockets = t.Exchanges[:exchanges], t.Sockets[:sockets]
		r.recount()
	}
}

// RecordingFiles is the value of an option that names a recording, until an engine has read it. See [FileSet.Load].
type RecordingFiles struct {
	// Files are never written out, since they may hold credentials.
	Files []File `json:"-"`
}
