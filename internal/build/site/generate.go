package main

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/internal/protocols"
	"hostcheck/internal/protocols/lean"
	"hostcheck/internal/version"
	"hostcheck/web"
)

// buildMark stands for the build's id in the sources. Every part carries the
// id, and the loader refuses a part that has another.
const buildMark = "__BUILD__"

// site gathers the generated files. It keeps the first error, so that the steps read as a list.
type site struct {
	ctx     context.Context
	sources fs.FS
	modules map[string]string
	err     error
}

func (s *site) keep(err error) {
	if s.err == nil {
		s.err = err
	}
}

// read joins the files that match the patterns.
func (s *site) read(patterns ...string) string {
	var text strings.Builder
	for _, pattern := range patterns {
		names, err := fs.Glob(s.sources, pattern)
		s.keep(err)
		for _, name := range names {
			data, err := fs.ReadFile(s.sources, name)
			s.keep(err)
			text.Write(data)
		}
	}
	return text.String()
}

func (s *site) link(asModule bool, entries ...string) string {
	script, err := link(s.sources, s.modules, asModule, entries...)
	s.keep(err)
	return script
}

func (s *site) render(component templ.Component) string {
	var html strings.Builder
	s.keep(component.Render(s.ctx, &html))
	return html.String()
}

// generate makes every generated file of the site, by name.
func generate(ctx context.Context, sources fs.FS, wasm engines, runtime string) (map[string][]byte, error) {
	validator, err := newValidator()
	if err != nil {
		return nil, err
	}
	s := &site{ctx: ctx, sources: sources}
	css := s.read("src/theme.css", "src/controls.css", "src/input*.css", "src/editor.css", "src/result.css", "src/findings.css",
		"views/views*.css", "views/robot.css", "views/sim.css", "src/help.css", "src/stage.css")
	s.modules = map[string]string{
		"src/assets.js": fmt.Sprintf("export const css = %s;\nexport const shell = %s;\n", quote(css), quote(s.render(validator.View()))),

		"src/described.js": describedModule(protocols.All),
	}
	loader, ui, worker := s.link(true, "src/hostcheck.js"), s.link(true, "src/ui.js"), runtime+s.link(false, "src/worker.js")
	build := fmt.Sprintf("%s-%.6x", version.Number, sha256.Sum256(slices.Concat(wasm.lean, wasm.whole, []byte(loader+ui+worker))))

	// The Worker's script rides inside the engine, so the two cannot come apart.
	unpacked := wasm.with(slices.Concat(customSection("hostcheck.build", build), customSection("hostcheck.worker", worker)))
	packed := unpacked.compressed()
	list, err := pages(ctx, web.Home(validator, css, build))
	if err != nil {
		return nil, err
	}
	const banner = "// hostcheck " + buildMark + ", Apache-2.0. Generated from the modules in src/.\n"
	texts := map[string]string{
		"hostcheck.js":   banner + loader,
		uiFile:           banner + ui,
		"hostcheck.html": s.offline(list, packed.whole),
	}
	for _, page := range list {
		texts[page.File] = s.hosted(page)
	}
	files := map[string][]byte{wholeFile: packed.whole, leanFile: packed.lean}
	for _, name := range []string{"npm/package.json", "npm/hostcheck.d.ts", "src/devserver.json"} {
		texts[path.Base(name)] = s.read(name)
	}
	texts["hostcheck.d.ts"], err = describedTypes(protocols.All, texts["hostcheck.d.ts"])
	s.keep(err)
	marks := strings.NewReplacer(buildMark, build, "__LEAN_CONTRACT__", lean.Engine.Contracts[0].Name,
		"__LEAN_PACKED__", strconv.Itoa(len(packed.lean)), "__LEAN_UNPACKED__", strconv.Itoa(len(unpacked.lean)),
		"__WHOLE_PACKED__", strconv.Itoa(len(packed.whole)), "__WHOLE_UNPACKED__", strconv.Itoa(len(unpacked.whole)))
	for name, text := range texts {
		files[name] = []byte(marks.Replace(text))
	}
	for _, contract := range protocols.All.Contracts {
		maps.Copy(files, contract.SchemaFiles)
	}
	return files, s.err
}

// hosted is a page as a server gives it. It has its styles and its own scripts
// inside it, so that no cache can pair it with those of another build.
func (s *site) hosted(page web.Page) string {
	head := s.style(page) + s.script(false, "src/site.js")
	if page.File == "index.html" {
		head += `<link rel="preload" as="fetch" crossorigin href="` + leanFile + `?build=` + buildMark + `">` +
			`<link rel="modulepreload" href="hostcheck-ui.js?build=` + buildMark + `">`
	}
	scripts := `<script type="module" src="hostcheck.js?build=` + buildMark + `"></script>`
	if len(page.Scripts) > 0 {
		scripts += s.script(true, page.Scripts...)
	}
	return s.render(web.Document([]web.Page{page}, templ.Raw(head), templ.Raw(scripts)))
}

// offline is every page, with the engine, in one file.
func (s *site) offline(list []web.Page, packed []byte) string {
	entries := []string{"src/offline.js"}
	for _, page := range list {
		entries = append(entries, page.Scripts...)
	}
	scripts := `<script type="application/gzip" id="hostcheck-engine">` + base64.StdEncoding.EncodeToString(packed) + `</script>` +
		s.script(true, entries...)
	return s.render(web.Document(list, templ.Raw(s.style(list...)+s.script(false, "src/site.js")), templ.Raw(scripts)))
}

func (s *site) style(list ...web.Page) string {
	names := []string{"src/theme.css", "src/controls.css", "src/site.css"}
	for _, page := range list {
		for _, name := range page.Styles {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return "<style>" + s.read(names...) + "</style>"
}

// script is an inline script. One that is not deferred runs before the first paint.
func (s *site) script(deferred bool, entries ...string) string {
	source := s.link(false, entries...)
	if lower := strings.ToLower(source); strings.Contains(lower, "</script") || strings.Contains(lower, "<!--") {
		s.keep(errors.New(entries[0] + " has text that would end an inline script"))
	}
	if deferred {
		return `<script type="module">` + source + "</script>"
	}
	return "<script>{\n" + source + "}</script>"
}

// quote makes a JavaScript string, with no angle bracket that could end an inline script.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return string(quoted)
}
