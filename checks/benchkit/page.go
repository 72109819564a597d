package benchkit

import (
	"cmp"
	"fmt"

	"hostcheck/checks"
)

var page = checks.Page{
	// A run record's folder also holds videos and frames.
	FolderFiles: []string{"manifest.json", "status.json", "summary.json", "episodes.jsonl", "result.json"},
	ProbeRoute:  "/rpc",
	NoCORS:      "It answers the browser's OPTIONS request with 501, so nothing was sent to it.",
	Session:     OpenSession,
	Episodes:    episodeMenu,
}

func episodeMenu(t *checks.Transcript) []checks.Episode {
	server, uses := Description(t).Get("server_id").Text(), Uses(t)
	var menu []checks.Episode
	for _, e := range Schedule(t) {
		menu = append(menu, checks.Episode{
			ID:    e.ID,
			Label: fmt.Sprintf("%.80s: %.80s", e.ID, cmp.Or(e.Instruction, e.Task)),
			Key:   fmt.Sprintf("%.80s %s", server, e.ID),
			Steps: uses[e.ID].Steps,
			Spent: uses[e.ID].Spent,
		})
	}
	return menu
}
