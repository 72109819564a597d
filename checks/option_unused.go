package checks

import (
	"fmt"
	"slices"
	"strings"
)

// UnusedOption describes the advice that names an option for another contract.
// prefix is "", unless a protocol lists it in its own Advice, under an id of its own.
func UnusedOption(prefix string) Info {
	return Info{
		ID: prefix + unusedID, Party: Client,
		Rule: "An option of another contract was given, and had no effect.",
		Why:  "A URL does not show its contract, and a run that ignored the option in silence would seem to have checked it.",
	}
}

const unusedID = "option.unused"

func isUnusedOption(info Info) bool { return strings.HasSuffix(info.ID, unusedID) }

// AllAdvice describes the protocol's own advice, and then the advice that any protocol may get.
func (p *Protocol) AllAdvice() []Info {
	if slices.ContainsFunc(p.Advice, isUnusedOption) {
		return p.Advice
	}
	return append(slices.Clone(p.Advice), UnusedOption(""))
}

// Unused names the options that were given, and that the protocol does not take.
func (p *Protocol) Unused(options Options) []string {
	return slices.DeleteFunc(options.Given(), p.Takes)
}

// adviseUnused names the options for another contract. Until a server has answered, the contract is only a guess.
func (p *Protocol) adviseUnused(t *Transcript, r *Report) {
	var unused []string
	for _, name := range p.Unused(t.Options) {
		unused = append(unused, "--"+flagOf(name))
	}
	if len(unused) == 0 || r.Error != "" || !t.hasMessage() {
		return
	}
	verb, pronoun := "was", "it"
	if len(unused) > 1 {
		verb, pronoun = "were", "them"
	}
	all := p.AllAdvice()
	advice := Advice{
		ID: all[slices.IndexFunc(all, isUnusedOption)].ID, Party: Client,
		Message: fmt.Sprintf("%s %s not used: the contract %s does not take %s", joinWords(unused, "and"), verb, p.Name, pronoun),
		Fix:     fmt.Sprintf("Leave %s out, or check that this is the server that you meant.", pronoun),
	}
	r.Advice = append(r.Advice, advice)
}

// hasMessage reports whether the evidence holds a document, a reply or a frame.
func (t *Transcript) hasMessage() bool {
	return len(t.Documents) > 0 ||
		slices.ContainsFunc(t.Exchanges, func(x *Exchange) bool { return x.Response != nil }) ||
		slices.ContainsFunc(t.Sockets, func(s *Socket) bool { return len(s.Frames) > 0 })
}
