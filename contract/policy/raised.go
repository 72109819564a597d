package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

var (
	// A server may send only str(error), which for a KeyError is the key in quotes.
	keyError = regexp.MustCompile(`^(?:.*KeyError(?:: |\())?b?(?:'([^']+)'|"([^"]+)")\)?$`)
	quoted   = regexp.MustCompile(`'([^'\s]+)'`)
	tuple    = regexp.MustCompile(`\((\d+(?:, ?\d+)*),?\)`)
)

// exceptionOf is the last exception of a traceback, without the frames and their source lines.
func exceptionOf(raised string) string {
	lines := strings.Split(strings.TrimSpace(raised), "\n")
	start := 0
	for i, line := range lines {
		if strings.HasPrefix(line, "  File ") || i == start && i > 0 && strings.HasPrefix(line, " ") {
			start = i + 1
		}
	}
	text := strings.TrimSpace(strings.Join(lines[start:], "\n"))
	return strings.ToValidUTF8(text[:min(len(text), 1000)], "")
}

// MissingKey finds the key that a policy raised for. It takes a traceback, or the exception alone.
func MissingKey(raised string) (key string, found bool) {
	line, _, _ := strings.Cut(exceptionOf(raised), "\n")
	if strings.Contains(line, "Prompt is required") {
		return "prompt", true
	}
	match := keyError.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil || strings.Contains(match[1]+match[2], " ") {
		return "", false
	}
	return match[1] + match[2], true
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// explain ties an exception to the request. One that it cannot explain gets no finding, and is left to the wire's own check.
func (r *analysis) explain(s *step) {
	if s.Raised == "" {
		if s.Rows != nil && s.isClients() {
			r.judge(requestRaised, serverRaised)
		}
		return
	}
	exception := exceptionOf(s.Raised)
	key, lacksKey := MissingKey(s.Raised)
	said := wire.Quote(exception)
	switch lower := strings.ToLower(exception); {
	case isReadOnly(lower):
		r.add(serverRaised, certain, place{step: s}, "the policy raised %s: %s", said, readOnly.Message).
			WithFix(readOnly.Fix).WithCode(readOnly.Code)
	case !s.isClients():
	case lacksKey:
		r.explainKey(s, key)
	case mentions(lower, "unexpected", "unknown", "not allowed", "not permitted", "expected images to contain") && r.explainSurplus(s, exception):
	case mentions(lower, "same shape", "equal size", "must match", "inhomogeneous", "same size", "concatenate") && r.explainSizes(s, said):
	case mentions(lower, "broadcast", "must match the size", "shape mismatch") && r.explainBroadcast(s, exception):
	default:
		r.explainByFinding(s, lower, said)
	}
}

func (r *analysis) explainKey(s *step, key string) {
	_, isSlip := s.nearMiss(key)
	isInput := isSlip || decision.NamesPicture(key) || robot.NamesState(key) || robot.NamesPrompt(key) || strings.HasPrefix(key, "obs")
	isSent := s.Observation.Value.Get(key).Exists() ||
		slices.ContainsFunc(s.Observation.Keys(), func(k decision.Key) bool { return k[0] == key })
	switch {
	case isSent:
		// The policy may also look for it inside a nested map, so this is not certain.
		r.add(serverRaised, probable, place{step: s},
			"the policy raised KeyError for %s, which the request has: the server drops or renames it on the way",
			wire.Quote(key)).
			WithFix("Check the order of the server's input transforms.")
	case strings.Contains(s.Raised, ", in from_dict"):
		r.add(serverRaised, probable, place{step: s},
			"the model raised KeyError for %s, a key that the server's own input transform has to make",
			wire.Quote(key)).
			WithFix("Serve the policy with the input transform of its training config.")
	case key == "actions" || key == "action":
		r.add(serverRaised, probable, place{step: s},
			"the policy raised KeyError for %q, which only training has: a transform of training runs at inference",
			key).
			WithFix("Make the server's input transform read the actions only if they are there.")
	default:
		// The profile's finding on this key would say the same.
		r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.ID == requestKeys.ID && f.Subject == key && isInput })
		r.missing(requestRaised, isInput, s, key, "the policy raised for want of it")
	}
}

// explainSurplus looks for a key of the request that the exception names, and does not name as expected.
func (r *analysis) explainSurplus(s *step, exception string) bool {
	expected, got, lists := strings.Cut(exception, ", got ")
	if !lists {
		expected, got = "", exception
	}
	for _, match := range quoted.FindAllStringSubmatch(got, -1) {
		for _, key := range s.Observation.Keys() {
			if key[len(key)-1] != match[1] || strings.Contains(expected, match[0]) {
				continue
			}
			sure := lists || mentions(strings.ToLower(exception), "unexpected key", "unknown key")
			r.add(requestRaised, sure, s.input(key, s.valueOf(key)),
				"is a key that the policy does not take: it raised %s", wire.Quote(exception)).
				WithFix("Leave it out, or send it under the name that the policy has for it.")
			return true
		}
	}
	return false
}

