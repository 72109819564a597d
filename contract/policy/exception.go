package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hostcheck/contract/decision"
)

var (
	// A server may send only str(error), which for a KeyError is the key in quotes.
	keyError = regexp.MustCompile(`^(?:.*KeyError(?:: |\())?b?(?:'([^' ]+)'|"([^" ]+)")\)?$`)
	// keyInWords is a server's own validation, as in "ValueError: missing required key 'state'".
	keyInWords = regexp.MustCompile(`(?i)\bmissing (?:required )?(?:observation |input )?(?:key|field|input|camera)s?:? ` +
		`[\[{(]?(?:'([^' ]+)'|"([^" ]+)")`)
	// lookup is source such as obs["images"]["top"]: a name, and its subscripts.
	lookup    = regexp.MustCompile(`([\w.]+)((?:\[[^\[\]]+\])+)`)
	notFinite = regexp.MustCompile(`\b(?:nans?|infs?|infinity|finite)\b`)
	quoted    = regexp.MustCompile(`'([^'\s]+)'`)
	tuple     = regexp.MustCompile(`\((\d+(?:, ?\d+)*),?\)`)
)

// readTraceback gives the last exception, and the source lines of the frame that raised it.
func readTraceback(raised string) (exception, source string) {
	lines := strings.Split(strings.TrimSpace(raised), "\n")
	start := 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "  File "):
			start, source = i+1, ""
		case i == start && i > 0 && strings.HasPrefix(line, " "):
			start, source = i+1, shortened(source+line)
		}
	}
	return shortened(strings.TrimSpace(strings.Join(lines[start:], "\n"))), source
}

func shortened(text string) string { return strings.ToValidUTF8(text[:min(len(text), 1000)], "") }

func exceptionOf(raised string) string {
	exception, _ := readTraceback(raised)
	return exception
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// MissingKey finds the key that a policy raised for. It takes a traceback, or the exception alone.
func MissingKey(raised string) (key string, found bool) {
	line, _, _ := strings.Cut(exceptionOf(raised), "\n")
	if strings.Contains(line, "Prompt is required") {
		return "prompt", true
	}
	for _, pattern := range []*regexp.Regexp{keyError, keyInWords} {
		if match := pattern.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			return match[1] + match[2], true
		}
	}
	return "", false
}

// Lookup is what a traceback's source shows of the place where a key was missing.
type Lookup struct {
	// Path has the key, and those before and after it in source such as obs["images"]["top"].
	Path decision.Key
	// Of is Client if the map is named as a request is, Server if as the server's settings or results are, and otherwise empty.
	Of Party
}

// LookupOf reads the source line that raised for a missing key.
func LookupOf(raised, key string) Lookup {
	found := Lookup{Path: decision.Key{key}}
	if strings.Contains(raised, ", in from_dict") { // the pi0 models read what the server's own transform made
		found.Of = Server
		return found
	}
	_, source := readTraceback(raised)
	var owners []Party
	for _, match := range lookup.FindAllStringSubmatch(source, -1) {
		path, isOpen := literalKeys(match[2])
		if slices.Contains(path, key) {
			return Lookup{path, ownerOf(match[1])}
		}
		if isOpen {
			owners = append(owners, ownerOf(match[1]))
		}
	}
	if len(slices.Compact(owners)) == 1 { // the key was in a variable
		found.Of = owners[0]
	}
	return found
}

// literalKeys reads subscripts for as long as they are strings. isOpen is true if another kind follows.
func literalKeys(subscripts string) (path decision.Key, isOpen bool) {
	for subscript := range strings.SplitSeq(strings.Trim(subscripts, "[]"), "][") {
		key := strings.Trim(subscript, `'"`)
		if len(key) != len(subscript)-2 {
			return path, true
		}
		path = append(path, key)
	}
	return path, false
}

func ownerOf(variable string) Party {
	name := strings.ToLower(variable[strings.LastIndex(variable, ".")+1:])
	switch {
	case mentions(name, "stat", "config", "cfg", "setting", "weight", "cache", "environ", "output", "result") && !strings.Contains(name, "state"):
		return Server
	case slices.Contains([]string{"obs", "observation", "observations", "data", "inputs", "request", "payload", "example", "element"}, name):
		return Client
	}
	return ""
}

// clash reads the last sizes of two shapes that do not broadcast, and whether either has several rows, as a chunk has.
// widths is nil for any other exception.
func clash(exception string) (widths []int, ofRows bool) {
	if !mentions(strings.ToLower(exception), "broadcast", "must match the size", "shape mismatch") {
		return nil, false
	}
	for _, match := range tuple.FindAllStringSubmatch(exception, 2) {
		sizes := strings.Split(strings.ReplaceAll(match[1], " ", ""), ",")
		width, _ := strconv.Atoi(sizes[len(sizes)-1])
		widths = append(widths, width)
		ofRows = ofRows || slices.ContainsFunc(sizes[:len(sizes)-1], func(size string) bool { return size != "1" })
	}
	mayBeChannels := ofRows && slices.Min(widths) <= 4
	if len(widths) < 2 || widths[0] == widths[1] || mayBeChannels {
		return nil, false
	}
	return widths, ofRows
}

// ClashingWidths gives the widths of two vectors that an exception says do not broadcast, or nil.
func ClashingWidths(raised string) []int {
	widths, ofRows := clash(exceptionOf(raised))
	if ofRows {
		return nil
	}
	return widths
}

// Cause is what an exception shows with no request beside it, as in a client's log. Party is empty if it may be either's.
type Cause struct {
	Party              Party
	Message, Fix, Code string
}

// CauseOf knows the exceptions that [Review] does, but for a missing key, which [MissingKey] reads.
func CauseOf(raised string) (Cause, bool) {
	switch lower := strings.ToLower(exceptionOf(raised)); {
	case isReadOnly(lower):
		return readOnly, true
	case mentions(lower, "expected images to contain"):
		return Cause{Client, "the request has a camera that the policy does not take", "Send only the cameras that the exception lists.", ""}, true
	case mentions(lower, "all input arrays must have the same shape", "stack expects each tensor to be equal size"):
		return Cause{Client, "the policy stacks arrays of different sizes, most often the request's pictures",
			"Resize every camera to one size before sending.", ""}, true
	case ClashingWidths(raised) != nil:
		return Cause{"", "the state and the server's statistics are probably of different widths",
			"Compare both widths with the robot's. Give the request itself and the dataset, and hostcheck says which is wrong.", ""}, true
	}
	return Cause{}, false
}

var readOnly = Cause{Server, "it writes to an array of the request, and decoded arrays are read-only",
	"Copy the array on the server before changing it.", "array = np.array(array)"}

func isReadOnly(lower string) bool {
	return mentions(lower, "is read-only", "not writeable", "not writable")
}

func isOutOfMemory(raised string) bool {
	return mentions(strings.ToLower(exceptionOf(raised)), "out of memory", "memoryerror")
}
