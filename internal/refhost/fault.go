package refhost

import "hostcheck/checks"

// Fault is one named way in which a reference host can be wrong. It serves as
// demo, as the check reference's example and as test.
//
// A host embeds it in a struct whose other fields are the changes that make the fault,
// and lists values of that struct. It reads those fields, and never the name.
type Fault struct {
	Name string `json:"name"`
	// Check is the id of the check that catches it, and Status how that check
	// ends. A fault that draws advice has the advice's id, and no status.
	Check  string        `json:"check"`
	Status checks.Status `json:"status,omitempty"`
	// Summary says what the host does, in a few words.
	Summary string `json:"summary"`
	// Tune sets the options without which a run would not show the fault. It may be nil.
	Tune func(*checks.Options) `json:"-"`
}

// Fails is a fault that fails a check.
func Fails(name, check, summary string) Fault {
	return Fault{Name: name, Check: check, Status: checks.Fail, Summary: summary}
}

// Warns is a fault that a check warns of.
func Warns(name, check, summary string) Fault {
	return Fault{Name: name, Check: check, Status: checks.Warn, Summary: summary}
}

// Advises is a fault that passes every check, and draws advice.
func Advises(name, advice, summary string) Fault {
	return Fault{Name: name, Check: advice, Summary: summary}
}

// Tuned is the fault with the options that show it.
func (f Fault) Tuned(tune func(*checks.Options)) Fault {
	f.Tune = tune
	return f
}

// Impatient shortens the deadline, for a fault that makes a run wait.
func Impatient(o *checks.Options) { o.DeadlineMs = min(o.DeadlineMs, 1000) }

// Planted is a host's own struct that embeds a [Fault].
type Planted interface{ described() Fault }

func (f Fault) described() Fault { return f }

// Describe lists a host's faults for its [Reference].
func Describe[F Planted](faults []F) []Fault {
	described := make([]Fault, len(faults))
	for i, f := range faults {
		described[i] = f.described()
	}
	return described
}

// Find is the fault with a name. For any other name it is the zero value, which changes nothing.
func Find[F Planted](faults []F, name string) (none F) {
	for _, f := range faults {
		if f.described().Name == name {
			return f
		}
	}
	return none
}
