// Command mutation tests the tests of contract/ and checks/. Run it through `make mutation`.
//
// Gremlins lists the mutants. It can neither sample them nor run another
// package's tests, so this applies a seeded sample and prints the survivors.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	count    = flag.Int("count", 300, "the size of the sample")
	seed     = flag.String("seed", "1", "picks the sample")
	only     = flag.String("only", "", "a regular expression for the FILE:LINE:COLUMN of the mutants to run")
	parallel = flag.Int("parallel", runtime.NumCPU(), "mutants to run at once")
	listing  = flag.String("listing", "", "a file that keeps Gremlins' list between runs, while only tests change")
)

// mutant is one changed operator.
type mutant struct {
	File, Type   string
	Line, Column int
}

func (m mutant) String() string { return fmt.Sprintf("%s:%d:%d", m.File, m.Line, m.Column) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func write(name string, data []byte) { must(0, os.WriteFile(name, data, 0o644)) }

func list(work string) (mutants []mutant) {
	if kept, err := os.ReadFile(*listing); err == nil {
		must(0, json.Unmarshal(kept, &mutants))
		return mutants
	}
	for _, folder := range []string{"contract", "checks"} {
		output := filepath.Join(work, "gremlins.json")
		must(exec.Command(".tools/gremlins", "unleash", "--dry-run", "--invert-logical", "--invert-negatives=false", "--output", output, "./"+folder).Output())
		var report struct {
			Files []struct {
				Name      string `json:"file_name"`
				Mutations []mutant
			}
		}
		must(0, json.Unmarshal(must(os.ReadFile(output)), &report))
		for _, file := range report.Files {
			for _, m := range file.Mutations {
				m.File = path.Join(folder, file.Name)
				mutants = append(mutants, m)
			}
		}
	}
	if *listing != "" {
		write(*listing, must(json.Marshal(mutants)))
	}
	return mutants
}

// suite is a package, and the tests to run in it.
type suite struct{ folder, tests string }

// suitesFor lists the tests that are likely to catch a change to a file, the quickest first.
func suitesFor(file string) []suite {
	contracts := map[string]string{"modelhost": "model-host", "loongforge": "(loongforge|openpi)", "benchkit": "benchkit"}
	name := strings.Split(file, "/")[1]
	suites := []suite{{folder: path.Dir(file)}, {folder: "checks/" + name}, {"internal/engine", "Sound|EveryFault/" + contracts[name]}}
	if contracts[name] == "" {
		suites = []suite{suites[0], {folder: "checks/modelhost"}, {folder: "cmd/hostcheck"}, {folder: "checks/loongforge"}, {folder: "checks/benchkit"}, {"internal/engine", "Sound|Token"}}
	}
	if regexp.MustCompile(`adopt|recognise|body`).MatchString(file) {
		suites = append(suites, suite{folder: "internal/intake"}, suite{folder: "internal/har"})
	}
	if regexp.MustCompile(`drawing|facts|/plans|chain|ndarray`).MatchString(file) {
		suites = append(suites, suite{folder: "web/views"})
	}
	return slices.Compact(suites)
}

// passes runs a suite with one mutant switched on, or with 0 none.
func (s suite) passes(work string, id int) bool {
	binary := filepath.Join(work, strings.ReplaceAll(s.folder, "/", "-"))
	if _, err := os.Stat(binary); err != nil {
		return true // the package has no tests
	}
	// A mutant may loop, or allocate without end.
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "sh", "-c", `ulimit -v 6000000; exec "$@"`, "sh", binary, "-test.failfast", "-test.run="+s.tests)
	command.Dir, command.Env = s.folder, append(os.Environ(), fmt.Sprint("MUTANT=", id))
	return command.Run() == nil
}

func main() {
	flag.Parse()
	work := must(os.MkdirTemp("", "mutation"))
	defer os.RemoveAll(work)
	all := list(work)
	slices.SortFunc(all, func(a, b mutant) int {
		x, y := sha256.Sum256(fmt.Append(nil, *seed, a, a.Type)), sha256.Sum256(fmt.Append(nil, *seed, b, b.Type))
		return bytes.Compare(x[:], y[:])
	})
	sample := choose(all, *count)
	sample = slices.DeleteFunc(sample, func(c change) bool { return !regexp.MustCompile(*only).MatchString(c.String()) })
	overlay := instrument(work, sample)
	built := map[suite]bool{}
	for _, c := range sample {
		for _, s := range suitesFor(c.File) {
			if built[s] {
				continue
			}
			built[s] = true
			build := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", filepath.Join(work, strings.ReplaceAll(s.folder, "/", "-")), "./"+s.folder)
			if output, err := build.CombinedOutput(); err != nil || !s.passes(work, 0) {
				log.Panicf("%s fails with no mutant\n%s", s.folder, output)
			}
		}
	}
	fmt.Printf("%d of %d killed, sampled from %d\n", run(work, sample), len(sample), len(all))
}

func run(work string, sample []change) (killed int) {
	var group sync.WaitGroup
	var mutex sync.Mutex
	slots := make(chan struct{}, *parallel)
	for i, c := range sample {
		slots <- struct{}{}
		group.Go(func() {
			caught := slices.ContainsFunc(suitesFor(c.File), func(s suite) bool { return !s.passes(work, i+1) })
			mutex.Lock()
			defer mutex.Unlock()
			if <-slots; caught {
				killed++
				return
			}
			fmt.Printf("%d/%d %s: %s to %s survived in: %s\n", i+1, len(sample), c, c.from, c.to, c.line)
		})
	}
	group.Wait()
	return killed
}
