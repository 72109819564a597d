package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// destination is where an output's path leads.
type destination struct {
	// path has no symbolic link in it, so that a rename replaces the file and not a link to it.
	path string
	// info is nil if nothing is there yet.
	info fs.FileInfo
	// isStream is true for a device, a pipe or an open descriptor such as /dev/stdout. It is appended to.
	isStream bool
}

// unfinished names the draft that is being written, if there is one.
var unfinished atomic.Pointer[string]

// locate follows links, also those whose file does not exist yet.
func locate(path string) (destination, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return destination{}, err
	case err == nil && !info.Mode().IsRegular():
		return destination{path, info, true}, nil
	}
	for { // Stat has ruled out a loop
		folder, name := filepath.Split(path)
		resolved, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return destination{}, errors.New("there is no folder " + filepath.Clean(folder))
		}
		path = filepath.Join(resolved, name)
		if resolved == "/dev/fd" || strings.HasPrefix(resolved, "/proc/") {
			return destination{path, info, info != nil}, nil
		}
		link, err := os.Readlink(path)
		if err != nil {
			return destination{path, info, false}, nil //nolint:nilerr // it is no link
		}
		path = link
		if !filepath.IsAbs(link) {
			path = resolved + string(filepath.Separator) + link // Join would drop a link before ".."
		}
	}
}

// is reports whether the destination is that stored file.
func (d destination) is(file fs.FileInfo) bool {
	return d.info != nil && file != nil && d.info.Mode().IsRegular() && os.SameFile(d.info, file)
}

// collides reports whether writing both would lose one.
func (d destination) collides(other destination) bool {
	if d.info != nil || other.info != nil {
		return d.is(other.info) && (!d.isStream || !other.isStream)
	}
	folder, _ := os.Stat(filepath.Dir(d.path))
	otherFolder, _ := os.Stat(filepath.Dir(other.path))
	return filepath.Base(d.path) == filepath.Base(other.path) && os.SameFile(folder, otherFolder)
}

// try finds out whether a file can be written, and changes nothing.
func (d destination) try() error {
	switch {
	case d.isStream: // opening a named pipe would wait for its reader, and closing it would end that reader
		return nil
	case d.info != nil:
		file, err := os.OpenFile(d.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return file.Close()
	}
	draft, err := d.draft()
	if err != nil {
		return err
	}
	return errors.Join(draft.Close(), os.Remove(draft.Name()))
}

// draft creates an empty file beside the destination, with the permissions of the file that it will replace.
func (d destination) draft() (*os.File, error) {
	name := filepath.Join(filepath.Dir(d.path), ".hostcheck-"+rand.Text()+".tmp")
	unfinished.Store(&name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && d.info != nil {
		_ = file.Chmod(d.info.Mode().Perm()) // some file systems have no permissions
	}
	return file, err
}

// write replaces a file only once the new one is whole.
func (d destination) write(content func(io.Writer) error) error {
	if d.isStream {
		stream, err := os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffered(stream, content), stream.Close())
	}
	draft, err := d.draft()
	if errors.Is(err, fs.ErrPermission) {
		return d.overwrite(content)
	} else if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(buffered(draft, content), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if os.Rename(draft.Name(), d.path) != nil {
		return d.overwrite(content)
	}
	return nil
}

// overwrite is for a file that may be written but not replaced: one in a
// read-only folder, or mounted by itself in a container.
func (d destination) overwrite(content func(io.Writer) error) error {
	var whole bytes.Buffer
	if err := content(&whole); err != nil {
		return err
	}
	return os.WriteFile(d.path, whole.Bytes(), 0o666)
}

func buffered(w io.Writer, content func(io.Writer) error) error {
	buffer := bufio.NewWriter(w)
	if err := content(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
