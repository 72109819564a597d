// Package reference generates the check reference from the checks themselves.
// Each example in it is a real run of a reference host, or a real check of a
// sample file, made when the page is built.
package reference

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/web/views"
)

// chapter is one contract's part of the reference.
type chapter struct {
	*checks.Protocol
	checks, advice []*article
}

// article describes one check or piece of advice.
type article struct {
	checks.Info
	examples []example
	// elsewhere marks an id that an earlier chapter has the anchor of.
	elsewhere bool
}

// needsDeep reports whether only the deep probes find each of the article's examples.
func (a *article) needsDeep() bool {
	return len(a.examples) > 0 && !slices.ContainsFunc(a.examples, func(e example) bool { return !e.deep })
}

// example is an input that draws a finding, and the link that opens it in the validator.
type example struct {
	lead, link string
	// command reproduces it outside the page. It may be empty.
	command string
	// deep is true if only the deep probes find the fault.
	deep   bool
	result checks.Result
}

// Content is the reference, with an anchor for each id of a check or of advice.
func Content(ctx context.Context) (templ.Component, error) {
	chapters, err := build(ctx)
	return book(chapters), err
}

func build(ctx context.Context) ([]*chapter, error) {
	demos, err := runDemos(ctx)
	if err != nil {
		return nil, err
	}
	var chapters []*chapter
	anchored := map[string]bool{}
	for _, contract := range protocols.All.Contracts {
		c := &chapter{Protocol: contract.Protocol}
		for _, info := range slices.Concat(contract.Checks, contract.Conditional) {
			c.checks = append(c.checks, &article{Info: info})
		}
		for _, info := range contract.AllAdvice() {
			c.advice = append(c.advice, &article{Info: info})
		}
		c.addFaults(demos)
		if err := c.addSamples(contract); err != nil {
			return nil, err
		}
		chapters = append(chapters, c)
	}
	dropBareCopies(chapters)
	for _, c := range chapters {
		for _, a := range slices.Concat(c.checks, c.advice) {
			a.elsewhere, anchored[a.ID] = anchored[a.ID], true
		}
	}
	return chapters, nil
}

// dropBareCopies leaves a rule that several contracts share in the chapters that have an example of it.
func dropBareCopies(chapters []*chapter) {
	shown := map[string]bool{}
	for _, c := range chapters {
		for _, a := range slices.Concat(c.checks, c.advice) {
			shown[a.ID] = shown[a.ID] || len(a.examples) > 0
		}
	}
	isBare := func(a *article) bool { return len(a.examples) == 0 && shown[a.ID] }
	for _, c := range chapters {
		c.checks, c.advice = slices.DeleteFunc(c.checks, isBare), slices.DeleteFunc(c.advice, isBare)
	}
}

// article finds the article of an id. One that is no check's is advice.
func (c *chapter) article(id string) *article {
	for _, a := range slices.Concat(c.checks, c.advice) {
		if a.ID == id {
			return a
		}
	}
	c.advice = append(c.advice, &article{Info: checks.Info{ID: id}})
	return c.advice[len(c.advice)-1]
}

// found lists the failures, warnings and advice of a report.
func found(report *checks.Report) []checks.Result {
	results := slices.DeleteFunc(slices.Clone(report.Checks), func(r checks.Result) bool { return len(r.Findings) == 0 })
	for _, advice := range report.Advice {
		results = append(results, views.AdviceResult(advice))
	}
	return results
}

func link(kind, contract, name string) string {
	return "index.html#" + kind + "=" + contract + "/" + url.PathEscape(name)
}

// addFaults makes an example of each of the contract's demos.
func (c *chapter) addFaults(demos []*demo) {
	for _, d := range demos {
		if d.contract != c.Name {
			continue
		}
		command := "hostcheck reference-host --fault " + d.fault.Name
		if c.Name != protocols.All.Contracts[0].Name {
			command += " --contract " + c.Name
		}
		options := checks.DefaultOptions()
		if d.fault.Tune != nil {
			d.fault.Tune(&options)
		}
		a := c.article(d.fault.Check)
		a.examples = append(a.examples, example{
			lead: "A host that " + d.fault.Summary, link: link("demo", c.Name, d.fault.Name),
			command: command, deep: options.Deep, result: d.result,
		})
	}
}

// addSamples gives sample files to the checks that no live host can fail, such
// as those of a run record. A file that is named after a check is preferred.
func (c *chapter) addSamples(contract engine.Contract) error {
	if contract.Reference.Examples == nil {
		return nil
	}
	chosen := map[string]example{}
	var order []string
	for _, sample := range contract.Reference.Examples() {
		run, err := protocols.All.Check([]intake.Input{{Name: sample.File, Data: sample.Data}}, c.Name, checks.DefaultOptions(), "")
		if err != nil {
			return fmt.Errorf("the %s example %s: %w", c.Name, sample.File, err)
		}
		for _, result := range found(run.Report) {
			if _, has := chosen[result.ID]; !has || strings.HasPrefix(sample.File, result.ID+".") {
				chosen[result.ID] = example{lead: sample.Title, link: link("example", c.Name, sample.File), result: result}
				order = append(order, result.ID)
			}
		}
	}
	for _, id := range order {
		if a := c.article(id); len(a.examples) == 0 {
			a.examples = []example{chosen[id]}
		}
	}
	return nil
}

// brief is the example's result with only its first finding.
func (e example) brief() checks.Result {
	result := e.result
	result.Findings, result.Omitted = result.Findings[:1], result.Omitted+len(result.Findings)-1
	return result
}
