package checks

import "hostcheck/checks/picture"

// Joints names the columns of a run's vectors, where a robot was described.
type Joints struct {
	// State is by the key that a request holds the vector under.
	State  map[string][]Joint
	Action []Joint
	// Caveat is a sentence on how far the training ranges apply, or "".
	Caveat string
}

// Joint is one column. Its name may be empty, and Trained, its range in training, nil.
type Joint struct {
	Name    string
	Trained *picture.Band
}

// registered has the protocols that are linked into the program, by the contract that a transcript names.
var registered = map[string]*Protocol{}

// Register lets [ProtocolOf] find a protocol by its name, and by any further
// names. A protocol's package calls it from init, as an image format's does.
func Register(p *Protocol, further ...string) {
	p.describeTime()
	for _, name := range append(further, p.Name) {
		registered[name] = p
	}
}

// ProtocolOf is the protocol that a transcript names, for code that draws it
// and has no engine to ask. It is an empty one if none is registered.
func ProtocolOf(t *Transcript) *Protocol {
	if p := registered[t.Contract]; p != nil {
		return p
	}
	return &Protocol{}
}

// Findings lists those of the checks, and then those of the advice.
func (r *Report) Findings() []Finding {
	var all []Finding
	for _, result := range r.Checks {
		all = append(all, result.Findings...)
	}
	for _, advice := range r.Advice {
		all = append(all, advice.Findings...)
	}
	return all
}
