package views

import "hostcheck/checks"

func robotPanels(*checks.Transcript, *checks.Report) []Panel { return nil }
