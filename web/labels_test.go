package web

import "testing"

func TestMessagesNameControlsAndLeaveCommandsAlone(t *testing.T) {
	for message, want := range map[string]string{
		"or raise --deadline-ms.":                 "or raise “Deadline”.",
		"With --decisions 6, that run also":       "With “Decisions” set to 6, that run also",
		"consent with --spend-episode ID":         "consent with “Episode to spend”",
		"--camera-ids 0,1 differs":                "“Camera ids” set to 0,1 differs",
		`is "--deep", not true`:                   `is "--deep", not true`,
		"Run hostcheck --url http://h --deep":     "Run hostcheck --url http://h --deep",
		"Capture it again, with --compressed.":    "Capture it again, with --compressed.",
		"the command does with --health-port 900": "the command does with --health-port 900",
	} {
		if got := labelled(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASentenceHasOneEnd(t *testing.T) {
	for text, want := range map[string]string{"is it running?": "is it running?", "it is down": "it is down.", "it is cut…": "it is cut…"} {
		if got := sentence(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
