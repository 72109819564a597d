package checks

import "slices"

// Usage is how a protocol is used. The flags, --help and the page's form are made from it.
type Usage struct {
	// Address is the URL at which such a server usually listens.
	Address string
	// Routes are the HTTP paths under the base URL. One that ends a pasted URL is trimmed.
	Routes []string
	// Options are those that it takes besides [CommonOptions]. One that several protocols take is the same pointer.
	Options   []*Option
	FileFlags []FileFlag
	Deep      DeepCost
}

// FileFlag is a flag that names a saved input, and gives it a role whatever its content.
type FileFlag struct {
	Flag, Role, Help string
	// Repeatable is true if it takes several inputs.
	Repeatable bool
}

// DeepCost is what --deep adds to a run.
type DeepCost struct {
	// Summary says what the probes do, as in "send up to 9 more decisions". It is "" if there are none.
	Summary string
	// Decisions is the most that they add, and FirstStep is the label of their first request. Both are optional.
	Decisions int
	FirstStep string
}

// AllOptions lists the options that the protocol takes: [CommonOptions], then its own.
func (p *Protocol) AllOptions() []*Option { return slices.Concat(CommonOptions, p.Options) }

// Takes reports whether the protocol has the option of that name.
func (p *Protocol) Takes(name string) bool {
	return slices.ContainsFunc(p.AllOptions(), func(o *Option) bool { return o.Name == name })
}
