package policy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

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
	said, lower := wire.Quote(exception), strings.ToLower(exception)
	switch {
	case isReadOnly(lower):
		r.add(serverRaised, certain, place{step: s}, "the policy raised %s: %s", said, readOnly.Message).
			WithFix(readOnly.Fix).WithCode(readOnly.Code)
	case !s.hasInputs() || isOutOfMemory(s.Raised):
	case lacksKey && LookupOf(s.Raised, key).Of == Server:
		r.add(serverRaised, probable, place{step: s},
			"the policy raised KeyError for %s, in a map that the server makes itself", wire.Quote(key)).
			WithFix("Serve the policy with the settings, statistics and input transform of its training config.")
	case s.Ours:
		// Only a lone state that the robot names is surely what the policy was trained on.
		if len(s.Observation.Vectors) == 1 && s.hasSoundState() && s.matching.State[0].How.IsFirm() {
			r.explainStatistics(s, exception)
		}
	case r.explainByValue(s, lower, said), r.wasServed(s):
	case lacksKey:
		r.explainKey(s, key)
	case r.explainSurplus(s, exception), r.explainSizes(s, exception), r.explainBroadcast(s, exception):
	default:
		r.explainByForm(s, lower, said)
	}
}

// wasServed reports whether the policy has answered a request of the same keys, shapes and types, which are then not the cause.
func (r *analysis) wasServed(s *step) bool {
	return slices.ContainsFunc(r.steps[:s.index], func(earlier step) bool {
		return earlier.Rows != nil && sameForm(earlier.Observation, s.Observation)
	})
}

func sameForm(a, b decision.Observation) bool {
	alike := func(x, y *decision.Numbers) bool {
		return x == y || x != nil && y != nil && x.DType == y.DType && slices.Equal(x.Shape, y.Shape)
	}
	return a.Value.Len() == b.Value.Len() && slices.EqualFunc(a.Keys(), b.Keys(), slices.Equal) &&
		slices.EqualFunc(a.Images, b.Images, func(x, y decision.Image) bool { return alike(x.Pixels, y.Pixels) }) &&
		slices.EqualFunc(a.Vectors, b.Vectors, func(x, y decision.Vector) bool { return alike(&x.Numbers, &y.Numbers) })
}

func (r *analysis) explainKey(s *step, key string) {
	_, isSlip := s.nearMiss(key)
	lookup := LookupOf(s.Raised, key)
	isInput := lookup.Of == Client || isSlip || decision.NamesPicture(key) ||
		robot.NamesState(key) || robot.NamesPrompt(key) || strings.HasPrefix(key, "obs")
	// The keys on the way to it show that it was not looked for where the request has it.
	path := lookup.Path[:slices.Index(lookup.Path, key)+1]
	isSent := s.Observation.Value.Get(path...).Exists() ||
		len(path) == 1 && slices.ContainsFunc(s.Observation.Keys(), func(k decision.Key) bool { return k[0] == key })
	switch {
	case isSent:
		// The policy may also look for it inside a nested map, so this is not certain.
		r.add(serverRaised, probable, place{step: s},
			"the policy raised KeyError for %s, which the request has: the server drops or renames it on the way",
			wire.Quote(key)).
			WithFix("Check the order of the server's input transforms.")
	case key == "actions" || key == "action":
		r.add(serverRaised, probable, place{step: s},
			"the policy raised KeyError for %q, which only training has: a transform of training runs at inference",
			key).
			WithFix("Make the server's input transform read the actions only if they are there.")
	default:
		// The profile's finding on this key would say the same.
		r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
			return isInput && f.ID == requestKeys.ID && f.Subject == path.String()
		})
		r.missing(requestRaised, isInput, s, path, "the policy raised for want of it")
	}
}

