package robot

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"hostcheck/contract/wire"
)

// Limits on a description. A file may be as large as any message.
const (
	MaxFiles   = 32
	MaxBytes   = wire.MaxMessage
	MaxJoints  = 1024 // of one vector
	MaxVectors = 128
	MaxCameras = 32
	MaxSide    = 8192    // pixels
	maxProfile = 1 << 20 // bytes
	maxLines   = 100_000 // of episodes' statistics
	maxText    = 4096    // bytes of a name or a prompt
	maxNumber  = 1e30    // sums of squares stay finite
)

// File is a description, under the name that messages call it by.
type File struct {
	Name string
	Data []byte
}

// Error is a fault in a description. Field is empty if it concerns the whole file.
type Error struct{ File, Field, Message string }

func (e *Error) Error() string { return e.File + ": " + strings.TrimSpace(e.Field+" "+e.Message) }

// reader gathers one robot. It keeps the first fault, so that readers of fields need not return one.
type reader struct {
	Robot
	file   string // being read, with the line if it has lines
	err    *Error
	info   string            // the name of info.json, which lists every feature
	listed wire.Value        // its features
	origin map[string]string // by a vector's key, the file that gave its width
}

// Read makes one robot of the files, in whatever order they come. A profile
// adds to the others and overrides them, but for widths. The error is an [*Error].
func Read(files ...File) (*Robot, error) {
	byFormat, err := sortFiles(files)
	if err != nil {
		return nil, err
	}
	r := &reader{origin: map[string]string{}}
	var profile wire.Value
	if file, given := byFormat[ProfileFormat]; given {
		profile = r.parse(file.Name, file.Data)
		r.Dataset = profile.Get("dataset").Text()
	}
	whole := func(read func(wire.Value)) func(File) {
		return func(file File) { read(r.parse(file.Name, file.Data)) }
	}
	for _, step := range []struct {
		format Format
		read   func(File)
	}{
		{Info, whole(r.readInfo)}, {EpisodeStats, r.readEpisodeStats}, {Stats, whole(r.readStats)}, {Tasks, r.readTasks},
		{Modality, whole(r.readModality)}, {OpenVLAStats, whole(r.readOpenVLA)}, {NormStats, whole(r.readNormStats)},
		{ProfileFormat, func(File) { r.readProfile(profile) }},
	} {
		if file, given := byFormat[step.format]; given && r.err == nil {
			r.file = file.Name
			step.read(file)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.Robot, nil
}

func sortFiles(files []File) (map[Format]File, error) {
	if len(files) == 0 {
		return nil, &Error{File: "the robot", Message: "no description was found, such as meta/info.json or norm_stats.json"}
	}
	if len(files) > MaxFiles {
		return nil, &Error{File: files[MaxFiles].Name, Message: fmt.Sprintf("past hostcheck's limit of %d files for a robot", MaxFiles)}
	}
	byFormat := map[Format]File{}
	for _, file := range files {
		if len(file.Data) > MaxBytes {
			return nil, &Error{File: file.Name, Message: wire.TooLarge("a description", len(file.Data), MaxBytes).Message}
		}
		file.Data = withoutBOM(file.Data)
		format, known := Recognise(file.Name, file.Data)
		if !known {
			return nil, &Error{File: file.Name, Message: whyUnknown(file.Data)}
		}
		if earlier, twice := byFormat[format]; twice && format != Tasks && !bytes.Equal(earlier.Data, file.Data) {
			return nil, &Error{File: file.Name, Message: fmt.Sprintf("it is %s, as %s is, and they differ: give one", format, earlier.Name)}
		}
		byFormat[format] = file
	}
	return byFormat, nil
}

func whyUnknown(data []byte) string {
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return "the file is empty"
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return "this is a Git LFS pointer, not the file: run git lfs pull"
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "the file is in UTF-16: save it as UTF-8"
	}
	firstLine, _, _ := bytes.Cut(data, []byte("\n"))
	_, errLine := wire.Parse(wire.JSON, firstLine)
	isJSONLines, startsAsObject := errLine == nil, bytes.HasPrefix(bytes.TrimSpace(data), []byte("{"))
	if _, err := wire.Parse(wire.JSON, data); err != nil && startsAsObject && !isJSONLines {
		return err.Error()
	}
	return "this describes no robot: give a LeRobot dataset's meta/ files, norm_stats.json, modality.json, " +
		`dataset_statistics.json, or a profile, which has "` + versionKey + `": 1`
}

func (r *reader) parse(name string, data []byte) wire.Value {
	r.file = name
	v, err := wire.Parse(wire.JSON, data)
	var syntax *wire.SyntaxError
	switch {
	case errors.As(err, &syntax) && syntax.Problem == wire.Truncated:
		r.failAt("", "cut short%s, so copy it again: %s", lastKey(data), err)
	case err != nil:
		r.failAt("", "%s", err)
	}
	return v
}

// lastKey names the field in which JSON text ends.
func lastKey(data []byte) string {
	end := bytes.LastIndex(data, []byte(`":`))
	if end < 0 {
		return ""
	}
	return " after the key " + wire.Quote(string(data[bytes.LastIndexByte(data[:end], '"')+1:end]))
}

// lines reads JSON Lines, up to the first fault.
func (r *reader) lines(file File) iter.Seq[wire.Value] {
	return func(yield func(wire.Value) bool) {
		defer func() { r.file = file.Name }()
		number := 0
		for line := range bytes.Lines(file.Data) {
			number++
			line = bytes.TrimSpace(line)
			if number > maxLines {
				r.failAt("", "the rest is past hostcheck's limit of %d lines: give the file's first lines, or stats.json", maxLines)
			}
			if r.err != nil {
				return
			}
			if len(line) == 0 {
				continue
			}
			value := r.parse(fmt.Sprintf("%s, line %d", file.Name, number), line)
			if !yield(value) {
				return
			}
		}
	}
}

func (r *reader) failAt(field, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{r.file, field, fmt.Sprintf(format, args...)}
	}
}

