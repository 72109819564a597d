// Package help tells a visitor why the browser could not ask their host, and the ways out.
package help

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks/shell"
	"hostcheck/internal/network/diagnose"
)

var (
	//go:embed snippets/fastapi.txt
	fastAPI string
	//go:embed snippets/flask.txt
	flask string
	//go:embed snippets/aiohttp.txt
	aiohttp string
	//go:embed snippets/go.txt
	goHTTP string
)

type snippet struct{ framework, code string }

// snippets are the lines that let a page of one origin call a host.
func snippets(origin string) []snippet {
	list := []snippet{{"FastAPI", fastAPI}, {"Flask", flask}, {"aiohttp", aiohttp}, {"Go", goHTTP}}
	for i := range list {
		// Go's ASCII string literals are Python's too.
		list[i].code = strings.TrimSpace(strings.ReplaceAll(list[i].code, "ORIGIN", strconv.QuoteToASCII(origin)))
	}
	return list
}

// way is one way to a verdict.
type way struct {
	title, cost string
	content     templ.Component
}

// ways lists those that can help, from the least to the most remote from this page.
func ways(d *diagnose.Diagnosis) []way {
	var list []way
	if d.Kind == diagnose.Withheld && d.Contract.Page.NoCORS == "" {
		list = append(list, way{"Add CORS to the host", "a few lines in your server", corsWay(d)})
	}
	list = append(list, way{"Go through the relay", "the host stays as it is", relayWay(d)})
	if d.Contract.Kit != nil {
		list = append(list, way{"Capture a run with curl", "for a machine that this browser cannot reach", captureWay(d)})
	}
	return append(list, way{"Run the command", "the same checks, with no browser in between", commandWay(d)})
}

// needsWayOut is false when the host itself is the likeliest thing to mend, so that no way opens by itself.
func needsWayOut(d *diagnose.Diagnosis) bool {
	return d.Kind != diagnose.Silent && d.Kind != diagnose.Stopped
}

func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] }

// relayCommand leaves the port to the system, since the dev server that served this page may have the usual one.
func relayCommand(d *diagnose.Diagnosis) string {
	return "devserver --relay " + shell.Quote(d.URL) + " --addr 127.0.0.1:0"
}

// hasStars reports whether a URL has a query whose values were left out.
func hasStars(url string) bool {
	_, query, _ := strings.Cut(url, "?")
	return strings.Contains(query, "*")
}

// mayBeAnyServer is true when the browser hid the answers that would have told what the server is.
func mayBeAnyServer(d *diagnose.Diagnosis) bool {
	return d.Page.Detecting && slices.Contains(d.Causes, diagnose.NoCORS)
}

// kitCommand unpacks a capture kit and runs it.
func kitCommand(archive, url string) string {
	folder := strings.TrimSuffix(archive, ".tar.gz")
	return "tar xzf " + archive + " && sh " + folder + "/capture.sh " + shell.Quote(url)
}

// healthCommand takes the header from standard input, which keeps the token out of the process list.
func healthCommand(d *diagnose.Diagnosis) string {
	return `printf 'Authorization: Bearer %s' "$` + d.TokenEnv() + `" | curl -si -H @- ` + shell.Quote(d.URL+d.ProbeRoute())
}
