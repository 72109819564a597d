// Command mutation tests the tests of contract/ and checks/. Run it through `make mutation`.
//
// Gremlins lists the mutants. It can neither sample them nor run another
// package's tests, so this applies a seeded sample and prints the survivors.
package main

import (
	"bytes"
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

const tested = "./contract/... ./checks/... ./internal/engine ./internal/evidence/intake ./internal/evidence/har " +
	"./internal/protocols/... ./internal/export ./web/views ./cmd/hostcheck"

var (
	count    = flag.Int("count", 300, "the size of the sample")
	seed     = flag.String("seed", "1", "picks the sample")
	only     = flag.String("only", "", "a regular expression for the FILE:LINE:COLUMN of the mutants to run")
	packages = flag.String("packages", tested, "whose tests to run")
	slowest  = flag.Duration("slowest", 5*time.Second, "leave out a test that takes longer")
	unmet    = flag.Bool("unmet", false, "run no mutant, and only list those that no test meets")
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
		gremlins := exec.Command(".tools/gremlins", "unleash", "--dry-run", "--invert-logical", "--invert-negatives=false", "--output", output, "./"+folder)
		gremlins.Env = append(os.Environ(), "GOFLAGS=-run=^$") // it lists the mutants that it finds uncovered too
		must(gremlins.Output())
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

// each calls do for 0 to n-1, as many at once as -parallel allows.
func each(n int, do func(i int)) {
	var group sync.WaitGroup
	slots := make(chan struct{}, *parallel)
	for i := range n {
		slots <- struct{}{}
		group.Go(func() { do(i); <-slots })
	}
	group.Wait()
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
	wanted := regexp.MustCompile(*only)
	sample := slices.DeleteFunc(choose(all, *count), func(c change) bool { return !wanted.MatchString(c.String()) })
	tests := survey(work, instrument(work, sample))
	survivors := make([]string, len(sample))
	each(len(sample), func(i int) {
		c, meeting := sample[i], tests.meeting(i+1)
		fate := "survived"
		if len(meeting) == 0 {
			fate = "was never met"
		} else if *unmet || meeting.kill(i+1) {
			return
		}
		survivors[i] = fmt.Sprintf("%s: %s to %s %s in: %s\n", c, c.from, c.to, fate, c.line)
	})
	survivors = slices.DeleteFunc(survivors, func(line string) bool { return line == "" })
	slices.Sort(survivors)
	fmt.Print(strings.Join(survivors, ""))
	if !*unmet {
		fmt.Printf("%d of %d killed, sampled from %d\n", len(sample)-len(survivors), len(sample), len(all))
	}
}
