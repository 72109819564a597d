package engine

import "hostcheck/checks"

// Kit makes the files that the page offers under a host's declaration.
type Kit struct {
	// Available reports whether a transcript holds what the files are made from.
	Available func(*checks.Transcript) bool
	// Capture makes an archive that records a run with curl, and Starter a host to start from.
	Capture, Starter func(*checks.Transcript) (File, error)
}

// File is a download.
type File struct {
	Name, Type string
	Data       []byte
}
