package intake

const terminalName = "terminal output"

// meterText is what curl and wget write to standard error while a body goes to
// standard output, so that it may land in the middle of one.
var meterText = pattern(`(?m)` +
	`^ *% Total +% Received.*\n +Dload +Upload.*\n` +
	`|\r[ \d.:kMGdh-]{70,80}[ \t\r]*\n|\r[ \d.:kMGdh-]{78}` +
	`|^[ \d]{2}\d [ \d.:kMGdh-]{66,76}[ \t\r]*(?:\n|\z)|^[ \d]{2}\d [ \d.:kMGdh-]{74}` +
	`|\* (?:Connection #\d+ to host \S+ left intact|(?:Closing|shutting down) connection(?: #?\d+)?)[ \t\r]*\n` +
	`|[{}] \[\d+ bytes data\][ \t\r]*\n` +
	`|\r?(?:-|STDOUT) +(?:\d+%)?\[[ <=>]*\] +\S+ +\S+ ?\w*B/s(?: +in [\d.]+s)? *`)

// readMeter drops the progress meter, wherever it lies.
func readMeter(p piece) []piece {
	data := p.body.Data
	if !holds(data, "% Total ", " bytes data]", " left intact", "* Closing connection", "* shutting down connection", "HTTP request sent") {
		return nil
	}
	var text decoded
	kept := 0
	for _, found := range meterText().FindAllIndex(data, -1) {
		text.keep(data, kept, found[0])
		kept = found[1]
	}
	if kept == 0 {
		return nil
	}
	text.keep(data, kept, len(data))
	return []piece{p.inner(terminalName, text.body(p.body))}
}
