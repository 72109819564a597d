// Command dist writes the release files into dist/. Run it through `make dist`,
// which builds the site first.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hostcheck/internal/version"
)

const (
	output  = "dist"
	notices = "NOTICES.txt"
	release = "hostcheck-" + version.Number
)

func main() {
	ldflags := flag.String("ldflags", "-s -w", "flags for the linker")
	platforms := flag.String("platforms", "", "GOOS/GOARCH pairs, separated by spaces")
	hatchling := flag.String("hatchling", "hatchling", "the program that builds a wheel")
	flag.Parse()
	if err := write(strings.Fields(*platforms), *ldflags, *hatchling); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func write(platforms []string, ldflags, hatchling string) error {
	if err := errors.Join(os.RemoveAll(output), os.Mkdir(output, fs.ModePerm)); err != nil {
		return err
	}
	if err := writeSite(); err != nil {
		return err
	}
	for _, platform := range platforms {
		if err := writePrograms(platform, ldflags, hatchling); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	return writeChecksums()
}

func goTool(platform string, args ...string) (string, error) {
	system, architecture, _ := strings.Cut(platform, "/")
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0"), os.Stderr
	text, err := command.Output()
	return string(text), err
}

// load reads the files of a folder that match the patterns.
func load(folder string, patterns ...string) (files []file, err error) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(folder), pattern)
		if len(names) == 0 {
			return nil, fmt.Errorf("%s has no %s", folder, pattern)
		}
		for _, name := range names {
			data, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				return nil, err
			}
			files = append(files, file{name: name, data: data})
		}
	}
	return files, nil
}

// legal is the licence, and the notices of what the packages bundle on a platform.
func legal(platform string, packages ...string) ([]file, error) {
	licence, errLicence := load(".", "LICENSE")
	text, err := collectNotices(platform, packages)
	return append(licence, file{name: notices, data: text}), errors.Join(errLicence, err)
}

func writeSite() error {
	papers, err := legal("js/wasm", "./wasm")
	if err != nil {
		return err
	}
	site, errSite := load("static", "*.html", "hostcheck*.js", "*.wasm.gz", "*.schema.json", "devserver.json")
	manifest, errManifest := load("static", "package.json")
	readme, errReadme := load(".", "README.md")
	if err := errors.Join(errSite, errManifest, errReadme); err != nil {
		return err
	}
	var npm struct{ Files []string }
	if err := json.Unmarshal(manifest[0].data, &npm); err != nil {
		return err
	}
	module, err := load("static", slices.DeleteFunc(npm.Files, func(name string) bool { return strings.HasPrefix(name, "NOTICE") })...)
	if err != nil {
		return err
	}
	// The offline file travels alone, so its notices go inside it.
	offline := &site[slices.IndexFunc(site, func(f file) bool { return f.name == "hostcheck.html" })]
	offline.data = fmt.Appendf(offline.data, "<!--\n%s\n%s-->\n", papers[0].data, bytes.ReplaceAll(papers[1].data, []byte("->"), []byte("- >")))
	return errors.Join(
		writeArchive(release+"-site.zip", release+"-site", site, papers),
		writeArchive(release+".tgz", "package", manifest, module, readme, papers),
		os.WriteFile(path.Join(output, "hostcheck.html"), offline.data, 0o644),
		os.WriteFile(path.Join(output, notices), papers[1].data, 0o644),
	)
}

func writePrograms(platform, ldflags, hatchling string) error {
	folder, err := os.MkdirTemp("", "hostcheck-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if _, err := goTool(platform, "build", "-trimpath", "-tags", "embedsite", "-ldflags", ldflags, "-o", folder+"/", "./cmd/..."); err != nil {
		return err
	}
	programs, err := load(folder, "*")
	if err != nil {
		return err
	}
	for i := range programs {
		programs[i].executable = true
	}
	papers, err := legal(platform, "./cmd/...")
	if err != nil {
		return err
	}
	name, ending := release+"-"+strings.ReplaceAll(platform, "/", "-"), ".tar.gz"
	if strings.HasPrefix(platform, "windows/") {
		ending = ".zip"
	}
	return errors.Join(
		writeArchive(name+ending, name, programs, papers),
		os.WriteFile(filepath.Join(folder, notices), papers[1].data, 0o644),
		writeWheel(hatchling, platform, folder),
	)
}

// writeWheel packs the Python module with a folder's programs and notices. python/hatch_build.py is its other half.
func writeWheel(hatchling, platform, folder string) error {
	command := exec.Command(hatchling, "build", "--target", "wheel", "--directory", output)
	command.Env = append(os.Environ(), "HOSTCHECK_PLATFORM="+platform, "HOSTCHECK_PROGRAMS="+folder)
	command.Stderr = os.Stderr
	return command.Run()
}

func writeChecksums() error {
	files, err := load(output, "*")
	if err != nil {
		return err
	}
	var sums []byte
	for _, f := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f.data), f.name)
		fmt.Printf("%s/%s\n", output, f.name)
	}
	return os.WriteFile(path.Join(output, "SHA256SUMS"), sums, 0o644)
}
