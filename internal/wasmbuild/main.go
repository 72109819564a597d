// Command wasmbuild compiles the engine for the browser, as small as Go allows.
//
//	go run ./internal/wasmbuild -o bin/hostcheck.wasm
//
// A plain `GOOS=js GOARCH=wasm go build ./wasm` works too, and is about a
// quarter larger. This build differs in three ways:
//
//   - templ's library imports net/http and html/template for features that the
//     engine never uses, and their package initialisers keep TLS and its ciphers
//     in the program. So it uses a copy of the pinned templ in which those two
//     imports name package standin.
//   - It inlines calls only in the packages that large inputs spend their time in.
//   - It joins the module's data segments.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	templModule = "github.com/a-h/templ"
	standin     = `"` + templModule + `/internal/standin"`
)

// templPackages are the folders of the packages that generated code imports.
var templPackages = []string{".", "runtime", "safehtml", "internal/htmlattr"}

// hotPackages are compiled with inlining.
var hotPackages = []string{
	"runtime", "internal/...", "sync/...", "math", "math/bits", "bytes", "unicode/utf8", "encoding/binary", "encoding/base64",
	"image/...", "crypto/...", "hostcheck/contract/wire",
}

func main() {
	output, ldflags := flag.String("o", "bin/hostcheck.wasm", "the file to write"), flag.String("ldflags", "-s -w", "flags for the linker")
	pkg := flag.String("package", "./wasm", "the package to build")
	flag.Parse()
	if err := build(*pkg, *output, *ldflags); err != nil {
		fmt.Fprintln(os.Stderr, "wasmbuild:", err)
		os.Exit(1)
	}
}

func goTool(env []string, args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

func build(pkg, output, ldflags string) error {
	// The copy's path is recorded in the program, so it is relative and always the same.
	const work = "./bin/_wasmbuild"
	source, err := goTool(nil, "list", "-f", "{{.Dir}}", templModule)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(work); err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // a leftover is removed by the next build
	imports := strings.NewReplacer("\t\"net/http\"\n", "\thttp "+standin+"\n", "\t\"html/template\"\n", "\ttemplate "+standin+"\n")
	for _, folder := range templPackages {
		if err := copyFiles(filepath.Join(source, folder), filepath.Join(work, "templ", folder), "*", imports); err != nil {
			return err
		}
	}
	if err := copyFiles("internal/wasmbuild/standin", work+"/templ/internal/standin", "*.go", strings.NewReplacer()); err != nil {
		return err
	}
	replace := strings.NewReplacer("module hostcheck\n", "module hostcheck\nreplace "+templModule+" => "+work+"/templ\n")
	if err := copyFiles(".", work, "go.*", replace); err != nil {
		return err
	}
	args := []string{"build", "-modfile", work + "/go.mod", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-gcflags=all=-l"}
	for _, pattern := range hotPackages {
		args = append(args, "-gcflags="+pattern+"=")
	}
	if _, err := goTool([]string{"GOOS=js", "GOARCH=wasm"}, append(args, "-o", work+"/engine.wasm", pkg)...); err != nil {
		return err
	}
	module, err := os.ReadFile(work + "/engine.wasm")
	if err != nil {
		return err
	}
	if module, err = joinSegments(module); err != nil {
		return err
	}
	return os.WriteFile(output, module, 0o644)
}

// copyFiles copies the files of one folder that match a pattern, and edits their text.
func copyFiles(from, to, pattern string, edit *strings.Replacer) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, fs.ModePerm); err != nil {
		return err
	}
	for _, entry := range entries {
		if matches, _ := filepath.Match(pattern, entry.Name()); !matches || entry.IsDir() {
			continue
		}
		text, err := os.ReadFile(filepath.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		edited := edit.Replace(strings.ReplaceAll(string(text), "\r\n", "\n"))
		if err := os.WriteFile(filepath.Join(to, entry.Name()), []byte(edited), 0o644); err != nil {
			return err
		}
	}
	return nil
}
