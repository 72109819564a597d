// Command snapshot writes the report of every contract with every fault, and of
// every test input, as one file each. Comparing the folders of two commits
// shows every change in a verdict or a message.
//
//	go run ./internal/build/snapshot FOLDER
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: snapshot FOLDER")
		os.Exit(2)
	}
	out := folder(os.Args[1])
	if err := errors.Join(out.faults(), out.inputs()); err != nil {
		fmt.Fprintln(os.Stderr, "snapshot:", err)
		os.Exit(1)
	}
}

type folder string

func (f folder) faults() error {
	options := checks.DefaultOptions()
	options.FrameSize = "64x48"
	for _, contract := range protocols.All.Contracts {
		names := []string{""}
		for _, fault := range contract.Reference.Faults {
			names = append(names, fault.Name)
		}
		for _, name := range names {
			result, err := protocols.All.Demo(context.Background(), engine.Target{Contract: contract.Name, Options: options}, name)
			if err != nil {
				return err
			}
			if err := f.write(contract.Name+"/fault-"+name, result.Report); err != nil {
				return err
			}
		}
	}
	return nil
}

// inputs judges each file under a testdata folder, and names it by its path below that folder.
func (f folder) inputs() error {
	return filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", ".tools", "node_modules"}, entry.Name()) {
			return filepath.SkipDir
		}
		_, name, isInput := strings.Cut(filepath.ToSlash(path), "testdata/")
		if !isInput || entry.IsDir() {
			return nil
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		result, err := protocols.All.Check([]intake.Input{{Name: name, Data: data}}, "", checks.DefaultOptions(), "")
		if err != nil {
			return err
		}
		return f.write("inputs/"+name, result.Report)
	})
}

// varying matches what differs from run to run: times and random ids.
var varying = regexp.MustCompile(`[\d.]+ ms\b|hostcheck-[0-9a-f]{4,16}|(Ms|perSecond)": [\d.e-]+`)

func (f folder) write(name string, report *checks.Report) error {
	text, err := json.MarshalIndent(report, "", " ")
	if err != nil {
		return err
	}
	path := filepath.Join(string(f), name+".json")
	if err := os.MkdirAll(filepath.Dir(path), fs.ModePerm); err != nil {
		return err
	}
	return os.WriteFile(path, append(varying.ReplaceAll(text, []byte("…")), '\n'), 0o644)
}
