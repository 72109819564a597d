package benchkit

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// SafePath reports whether a path may stand in an inventory.
func SafePath(path string) bool {
	if strings.ContainsAny(path, "\\\x00") || utf8.RuneCountInString(path) > 4096 {
		return false
	}
	for part := range strings.SplitSeq(path, "/") {
		if part == "" || part == "." || part == ".." {
			return false
		}
	}
	return true
}

var fileFields = []field{
	{"path", want{`a relative path of up to 4096 characters, with "/" between its parts and no "." or ".." among them`,
		func(v wire.Value) bool { return SafePath(v.Text()) }}, required},
	{"size_bytes", aCount, required},
	{"sha256", want{"64 lowercase hex digits", func(v wire.Value) bool { return IsHex(v.Text(), 64) }}, required},
}

// ReviewFinish judges the result of finish. sessionID is the one that was sent, if that is known.
func ReviewFinish(fs *contract.Findings, result, sessionID wire.Value) {
	Schema.Check(fs, "FinishResult", result)
	if echo := result.Get("session_id"); echo.Exists() && sessionID.Exists() && wire.Diff(echo, sessionID) != nil {
		fs.Fail(echo, "must be %s, the session that was finished, not %s", sessionID, echo).WithFix("Echo the request's session_id.")
	}
	files, artifacts := result.Get("files"), result.Get("artifacts")
	var listed map[string]wire.Value
	if files.Exists() && anArray.check(fs, files) {
		listed = checkFiles(fs, files)
	}
	if !artifacts.Exists() || !anObject.check(fs, artifacts) {
		return
	}
	for name, path := range artifacts.Entries() {
		switch {
		case name.Text() == "" || name.Text() == "sim_server_receipt":
			fs.Fail(name, "is not allowed: an artifact has a name, and the client keeps sim_server_receipt for itself").WithFix("Choose another name.")
		case listed != nil && (path.Kind() != wire.String || !listed[path.Text()].Exists()):
			fs.Fail(path, "must be a path that files lists, not %s", path).WithFix("Give the path as files has it, relative to the episode's folder.")
		}
	}
}

// checkFiles returns the paths, or nil if there are too many to judge.
func checkFiles(fs *contract.Findings, files wire.Value) map[string]wire.Value {
	if n := files.Len(); n > maxFiles {
		fs.Fail(files, "has %d entries, and the client takes at most %d", n, maxFiles).WithFix("Keep frames in a video, not one to a file.")
		return nil
	}
	listed, total := map[string]wire.Value{}, 0.0
	var sorted []string
	for _, file := range files.Items() {
		exactFields(fs, file, fileFields)
		size, _ := file.Get("size_bytes").Float()
		total += max(size, 0)
		path := file.Get("path")
		if text := path.Text(); SafePath(text) && listed[text].Exists() {
			fs.Fail(path, "repeats %s: each file is listed once", path).WithFix("Remove one of the entries.")
		} else {
			listed[text] = path
			if SafePath(text) {
				sorted = append(sorted, text)
			}
		}
	}
	if total > maxFileBytes {
		fs.Fail(files, "adds up to %.0f bytes, and the client takes at most 16 GiB", total).WithFix("Keep fewer or smaller files for each episode.")
	}
	slices.Sort(sorted)
	for _, path := range sorted {
		if i, _ := slices.BinarySearch(sorted, path+"/"); i < len(sorted) && strings.HasPrefix(sorted[i], path+"/") {
			fs.Fail(listed[path], "is both a file and the folder of %s", wire.Quote(sorted[i])).WithFix("List files only.")
		}
	}
	return listed
}

// File is a sound entry of an inventory.
type File struct {
	Path   string
	Size   int64
	SHA256 wire.Value
}

// ReadFiles lists the sound entries of the result of finish.
func ReadFiles(result wire.Value) []File {
	var files []File
	for i, entry := range result.Get("files").Items() {
		if i == maxFiles {
			break
		}
		size, fits := entry.Get("size_bytes").Int()
		f := File{entry.Get("path").Text(), size, entry.Get("sha256")}
		if SafePath(f.Path) && fits && size >= 0 && IsHex(f.SHA256.Text(), 64) {
			files = append(files, f)
		}
	}
	return files
}

// ReviewChunk judges the result of a read, and returns its bytes if it
// is sound. left is how much of the file follows the offset, or -1 if that is not known.
func ReviewChunk(fs *contract.Findings, result wire.Value, left int64) (chunk []byte, ok bool) {
	Schema.Check(fs, "ReadArtifactResult", result)
	data := result.Get("data")
	if !data.Exists() {
		return nil, false
	}
	const fix = "Send the next bytes of the file from the offset, at most 1 MiB, in standard base64."
	chunk, err := base64.StdEncoding.AppendDecode(nil, data.Bytes())
	switch size := int64(len(chunk)); {
	case data.Kind() != wire.String || err != nil || bytes.ContainsAny(data.Bytes(), "\r\n"):
		fs.Fail(data, "must be standard base64, padded and with no line break, not %s", data).WithFix(fix).WithCode("base64.b64encode(chunk).decode()")
	case size > MaxChunk:
		fs.Fail(data, "holds %d bytes, and a chunk has at most %d", size, MaxChunk).WithFix(fix)
	case left >= 0 && size > left:
		fs.Fail(data, "holds more bytes than the inventory leaves of the file: %d, not %d", size, left).WithFix(fix)
	case left > 0 && size == 0:
		fs.Fail(data, "is empty, and the inventory leaves %d of the file's bytes to read", left).WithFix(fix)
	default:
		return chunk, true
	}
	return nil, false
}
