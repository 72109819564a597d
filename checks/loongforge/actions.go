package loongforge

import (
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

// arrayChecks are the same in both dialects.
func arrayChecks(prefix string) []check {
	return []check{
		{Info: checks.Info{
			ID: prefix + ".array.keys", Party: checks.Server, Phase: phaseCalls,
			Rule: "A packed array is a map with the bin keys __ndarray__, dtype, shape and data. Str keys, " +
				"the nd form of msgpack-numpy and pickles are named. openpi's packed scalar has __npgeneric__, dtype and data.",
			Why: "The decoder looks for the bin key. Any other map stays a map, with no error until the actions are used.",
		}, Run: onArrays(func(a *spec.Arrays) *contract.Findings { return &a.Keys }, "with the four bin keys")},
		{Info: checks.Info{
			ID: prefix + ".array.layout", Party: checks.Server, Phase: phaseCalls,
			Rule: "Its dtype is one that numpy knows, its data is bin, and the bytes fill its shape.",
			Why:  "Otherwise the decoder raises, wherever in the reply the array is.",
		}, Run: onArrays(func(a *spec.Arrays) *contract.Findings { return &a.Layout }, "whose bytes fill the shape")},
		{Info: checks.Info{
			ID: prefix + ".actions.numeric", Party: checks.Server, Phase: phaseCalls,
			Rule: "The actions are a nonempty array of real numbers, or rectangular lists of them.",
			Why:  "The client indexes them by row, and sends the numbers to the robot.",
		}, Run: checkNumeric},
	}
}

func finiteCheck(prefix string) check {
	return check{Info: checks.Info{
		ID: prefix + ".actions.finite", Party: checks.Server, Phase: phaseCalls,
		Rule: "No action is NaN or infinite.",
		Why:  "Nothing between the model and the robot looks for them.",
	}, Run: onActions("every action is finite", func(c *call, fs *contract.Findings) { c.actions.ReviewFinite(fs) })}
}

func actionChecks() []check {
	return []check{
		{Info: checks.Info{
			ID: "lf.actions.dtype", Party: checks.Server, Phase: phaseCalls,
			Rule: "The actions are a float32 ndarray, in any spelling.",
			Why:  "The stock server sends that, and the runners convert anything else.",
		}, Run: checkDType},
		{Info: checks.Info{
			ID: "lf.actions.shape", Party: checks.Server, Phase: phaseCalls,
			Rule: "The actions have the shape [1,D], or [H,D] when the chunk was asked for. Rank 3 before an ee6d decoder fails.",
			Why:  "The runners act on row 0 alone, and ask again at the next step.",
		}, Run: onActions("the actions have two axes, rows and columns", checkShape)},
		{Info: checks.Info{
			ID: "lf.actions.dim", Party: checks.Server, Phase: phaseCalls,
			Rule: "D is the same in every reply, and equals action_dim if that is declared.",
			Why:  "A decoder reads columns by their position.",
		}, Run: checkWidth},
		finiteCheck("lf"),
		{Info: checks.Info{
			ID: "lf.actions.rot6d", Party: checks.Server, Phase: phaseCalls,
			Rule: "Before an ee6d decoder, columns 3 to 8 (and 13 to 18 on RoboTwin) are two independent vectors, in the layout that the decoder reads.",
			Why:  "The decoder makes a rotation matrix of them, and raises when it cannot.",
		}, Run: checkRotations},
	}
}

func onArrays(part func(*spec.Arrays) *contract.Findings, passed string) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		o.Once()
		count, plain := 0, false
		look := func(f *frame, arrays *spec.Arrays, level contract.Level) {
			if arrays.Count+arrays.Scalars > 0 {
				o.Used(f.name())
				o.Take(f.Body, atMost(level, part(arrays)))
			}
			// The layout of an array with the wrong keys was never read.
			if arrays.Keys.Count() == 0 {
				count += arrays.Count
			}
		}
		for _, s := range e.servers {
			if e.dialect == spec.OpenPI && s.Value.Exists() && !s.first.printed { // LoongForge's may hold none at all
				look(s.first, e.dialect.ReviewArrays(s.Value), contract.Fail)
			}
		}
		for _, c := range e.calls {
			if c.reply != nil {
				look(c.reply, c.reply.arrays, c.kind.level())
				plain = plain || c.actions != nil && !c.reply.printed
			}
		}
		switch {
		case count > 0:
			o.Pass("%s %s", o.Count(count, "packed array"), passed)
		case plain:
			o.Skip(checks.SkipNotApplicable, "the server sends plain lists, and no packed array")
		default:
			o.Lack("the bytes of " + wantActions)
		}
	}
}

func checkNumeric(e *evidence, o *checks.Outcome) {
	e.each(o, wantActions, func(c *call) bool {
		if c.actions == nil && c.notNumeric.Count() == 0 {
			return false
		}
		o.Take(c.reply.Body, atMost(c.kind.level(), &c.notNumeric))
		return true
	})
	o.Pass("the actions are a block of numbers")
}

