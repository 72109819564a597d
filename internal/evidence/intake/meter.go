package intake

// curl and wget write these to standard error while a body goes to standard
// output, so some of them may land in the middle of one.
var (
	meterLine = pattern(`^(?: *% Total +% Received.*\n +Dload +Upload.*\n` +
		`|[ \d]{2}\d [ \d.:kMGdh-]{66,76}[ \t\r]*(?:\n|$)|[ \d]{2}\d [ \d.:kMGdh-]{74})`)
	meterAnywhere = pattern(`^(?:\r[ \d.:kMGdh-]{70,80}[ \t\r]*\n|\r[ \d.:kMGdh-]{78}` +
		`|\* (?:Connection #\d+ to host \S+ left intact|(?:Closing|shutting down) connection(?: #?\d+)?)[ \t\r]*\n` +
		`|[{}] \[\d+ bytes data\][ \t\r]*\n` +
		`|\r?(?:-|STDOUT) +(?:\d+%)?\[[ <=>]*\] +\S+ +\S+ ?\w*B/s(?: +in [\d.]+s)? *)`)
)

// meterSize is the length of the meter's text at an offset, or 0. The first bytes rule out nearly every offset.
func meterSize(data []byte, at int) int {
	text := first(data[at:], 600)
	if at == 0 || data[at-1] == '\n' {
		if len(text) > 4 && text[3] == ' ' && '0' <= text[2] && text[2] <= '9' || starts(trimmed(first(text, 9)), "% Total") {
			if size := len(meterLine().Find(text)); size > 0 {
				return size
			}
		}
	}
	switch text[0] {
	case '\r', '*', '{', '}', '-', 'S':
		if starts(text, "* ", "{ [", "} [", "-  ", "STDOUT ") || text[0] == '\r' && !starts(text, "\r\n") {
			return len(meterAnywhere().Find(text))
		}
	}
	return 0
}

// readMeter drops the progress meter, wherever it lies.
func readMeter(p piece) []piece {
	data := p.body.Data
	if !holds(data, "% Total ", " bytes data]", " left intact", "* Closing connection", "* shutting down connection", "HTTP request sent") {
		return nil
	}
	return without(p, terminalName, meterSize)
}
