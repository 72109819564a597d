package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// test is one test function, or several of a package with "|" between their names.
type test struct {
	folder, binary, name string
	took                 time.Duration
	// meets holds the mutants that it reaches; a moved bound, only with a value on it.
	meets map[int]bool
}

type suite []test

// run runs the test with one mutant switched on. A mutant may loop, or allocate without end.
func (t test) run(id int, deadline time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	command := exec.CommandContext(ctx, "sh", "-c", `ulimit -v 6000000; exec "$@"`, "sh", t.binary, "-test.failfast", "-test.run=^("+t.name+")$")
	command.Dir, command.Env, command.WaitDelay = t.folder, append(os.Environ(), fmt.Sprint("MUTANT=", id)), time.Second
	output, err := command.CombinedOutput()
	return output, cmp.Or(ctx.Err(), err)
}

// survey builds the tests, runs each with no mutant on, and returns them with the quickest first.
func survey(work, overlay string) (tests suite) {
	withTests := append([]string{"list", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}"}, strings.Fields(*packages)...)
	for i, folder := range strings.Fields(string(must(exec.Command("go", withTests...).Output()))) {
		binary := filepath.Join(work, fmt.Sprint("test", i))
		if output, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary, folder).CombinedOutput(); err != nil {
			log.Panicf("%s does not build\n%s", folder, output)
		}
		list := exec.Command(binary, "-test.list=^(Test|Fuzz)")
		list.Dir = folder
		for _, name := range strings.Fields(string(must(list.Output()))) {
			tests = append(tests, test{folder: folder, binary: binary, name: name, meets: map[int]bool{}})
		}
	}
	met := regexp.MustCompile(`(?m)^met mutant (\d+)$`)
	each(len(tests), func(i int) {
		t, start := &tests[i], time.Now()
		output, err := t.run(-1, *slowest)
		t.took = time.Since(start)
		if t.took >= *slowest {
			return
		}
		if err != nil {
			log.Panicf("%s fails with no mutant\n%s", t.name, met.ReplaceAll(output, nil))
		}
		for _, match := range met.FindAllSubmatch(output, -1) {
			t.meets[must(strconv.Atoi(string(match[1])))] = true
		}
	})
	slices.SortStableFunc(tests, func(a, b test) int { return cmp.Compare(a.took, b.took) })
	return tests
}

func (s suite) meeting(id int) suite {
	return slices.DeleteFunc(slices.Clone(s), func(t test) bool { return !t.meets[id] })
}

// kill reports whether a test fails with the mutant on. Tests of one package
// and of about the same length share a process.
func (s suite) kill(id int) bool {
	for len(s) > 0 {
		batch, rest := s[0], suite{}
		for _, t := range s[1:] {
			if t.binary == batch.binary && t.took < 4*s[0].took {
				batch.name, batch.took = batch.name+"|"+t.name, batch.took+t.took
			} else {
				rest = append(rest, t)
			}
		}
		if _, err := batch.run(id, 10*time.Second+5*batch.took); err != nil {
			return true
		}
		s = rest
	}
	return false
}