// onActions applies a rule to every reply's actions, and lists the first reply
// that it fails and the first that it warns of: the others would repeat them with other numbers.
func onActions(passed string, inspect func(*call, *contract.Findings)) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		listed := map[contract.Level]bool{}
		e.each(o, wantActions, func(c *call) bool {
			if c.actions == nil {
				return false
			}
			var fs contract.Findings
			inspect(c, &fs)
			if fs.Count() == 0 {
				return true
			}
			if level := fs.List[0].Level; listed[level] && c.socket != nil {
				fs = contract.Findings{Omitted: fs.Count()}
			} else {
				listed[level] = true
			}
			o.Take(c.reply.Body, &fs)
			return true
		})
		o.Pass("%s", passed)
	}
}

// packed reports whether any actions show their wire form. If none does, it skips the check.
func (e *evidence) packed(o *checks.Outcome) bool {
	for _, c := range e.calls {
		if c.actions != nil && !c.reply.printed {
			return true
		}
	}
	o.Lack("the bytes of " + wantActions)
	return false
}

func checkDType(e *evidence, o *checks.Outcome) {
	if !e.packed(o) {
		return
	}
	onActions("the actions are float32", func(c *call, fs *contract.Findings) {
		what := "a plain list"
		if c.actions.DType != "" {
			what = c.actions.DType
		}
		if what != "float32" && !c.reply.printed {
			fs.Warn(c.actions.Value, "is %s, not a float32 ndarray: the runners convert it", what).
				WithFix("Convert it before you pack it.").WithCode("np.asarray(actions, dtype=np.float32)")
		}
	})(e, o)
}

// rotations is how the server's actions will be decoded. With no benchmark, any of xvla's decoders may read them.
func (s *server) rotations() spec.Rotations {
	switch {
	case s.Model != spec.XVLA:
		return spec.Rotations{}
	case s.chain != nil:
		return s.chain.Rotations
	}
	return spec.Rotations{Starts: []int{3}, Concatenated: true, Interleaved: true}
}

func checkShape(c *call, fs *contract.Findings) {
	a := c.actions
	switch rank := len(a.Shape); {
	case rank > 2 && len(c.server.rotations().Starts) == 1: // RoboTwin's decoder reshapes
		fs.At(c.kind.level(), a.Value, "has the shape %s, not [1,%d]: the ee6d decoder slices the wrong axis, "+
			"and raises", a, a.Width()).WithFix("Drop the batch axis.").WithCode("actions.reshape(-1, actions.shape[-1])")
	case rank != 2:
		fs.Warn(a.Value, "has the shape %s, not [1,%d]: the stock server always sends rows", a, a.Width()).
			WithFix("Send two axes, rows and columns.").WithCode("actions.reshape(-1, actions.shape[-1])")
	case a.Rows() > 1 && c.request != nil && !c.flag("return_action_chunk"):
		fs.Warn(a.Value, "has %d rows, and the chunk was not asked for: the runners act on row 0 and drop the rest", a.Rows()).
			WithFix("Send one row, and keep the others for the episode's next calls.").WithCode("chunk[cursor : cursor + 1]")
	}
}

// widthFix starts the fix for actions that are not as wide as wanted.
func widthFix(width, wanted int) string {
	if width > wanted {
		return fmt.Sprintf("Cut the model's padding off with actions[:, :%d]", wanted)
	}
	return fmt.Sprintf("Serve a checkpoint that gives all %s", checks.Plural(wanted, "column"))
}

func checkWidth(e *evidence, o *checks.Outcome) {
	replies, declared := 0, true
	onActions("the actions are as wide as action_dim says", func(c *call, fs *contract.Findings) {
		replies, declared = replies+1, declared && c.server.Width > 0
		reviewWidth(c, fs)
	})(e, o)
	switch {
	case declared:
	case replies == 1:
		o.Skip(checks.SkipNoEvidence, "needs metadata with an action_dim, or a second reply, to compare the width with")
	default:
		o.Pass("the width of the actions is constant, and no action_dim says what it should be")
	}
}

func reviewWidth(c *call, fs *contract.Findings) {
	switch a, s := c.actions, c.server; {
	case s.Width > 0 && a.Width() != s.Width:
		fs.Warn(a.Value, "is %d wide, and the metadata's action_dim is %d", a.Width(), s.Width).
			WithFix(widthFix(a.Width(), s.Width) + ", or declare the true width.")
	case s.Width == 0 && a.Width() != s.width:
		fs.Warn(a.Value, "is %d wide, and the first reply's was %d", a.Width(), s.width).WithFix("Send the same columns in every reply.")
	}
}

func checkRotations(e *evidence, o *checks.Outcome) {
	declared, decoded, wide := false, false, false
	for _, s := range e.servers {
		declared, decoded = declared || s.Value.Exists(), decoded || s.Model == spec.XVLA
		wide = wide || s.Model == spec.XVLA && s.width >= 9
	}
	switch {
	case !declared:
		o.Lack(wantMetadata)
	case !decoded:
		o.Skip(checks.SkipNotApplicable, "only xvla is known to send 6D rotations")
	case !wide:
		o.Lack("actions that are wide enough to hold a rotation")
	default:
		onActions("each 6D rotation is two independent vectors", func(c *call, fs *contract.Findings) {
			c.actions.ReviewRotations(fs, c.server.rotations())
		})(e, o)
	}
}
