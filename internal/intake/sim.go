package intake

import "hostcheck/checks"

// InRecord reports whether a file of a folder, named by its slash-separated
// path inside it, is part of a run record.
func InRecord(string) bool { return false }

func readRecord(inputs []Input) (t *checks.Transcript, rest []Input, err error) {
	return nil, inputs, nil
}

func readZip(*checks.Body) (t *checks.Transcript, readAs string, err error) { return nil, "", nil }

func readLines(*checks.Body) (t *checks.Transcript, readAs string, err error) { return nil, "", nil }