func (r *reader) fail(v wire.Value, format string, args ...any) {
	if r.err == nil {
		r.failAt(v.Path(), format, args...)
	}
}

// need gives a field that must be there.
func (r *reader) need(parent wire.Value, name string) wire.Value {
	v := parent.Get(name)
	if !v.Exists() && r.err == nil {
		r.failAt(wire.Join(parent.Path(), name), "is missing")
	}
	return v
}

func (r *reader) whole(v wire.Value, least, most int) int {
	n, isNumber := v.Finite()
	if !isNumber || n < float64(least) || n > float64(most) || n != float64(int(n)) {
		r.fail(v, "must be a whole number from %d to hostcheck's limit of %d, not %s", least, most, v)
		return least
	}
	return int(n)
}

func (r *reader) text(v wire.Value) string {
	text := strings.ToValidUTF8(v.Text(), "?")
	if len(text) > maxText {
		r.fail(v, "is past hostcheck's limit of %d bytes for a name or a prompt", maxText)
	}
	return text
}

func (r *reader) note(format string, args ...any) {
	note := baseName(r.file) + ": " + fmt.Sprintf(format, args...)
	r.keepNote(strings.ToValidUTF8(note[:min(len(note), maxText)], ""))
}

func (r *reader) keepNote(note string) {
	const maxNotes = 20
	if len(r.Notes) < maxNotes && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// The add methods take the place in the file, for a fault. Their result is valid until the next call.

func (r *reader) addCamera(at wire.Value, key string) *Camera {
	if known := r.camera(key); known != nil {
		return known
	}
	if len(r.Cameras) == MaxCameras {
		r.fail(at, "is past hostcheck's limit of %d cameras", MaxCameras)
		return &Camera{}
	}
	r.Cameras = append(r.Cameras, Camera{Key: key})
	return &r.Cameras[len(r.Cameras)-1]
}

func (r *reader) addVector(at wire.Value, key string, width int, isAction bool) *Vector {
	v := Vector{Key: key, Joints: make([]Joint, width)}
	r.origin[key] = cmp.Or(r.origin[key], r.file)
	switch {
	case width == 0:
		r.fail(at, "has no joints")
	case r.vector(key) != nil:
		r.fail(at, "repeats the key %s", wire.Quote(key))
	case isAction:
		r.Action = &v
	case len(r.State) == MaxVectors:
		r.fail(at, "is past hostcheck's limit of %d vectors of state", MaxVectors)
	case isMainState(key) && (len(r.State) == 0 || !isMainState(r.State[0].Key)):
		r.State = append([]Vector{v}, r.State...)
		return &r.State[0]
	default:
		r.State = append(r.State, v)
		return &r.State[len(r.State)-1]
	}
	return &v
}

func (r *reader) atOdds(at wire.Value, width int, known *Vector) {
	r.fail(at, "has a width of %d, but %s is %d wide in %s: the two are not of one robot",
		width, wire.Quote(known.Key), known.Width(), r.origin[known.Key])
}
