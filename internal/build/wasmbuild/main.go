// Command wasmbuild compiles the engine for the browser, as small as Go allows.
//
//	go run ./internal/build/wasmbuild -o bin/hostcheck.wasm -lean bin/hostcheck-lean.wasm
//
// A plain `GOOS=js GOARCH=wasm go build ./wasm` works too, and is about a
// quarter larger. This build differs in four ways:
//
//   - It uses patched copies of two pinned libraries. Each file in patches/ says why.
//   - It inlines calls only in the packages that large inputs spend their time in.
//   - It joins the module's data segments.
//   - It drops the lean engine's line numbers.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// hotPackages are compiled with inlining.
var hotPackages = []string{
	"runtime", "internal/...", "sync/...", "math", "math/bits", "bytes", "unicode/utf8", "encoding/binary", "encoding/base64",
	"image/...", "crypto/...", "hostcheck/contract/wire",
}

func main() {
	output := flag.String("o", "bin/hostcheck.wasm", "the file to write")
	lean := flag.String("lean", "", "a file to write the lean engine to as well")
	ldflags := flag.String("ldflags", "-s -w", "flags for the linker")
	pkg := flag.String("package", "./wasm", "the package to build")
	flag.Parse()
	if err := build(*pkg, *output, *lean, *ldflags); err != nil {
		fmt.Fprintln(os.Stderr, "wasmbuild:", err)
		os.Exit(1)
	}
}

// work holds the patched libraries. Their path is recorded in the program, so it is relative and always the same.
const work = "./bin/_wasmbuild"

func goTool(env []string, args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

func build(pkg, output, leanOutput, ldflags string) error {
	if err := os.RemoveAll(work); err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // a leftover is removed by the next build
	if err := patchLibraries(); err != nil {
		return err
	}
	if err := compile(pkg, output, "-ldflags", ldflags); err != nil || leanOutput == "" {
		return err
	}
	// Only the main package differs, so this costs little more than a link.
	if err := compile(pkg, leanOutput, "-ldflags", ldflags, "-tags", "lean"); err != nil {
		return err
	}
	module, err := os.ReadFile(leanOutput)
	if err != nil {
		return err
	}
	if err := dropLineNumbers(module); err != nil {
		return err
	}
	return os.WriteFile(leanOutput, module, 0o644)
}

func compile(pkg, output string, flags ...string) error {
	args := append([]string{"build", "-modfile", work + "/go.mod", "-trimpath", "-buildvcs=false", "-gcflags=all=-l"}, flags...)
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
	module, err = joinSegments(module)
	if err != nil {
		return err
	}
	return os.WriteFile(output, module, 0o644)
}