func (r *analysis) explainSizes(s *step, said string) bool {
	pictures := slices.DeleteFunc(slices.Clone(s.pictures), func(p picture) bool { return p.Pixels == nil })
	i := slices.IndexFunc(pictures, func(p picture) bool { return !slices.Equal(p.Pixels.Shape, pictures[0].Pixels.Shape) })
	if i < 0 {
		return false
	}
	first, p := pictures[0], pictures[i]
	// An exception that gives sizes is about the pictures only if some are theirs.
	named := slices.ContainsFunc(slices.Concat(first.Pixels.Shape, p.Pixels.Shape), func(size int64) bool {
		return size > 4 && strings.Contains(said, strconv.FormatInt(size, 10))
	})
	if !named && strings.ContainsAny(said, "0123456789") && !strings.Contains(said, "inhomogeneous") {
		return false
	}
	r.add(requestRaised, certain, s.input(p.Key, p.Value),
		"is %s and %s is %s: the policy stacks its pictures, and raised %s",
		p.Pixels, shown(first.Key.String()), first.Pixels, said).WithFix("Resize every camera to one size before sending.")
	return true
}

// clash reads the last sizes of two shapes that do not broadcast, and whether either has several rows, as a chunk has.
func clash(exception string) (widths []int, ofRows bool) {
	for _, match := range tuple.FindAllStringSubmatch(exception, 2) {
		sizes := strings.Split(strings.ReplaceAll(match[1], " ", ""), ",")
		width, _ := strconv.Atoi(sizes[len(sizes)-1])
		widths = append(widths, width)
		ofRows = ofRows || slices.ContainsFunc(sizes[:len(sizes)-1], func(size string) bool { return size != "1" })
	}
	return widths, ofRows
}

// ClashingWidths gives the widths of two vectors that an exception says do not broadcast, or nil.
func ClashingWidths(raised string) []int {
	exception := exceptionOf(raised)
	widths, ofRows := clash(exception)
	if ofRows || !strings.Contains(exception, "broadcast") {
		return nil
	}
	return widths
}

// Undecided is an exception that may be either party's fault.
type Undecided struct {
	Step   int
	Reason string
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

func (r *analysis) explainBroadcast(s *step, exception string) bool {
	widths, ofRows := clash(exception)
	if len(widths) < 2 || widths[0] == widths[1] || ofRows && slices.Min(widths) <= 4 {
		return false // a picture's channels, perhaps
	}
	said := wire.Quote(exception)
	for _, v := range s.Observation.Vectors {
		i := slices.Index(widths, v.Width())
		if i < 0 || ofRows && v.Rows() == 1 {
			continue
		}
		m, other, at := s.matchOf(v.Key), widths[1-i], s.input(v.Key, v.Value)
		const statistics = "Serve the statistics of this dataset, and pad or cut them and the state to one width."
		switch {
		case m != nil && fitsWidth(v, m):
			r.add(serverRaised, m.How.IsFirm(), at,
				"has the robot's width, %d, and the server's statistics have %d: the policy raised %s", v.Width(), other, said).
				WithFix(statistics)
		case m == nil && other == paddedWidth:
			r.undecided(s, "the policy raised %s. %s is %d wide and the statistics seem padded to %d, which either end may have to match",
				said, at.name(), v.Width(), other)
		case m != nil:
			r.add(requestRaised, certain, at,
				"is %d wide, and the robot has %d: the policy raised %s", v.Width(), len(m.Joints()), said).
				WithFix(fmt.Sprintf("Send the %d joints of training.", len(m.Joints())))
		default:
			r.add(requestRaised, certain, at, "is %d wide, and the policy wants %d: it raised %s", v.Width(), other, said).
				WithFix(fmt.Sprintf("Send %d numbers. "+
					"If the robot does have %d, the server has another robot's statistics: give its dataset to tell which.", other, v.Width()))
		}
		return true
	}
	if !ofRows && !s.hasSoundState() { // the server may have joined several inputs into one state
		r.undecided(s, "the policy raised %s, and neither shape is that of one input", said)
		return true
	}
	r.add(serverRaised, probable, place{step: s}, "the policy raised %s, and neither shape is that of an input", said).
		WithFix("Check that the action statistics are as wide as the model's output.")
	return true
}

// hasSoundState reports whether a robot was given, and the request has its state at the right width.
func (s *step) hasSoundState() bool {
	isOff := func(m robot.StateMatch) bool { return !fitsWidth(s.vector(m.WireKey), &m) }
	return len(s.matching.State) > 0 && !slices.ContainsFunc(s.matching.State, isOff)
}

func (r *analysis) undecided(s *step, format string, args ...any) {
	r.Undecided = append(r.Undecided, Undecided{s.index, fmt.Sprintf(format, args...)})
}

// explainByFinding blames a fault of the request's form for an exception about types or shapes.
func (r *analysis) explainByFinding(s *step, lower, said string) {
	for _, f := range r.Findings {
		isOfShape := f.ID == pictureAxes.ID || f.ID == stateWidth.ID
		explains := f.ID == pictureList.ID && mentions(lower, "list", "dtype", "data type") ||
			f.ID == pictureRange.ID && mentions(lower, "dtype", "data type", "uint8") ||
			isOfShape && mentions(lower, "shape", "dimension", "dims", "axes", "unpack", "channel", "data type", "size")
		if explains && f.Certain && r.steps[f.Step].Raised != "" {
			r.add(requestRaised, certain, place{step: s, subject: f.Subject, value: s.valueOf(decision.Key{f.Subject})},
				"is not in the form that the policy takes, and it raised %s", said).WithFix(f.Fix).WithCode(f.Code)
			return
		}
	}
}
