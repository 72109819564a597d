package loongforge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/checks/picture/draw"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

func init() {
	checks.Register(Protocol)
	checks.Register(OpenPI)
}

// maxDrawnServers bounds the servers that are drawn, when saved frames come from several.
const maxDrawnServers = 4

func pictures(t *checks.Transcript, report *checks.Report) []picture.Panel {
	dialect := spec.LoongForge
	if t.Contract == nameOpenPI {
		dialect = spec.OpenPI
	}
	run := draw.Run{Transcript: t, Report: report, Decisions: decisions(dialect, t), Layout: actionLayout(dialect, t)}
	return slices.Concat(chainPanel(t), run.Panels())
}

// chainPanel follows an observation from the chosen benchmark through the model and back.
func chainPanel(t *checks.Transcript) []picture.Panel {
	if t.Options.Benchmark == "" {
		return nil
	}
	var chains picture.Stack
	title, drawings := "", Drawings(t)
	for _, d := range drawings[:min(len(drawings), maxDrawnServers)] {
		if d.Chain == nil {
			continue
		}
		title, chains = "Will this model run on "+d.Chain.Benchmark.Title+"?", append(chains, chainStages(d))
		if d.Chain.Setting != "" {
			chains = append(chains, picture.Note("The evaluation's YAML needs "+d.Chain.Setting+"."))
		}
	}
	if chains == nil {
		return nil
	}
	return []picture.Panel{{ID: "chain", Title: title, Draw: func() picture.Part { return chains }}}
}

func chainStages(d Drawing) picture.Chain {
	c, b := d.Chain, d.Chain.Benchmark
	adapter := picture.Stage{Kind: "Adapter", Name: b.Title}
	adapter.Lines = []string{"gives " + checks.Plural(len(b.Cameras), "view") + ": " + strings.Join(b.Cameras, ", ")}
	if b.Space != "" {
		adapter.Lines = append(adapter.Lines, "takes "+b.Space)
	}

	builder := picture.Stage{Kind: "Payload builder", Name: c.Builder, Lines: []string{"sends no state"}}
	if c.State > 0 {
		builder.Lines[0] = fmt.Sprintf("sends a state of %d", c.State)
	}
	if c.Builder == spec.XVLA {
		builder.Lines = append(builder.Lines, fmt.Sprintf("domain_id %d", b.Domain))
	}
	if c.Assumed {
		builder.Lines = append(builder.Lines, "assumed, since the model has none upstream")
	}

	model := picture.Stage{Kind: "Model", Name: cmp.Or(picture.Plain(d.Metadata.Model, 40), "undeclared"), Lines: []string{"gives " + c.Encoding}}
	if d.Metadata.Mock {
		model.Name = "the mock"
	}
	if c.Width > 0 {
		model.Lines[0] += fmt.Sprintf(", %d wide", c.Width)
	}
	if c.Views > 0 {
		model.Lines = append(model.Lines, "needs "+checks.Plural(c.Views, "view"))
	}
	if c.Views > len(b.Cameras) {
		model.Fails, model.Trouble = true, "Too few views"
	}
	return picture.Chain{adapter, builder, model, decoderStage(c)}
}

func decoderStage(c *spec.Chain) picture.Stage {
	need := "at least"
	if c.Exact {
		need = "exactly"
	}
	s := picture.Stage{Kind: "Decoder", Name: cmp.Or(c.Key, "none needed")}
	s.Lines = []string{fmt.Sprintf("needs %s %s", need, checks.Plural(c.Need, "column")), fmt.Sprintf("gives %d", c.Output)}
	switch {
	case c.Decoding == spec.NoBridge:
		return picture.Stage{Kind: s.Kind, Name: "none", Fails: true, Trouble: "RoboTwin has no bridge for this model"}
	case c.WidthLevel() != "":
		s.Fails, s.Trouble = c.WidthLevel() == contract.Fail, "It gets "+checks.Plural(c.Width, "column")
		if c.Decoding == spec.Fallback {
			s.Lines = append(s.Lines, "not registered: a silent fallback")
		}
	case c.Decoding == spec.Fallback:
		s.Fails, s.Trouble = c.FallbackLevel() == contract.Fail, "Not registered: a silent fallback to the first 7 columns"
	}
	return s
}

// actionLayout names the columns of a decision's actions, where its server's model is known.
func actionLayout(dialect spec.Dialect, t *checks.Transcript) func(checks.Decision) []draw.Columns {
	return func(d checks.Decision) []draw.Columns {
		for _, c := range gather(dialect, t).calls {
			if c.reply != nil && c.reply.Body == d.Reply {
				return modelColumns(c.server.Metadata, d.Rows.Width())
			}
		}
		return nil
	}
}

func modelColumns(m spec.Metadata, width int) []draw.Columns {
	arm := func(rotation string, size int, which string) []draw.Columns {
		return []draw.Columns{
			{Name: "Position" + which, Parts: []string{"x", "y", "z"}},
			{Name: rotation + which, Parts: make([]string, size)},
			{Name: "Gripper" + which, Parts: []string{""}},
		}
	}
	switch {
	case m.Model == spec.XVLA && width == 10:
		return arm("6D rotation", 6, "")
	case m.Model == spec.XVLA && width == 20:
		return slices.Concat(arm("6D rotation", 6, ""), arm("6D rotation", 6, " of the second arm"))
	case width == 7 && (m.Mock || slices.Contains([]string{spec.Pi05, spec.GR00T, spec.LingBot}, m.Model)):
		return arm("Rotation", 3, "")
	}
	return nil
}
