package robot

import (
	"bytes"
	"path"
	"strings"

	"hostcheck/contract/wire"
)

// Format is a kind of description, named for a reader.
type Format string

// The formats that [Read] takes.
const (
	Info          Format = "a LeRobot dataset's info.json"
	Stats         Format = "a LeRobot dataset's stats.json"
	EpisodeStats  Format = "a LeRobot dataset's episodes_stats.jsonl"
	Tasks         Format = "a LeRobot dataset's list of tasks"
	Modality      Format = "GR00T's modality.json"
	NormStats     Format = "openpi's norm_stats.json"
	OpenVLAStats  Format = "OpenVLA's dataset_statistics.json"
	ProfileFormat Format = "a hostcheck robot profile"
)

var formatOfName = map[string]Format{
	"info.json": Info, "stats.json": Stats, "episodes_stats.jsonl": EpisodeStats, "tasks.jsonl": Tasks,
	"modality.json": Modality, "norm_stats.json": NormStats, "dataset_statistics.json": OpenVLAStats,
}

func baseName(name string) string { return path.Base(strings.ReplaceAll(name, `\`, "/")) }

// WorthReading reports whether a file in a dataset's or checkpoint's folder is part of the description.
func WorthReading(name string) bool { return formatOfName[baseName(name)] != "" }

// FolderPatterns are where those files lie, as globs below the folder that a user names. They save a walk of its videos.
func FolderPatterns() []string {
	return []string{"*.json", "*.jsonl", "meta/*", "assets/*/norm_stats.json", "assets/*/*/norm_stats.json"}
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")) }

// Recognise tells a description by its content. For one that is cut short or
// broken, it goes by the first keys and the name, so that [Read] can say what is wrong.
func Recognise(name string, data []byte) (Format, bool) {
	data = bytes.TrimSpace(withoutBOM(data))
	if !bytes.HasPrefix(data, []byte("{")) {
		return "", false
	}
	if bytes.HasPrefix(bytes.TrimSpace(data[1:]), []byte(`"log"`)) {
		return "", false // a HAR, which may be large and may hold a profile
	}
	v, err := wire.Parse(wire.JSON, data)
	if err == nil {
		format := formatOf(v)
		return format, format != ""
	}
	firstLine, _, _ := bytes.Cut(data, []byte("\n"))
	if v, err = wire.Parse(wire.JSON, firstLine); err == nil {
		format := formatOf(v)
		return format, format != ""
	}
	format := formatOfBroken(name, data[:min(len(data), 512)])
	return format, format != ""
}

func formatOf(v wire.Value) Format {
	switch {
	case v.Get(versionKey).Exists():
		return ProfileFormat
	case v.Get("ok").Exists():
		return "" // a server's reply
	case v.Get("codebase_version").Exists(), v.Get("features").Kind() == wire.Map && v.Get("fps").Exists():
		return Info
	case v.Get("episode_index").Exists() && v.Get("stats").Exists():
		return EpisodeStats
	case v.Get("task_index").Exists() && v.Get("task").Exists(), v.Get("episode_index").Exists() && v.Get("tasks").Exists():
		return Tasks
	case v.Get("num_transitions").Exists() && isOpenVLADataset(v):
		return OpenVLAStats
	case anyValue(v, func(value wire.Value) bool { return value.Kind() != wire.Map }):
		return "" // a message may carry statistics beside its own fields
	case anyValue(v.Get("norm_stats"), isStatistics):
		return NormStats
	case anyValue(v.Get("state"), isPart), anyValue(v.Get("action"), isPart):
		return Modality
	case anyValue(v, isOpenVLADataset):
		return OpenVLAStats
	case anyValue(v, isStatistics):
		return Stats
	}
	return ""
}

func formatOfBroken(name string, head []byte) Format {
	has := func(key string) bool { return bytes.Contains(head, []byte(`"`+key+`"`)) }
	switch {
	case has(versionKey):
		return ProfileFormat
	case has("codebase_version"):
		return Info
	case has("norm_stats"):
		return NormStats
	case has("episode_index") && has("stats"):
		return EpisodeStats
	case WorthReading(name):
		return formatOfName[baseName(name)]
	case has("state") && has("start") && has("end"):
		return Modality
	case (has("action") || has("observation.state")) && (has("mean") || has("min")):
		return Stats
	}
	return ""
}

func anyValue(v wire.Value, is func(wire.Value) bool) bool {
	for _, value := range v.Entries() {
		if is(value) {
			return true
		}
	}
	return false
}

func isStatistics(v wire.Value) bool {
	has := func(a, b string) bool { return v.Get(a).Kind() == wire.Array && v.Get(b).Exists() }
	return has("mean", "std") || has("min", "max") || has("q01", "q99")
}

func isPart(v wire.Value) bool { return v.Get("start").Exists() && v.Get("end").Exists() }

func isOpenVLADataset(v wire.Value) bool { return isStatistics(v.Get("action")) }
