package reference

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"hostcheck/internal/protocols"
)

func TestEveryIDHasAnAnchorARuleAndARealExample(t *testing.T) {
	var chapters []*chapter
	var err error
	synctest.Test(t, func(t *testing.T) { chapters, err = build(t.Context()) }) // so that a slow host takes no time
	var out strings.Builder
	if err != nil || book(chapters).Render(t.Context(), &out) != nil {
		t.Fatal(err)
	}
	page := html.UnescapeString(out.String())
	for i, c := range chapters {
		if len(c.checks) < len(protocols.All.Contracts[i].Checks) {
			t.Errorf("%s has %d articles", c.Name, len(c.checks))
		}
		for _, a := range slices.Concat(c.checks, c.advice) {
			if count := strings.Count(page, ` id="`+a.ID+`"`); count != 1 {
				t.Errorf("%s has %d anchors", a.ID, count)
			}
			_, rest, _ := strings.Cut(page, ` id="`+a.ID+`"`)
			section, _, _ := strings.Cut(rest, "Example:")
			needsDeep := strings.HasPrefix(a.ID, "host.") || strings.HasSuffix(a.ID, ".error.fatal")
			if says := strings.Contains(section, "<code>--deep</code>"); len(a.examples) > 0 && says != needsDeep {
				t.Errorf("%s says that it needs --deep: %t", a.ID, says)
			}
			// No host can make these mistakes, and an example of the second would weigh on the lean engine.
			unplanted := []string{"option.unused", "invoke.request"}
			if len(a.examples) == 0 && !slices.Contains(unplanted, a.ID) && !strings.HasSuffix(a.ID, ".keepalive") {
				t.Errorf("%s has no example", a.ID)
			}
			for _, e := range a.examples {
				if e.result.ID != a.ID || !strings.Contains(page, e.result.Findings[0].Fix) || !strings.Contains(page, `href="`+e.link+`"`) {
					t.Errorf("%s: the page lacks the finding or the link of %q", a.ID, e.lead)
				}
			}
		}
	}
	for _, link := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(page, ` id="`+link[1]+`"`) {
			t.Errorf("#%s leads nowhere", link[1])
		}
	}
	for _, want := range []string{"must end at 0, not -0.1", `href="index.html#demo=model-host/offsets-miss-zero"`, ` id="plan.sideways"`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