// explainSurplus looks for a key of the request that the exception names, and does not name as expected.
func (r *analysis) explainSurplus(s *step, exception string) bool {
	if !mentions(strings.ToLower(exception), "unexpected", "unknown", "not allowed", "not permitted", "expected images to contain") {
		return false
	}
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

func (r *analysis) explainSizes(s *step, exception string) bool {
	lower := strings.ToLower(exception)
	if !mentions(lower, "same shape", "equal size", "must match", "inhomogeneous", "same size", "concatenate") {
		return false
	}
	pictures := slices.DeleteFunc(slices.Clone(s.pictures), func(p picture) bool { return p.Pixels == nil })
	i := slices.IndexFunc(pictures, func(p picture) bool { return !slices.Equal(p.Pixels.Shape, pictures[0].Pixels.Shape) })
	if i < 0 {
		return false
	}
	first, p := pictures[0], pictures[i]
	// An exception that gives sizes is about the pictures only if some are theirs.
	numbers := strings.FieldsFunc(exception, isNoDigit)
	named := slices.ContainsFunc(slices.Concat(first.Pixels.Shape, p.Pixels.Shape), func(size int64) bool {
		return size > 4 && slices.Contains(numbers, strconv.FormatInt(size, 10))
	})
	givesNoSizes := len(numbers) == 0 && mentions(lower, "same shape", "same size") || mentions(lower, "inhomogeneous")
	if !named && !givesNoSizes {
		return false
	}
	r.add(requestRaised, certain, s.input(p.Key, p.Value),
		"is %s and %s is %s: the policy stacks its pictures, and raised %s",
		p.Pixels, shown(first.Key.String()), first.Pixels, wire.Quote(exception)).
		WithFix("Resize every camera to one size before sending.")
	return true
}

func isNoDigit(r rune) bool { return r < '0' || r > '9' }

// Undecided is an exception that may be either party's fault.
type Undecided struct {
	Step   int
	Reason string
}

// explainStatistics blames the server if a state of the robot's width does not broadcast.
func (r *analysis) explainStatistics(s *step, exception string) bool {
	widths, ofRows := clash(exception)
	for _, m := range s.matching.State {
		v := s.vector(m.WireKey)
		i := slices.Index(widths, v.Width())
		if i >= 0 && fitsWidth(v, &m) && (!ofRows || v.Rows() > 1) {
			r.add(serverRaised, m.How.IsFirm(), s.input(v.Key, v.Value),
				"has the robot's width, %d, and the server's statistics have %d: the policy raised %s",
				v.Width(), widths[1-i], wire.Quote(exception)).
				WithFix("Serve the statistics of this dataset, and pad or cut them and the state to one width.")
			return true
		}
	}
	return false
}

func (r *analysis) explainBroadcast(s *step, exception string) bool {
	widths, ofRows := clash(exception)
	if widths == nil {
		return false
	}
	if r.explainStatistics(s, exception) {
		return true
	}
	said := wire.Quote(exception)
	for _, v := range s.Observation.Vectors {
		i, m := slices.Index(widths, v.Width()), s.matchOf(v.Key)
		isOff := m != nil && !fitsWidth(v, m)
		if i < 0 || ofRows && v.Rows() == 1 && !isOff {
			continue
		}
		other, at := widths[1-i], s.input(v.Key, v.Value)
		switch {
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

// explainByValue blames a NaN or a None of the request for an exception that names one.
func (r *analysis) explainByValue(s *step, lower, said string) bool {
	for key, value := range s.Observation.Value.Entries() {
		name := string(key.Bytes())
		isInput := decision.NamesPicture(name) || robot.NamesState(name) || name == "prompt"
		if isInput && value.Kind() == wire.Null && mentions(lower, "nonetype") && !r.wasServed(s) {
			r.add(requestRaised, certain, s.input(decision.Key{name}, value), "is None, and the policy raised %s", said).
				WithFix("Check that its read succeeded, and send no request until it has.")
			return true
		}
	}
	for _, v := range s.Observation.Vectors {
		if notFinite.MatchString(lower) && s.isState(v.Key) && v.NotFinite(math.MaxFloat64).Count > 0 {
			r.add(requestRaised, certain, s.input(v.Key, v.Value), "is not finite, and the policy raised %s", said).
				WithFix("Check that the joint's read succeeded, and send no request until it has.")
			return true
		}
	}
	return false
}

// explainByForm blames a fault of the request's form for an exception about types or shapes.
func (r *analysis) explainByForm(s *step, lower, said string) {
	for _, f := range r.Findings {
		isOfShape := f.ID == pictureAxes.ID || f.ID == stateWidth.ID
		explains := f.ID == pictureList.ID && mentions(lower, "list", "dtype", "data type") ||
			f.ID == pictureRange.ID && mentions(lower, "dtype", "data type", "uint8") ||
			f.ID == requestKeys.ID && mentions(lower, "nonetype", strings.ToLower(f.Subject)) ||
			isOfShape && mentions(lower, "shape", "dimension", "dims", "axes", "unpack", "channel", "data type", "size")
		if explains && f.Certain && r.steps[f.Step].Raised != "" {
			r.add(requestRaised, certain, place{step: s, subject: f.Subject, value: s.valueOf(decision.Key{f.Subject})},
				"is not in the form that the policy takes, and it raised %s", said).WithFix(f.Fix).WithCode(f.Code)
			return
		}
	}
}
