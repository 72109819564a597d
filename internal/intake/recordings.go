package intake

import "hostcheck/checks"

// recordings are the readers of inputs that hold many messages. Each returns
// a nil transcript for an input that is not its own.
var recordings = []func(*checks.Body) (t *checks.Transcript, readAs string, err error){
	readZip,
	readLines,
}
