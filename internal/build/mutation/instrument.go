package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// mutators says what each of Gremlins' mutators makes of an operator.
var mutators = map[string]map[string]string{
	"ARITHMETIC_BASE":       {"+": "-", "-": "+", "*": "/", "/": "*", "%": "*"},
	"CONDITIONALS_BOUNDARY": {"<=": "<", ">=": ">", "<": "<=", ">": ">="},
	"CONDITIONALS_NEGATION": {"==": "!=", "!=": "==", "<=": ">", ">=": "<", "<": ">=", ">": "<="},
	"INVERT_LOGICAL":        {"&&": "||", "||": "&&"},
}

// change is a mutant with its place in the source, as byte offsets.
type change struct {
	mutant
	from, to, line       string
	start, operator, end int
	// number is the expression's type, for arithmetic.
	number string
}

// choose takes the first mutants that can be switched at run time: those of
// binary operators, but not on constants or strings.
func choose(mutants []mutant, count int) (sample []change) {
	sites := map[string]change{}
	loaded := map[string]bool{}
	for _, m := range mutants {
		if folder := path.Dir(m.File); !loaded[folder] {
			loaded[folder] = true
			findSites(folder, sites)
		}
		c, found := sites[m.String()]
		c.to = mutators[m.Type][c.from]
		if found && c.to != "" && len(sample) < count {
			c.Type = m.Type
			sample = append(sample, c)
		}
	}
	return sample
}

func findSites(folder string, sites map[string]change) {
	positions := token.NewFileSet()
	var files []*ast.File
	lines := map[string][]string{}
	for _, name := range must(filepath.Glob(folder + "/*.go")) {
		if !strings.HasSuffix(name, "_test.go") {
			source := must(os.ReadFile(name))
			files, lines[name] = append(files, must(parser.ParseFile(positions, name, source, 0))), strings.Split(string(source), "\n")
		}
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(must(exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./"+folder).Output()))) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[name] = file
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })}
	must(config.Check(folder, positions, files, info))
	for expression, typed := range info.Types {
		binary, isBinary := expression.(*ast.BinaryExpr)
		basic, isBasic := typed.Type.(*types.Basic)
		if !isBinary || !isBasic || typed.Value != nil || basic.Info()&types.IsString != 0 {
			continue
		}
		at := positions.Position(binary.OpPos)
		c := change{mutant: mutant{File: filepath.ToSlash(at.Filename), Line: at.Line, Column: at.Column}, from: binary.Op.String(), operator: at.Offset}
		c.start, c.end = positions.Position(binary.Pos()).Offset, positions.Position(binary.End()).Offset
		c.line = strings.TrimSpace(lines[at.Filename][c.Line-1])
		if basic.Info()&types.IsNumeric != 0 {
			c.number = basic.Name()
		}
		sites[c.String()] = c
	}
}

const switchSource = `
import ("fmt"; "os"; "strconv"; "sync/atomic")
var mutant, _ = strconv.Atoi(os.Getenv("MUTANT"))
var mutantsMet [1 << 16]atomic.Bool
func meetMutant(id int, matters bool) bool {
	if matters && !mutantsMet[id].Load() && !mutantsMet[id].Swap(true) { fmt.Println("\nmet mutant", id) }
	return false
}
`

// instrument compiles every change into its file, each behind a test of the
// variable MUTANT, so that the tests are built once. With MUTANT=-1 none is on,
// and each says when it could have mattered. It returns the overlay file.
func instrument(work string, sample []change) string {
	byFile := map[string][]int{}
	for i, c := range sample {
		byFile[c.File] = append(byFile[c.File], i)
	}
	replace := map[string]string{}
	add := func(name, text string) {
		replace[name] = filepath.Join(work, strings.ReplaceAll(name, "/", "-"))
		write(replace[name], []byte(text))
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		text := string(must(os.ReadFile(name)))
		inside := byFile[name]
		slices.SortFunc(inside, func(a, b int) int { // outer expressions before those within them
			if sample[a].start != sample[b].start {
				return sample[a].start - sample[b].start
			}
			return sample[b].end - sample[a].end
		})
		add(name, rewrite(text, 0, len(text), sample, inside))
		add(path.Dir(name)+"/mutant.go", "package "+path.Base(path.Dir(name))+switchSource)
	}
	overlay := filepath.Join(work, "overlay.json")
	write(overlay, must(json.Marshal(map[string]any{"Replace": replace})))
	return overlay
}

// rewrite returns text[start:end] with the listed changes that lie in it.
func rewrite(text string, start, end int, sample []change, indices []int) string {
	var out strings.Builder
	for n, i := range indices {
		c := sample[i]
		if c.start < start || c.end > end {
			continue
		}
		sound := rewrite(text, c.start, c.end, sample, indices[n+1:])
		// The operator is swapped in the text, as Gremlins does it.
		mutated := text[c.start:c.operator] + c.to + text[c.operator+len(c.from):c.end]
		out.WriteString(text[start:c.start])
		matters := "true"
		if c.Type == "CONDITIONALS_BOUNDARY" { // its operands are then evaluated twice, so they may have no side effect
			matters = text[c.start:c.operator] + "==" + text[c.operator+len(c.from):c.end]
		}
		on := fmt.Sprintf("(mutant == %d || mutant < 0 && meetMutant(%[1]d, %s))", i+1, matters)
		if c.number == "" {
			fmt.Fprintf(&out, "(%s && (%s) || mutant != %d && (%s))", on, mutated, i+1, sound)
		} else {
			fmt.Fprintf(&out, "func() %s { if %s { return %s }; return %s }()", c.number, on, mutated, sound)
		}
		start = c.end
	}
	return out.String() + text[start:end]
}
