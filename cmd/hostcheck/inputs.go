package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

// read reads a file, or standard input for "-". It refuses more than limit bytes.
func (c console) read(path string, limit int) ([]byte, error) {
	tooLarge := intake.TooMuch(path)
	data, in := &bytes.Buffer{}, c.in
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		if info, err := opened.Stat(); err == nil && info.Size() > int64(limit) {
			return nil, tooLarge
		} else if err == nil {
			data = bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead)) // Grow would clear it first
		}
		in = opened
	}
	if _, err := data.ReadFrom(io.LimitReader(in, int64(limit)+1)); err != nil {
		return nil, err
	}
	if data.Len() > limit {
		return nil, tooLarge
	}
	return data.Bytes(), nil
}

// readText reads a text file, with or without a byte order mark.
func (c console) readText(path string) ([]byte, error) {
	data, err := c.read(path, checks.MaxRun)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return append([]byte{}, text...), err
}

func (c console) readInputs(files []file) ([]intake.Input, error) {
	var inputs []intake.Input
	room := checks.MaxRun
	for _, f := range files {
		if strings.Contains(f.path, "://") {
			return nil, errors.New("a URL is not a file: to check a running host, put --url before it")
		}
		found, err := f.expand()
		if err != nil {
			return nil, err
		}
		for _, one := range found {
			data, err := c.read(one.path, room)
			if err != nil {
				return nil, err
			}
			room -= len(data)
			inputs = append(inputs, intake.Input{Name: one.name, Data: data, Role: f.role, InFolder: one.path != f.path})
		}
	}
	return inputs, nil
}

// named is a file to read, and the name that the report gives it.
type named struct{ path, name string }

// expand lists the file itself or, for a folder, the files of the run record in it.
func (f file) expand() (found []named, err error) {
	if f.path == "-" {
		return []named{{f.path, "stdin"}}, nil
	}
	if !isFolder(f.path) || f.role != "" {
		return []named{{f.path, f.path}}, nil
	}
	folder, err := filepath.Abs(f.path)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(inside string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && protocols.All.InRecord(inside) {
			found = append(found, named{filepath.Join(f.path, inside), path.Join(filepath.Base(folder), inside)})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s is a folder with no %s in it: to check its files, name them, as in %s",
			f.path, protocols.All.RecordNames(), filepath.Join(f.path, "*"))
	}
	return found, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readOptionFiles sets the options whose value is a file's content.
func (c console) readOptionFiles(a *arguments) error {
	for _, option := range protocols.All.Options() {
		if a.fileSets[option] != nil {
			if err := c.readFileSet(a, option); err != nil {
				return err
			}
		}
		path := a.optionFiles[option]
		if path == "" {
			continue
		}
		if option.Type == checks.OptionJSON {
			text, err := c.readText(path)
			if err != nil {
				return err
			}
			a.options.Set(option, json.RawMessage(text))
			continue
		}
		data, err := c.read(path, checks.MaxRun)
		if err != nil {
			return err
		}
		a.options.Set(option, data)
	}
	return nil
}

// tokenSource is where the bearer comes from. It is never an argument, which other users could see.
type tokenSource struct{ tokenEnv, tokenFile string }

func (s *tokenSource) register(flags *flag.FlagSet) {
	flags.StringVar(&s.tokenEnv, "token-env", "", "")
	flags.StringVar(&s.tokenFile, "token-file", "", "")
}

func (c console) token(source tokenSource, contract engine.Contract) (string, error) {
	switch {
	case source.tokenFile != "":
		text, err := c.readText(source.tokenFile)
		if err != nil {
			// Not the path, which is the token itself if the flag was misunderstood.
			return "", fmt.Errorf("--token-file cannot be read: %w", errors.Unwrap(err))
		}
		return engine.CleanToken(string(text))
	case source.tokenEnv != "":
		return engine.CleanToken(c.getenv(source.tokenEnv))
	case contract.Protocol != nil:
		return engine.CleanToken(c.getenv(contract.TokenEnv))
	}
	return "", nil
}
