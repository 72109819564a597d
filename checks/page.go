package checks

import "slices"

// Page is what the page knows of a protocol, besides its options. Every part is optional.
type Page struct {
	// DeclarationRoles are the roles of the document or exchange in which a host declares
	// itself, and AnswerRoles those of the answers that are held to that declaration.
	DeclarationRoles, AnswerRoles []string
	// FolderFiles are the names of the files to read of a dropped folder that has any of them.
	FolderFiles []string

	// ProbeRoute is the route that is probed when a browser blocks a run. By default it is the first of the routes.
	ProbeRoute string
	// NoCORS is set if the server cannot be given CORS. It is a sentence on how it refuses a browser.
	NoCORS string

	// Session gives the id of a run's session, if a user needs it to free the server, and whether it is open.
	Session func(*Transcript) (id string, open bool)
	// Episodes lists those that a run found. They are the menu of the protocol's consent option that takes text.
	Episodes func(*Transcript) []Episode
}

// Episode is one that a user may let a run use up.
type Episode struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Key tells it from an episode of the same id on a later server at the same address.
	Key string `json:"key"`
	// Steps is the number of decisions that reaches its cap, or 0.
	Steps int64 `json:"steps,omitempty"`
	Spent bool  `json:"spent,omitempty"`
}

// BodiesWith lists the bodies of the documents, and then of the exchanges, that have one of the roles.
// An exchange that got no answer gives nil.
func (t *Transcript) BodiesWith(roles []string) []*Body {
	var bodies []*Body
	for _, d := range t.Documents {
		if slices.Contains(roles, d.Role) {
			bodies = append(bodies, d.Body)
		}
	}
	for _, x := range t.Exchanges {
		if slices.Contains(roles, x.Role) {
			bodies = append(bodies, x.Body())
		}
	}
	return bodies
}

// ForOneRun reports whether the option is a consent that a run uses up, since the run cannot be undone.
func (o *Option) ForOneRun() bool { return o.Consent && o != DeepOption }
