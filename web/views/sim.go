package views

import "hostcheck/checks"

func simPanels(*checks.Transcript, *checks.Report) []Panel { return nil }
