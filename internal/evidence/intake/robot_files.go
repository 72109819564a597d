package intake

import (
	"hostcheck/contract/wire"
)

// robotFile is a kind of file that describes a robot or its dataset.
type robotFile int

const (
	noRobotFile    robotFile = iota
	datasetInfo              // LeRobot's meta/info.json
	datasetStats             // LeRobot's meta/stats.json, or a line of episodes_stats.jsonl
	datasetIndex             // a line of LeRobot's meta/episodes.jsonl or tasks.jsonl
	modalities               // GR00T's meta/modality.json
	normStats                // openpi's norm_stats.json
	statsByDataset           // OpenVLA's dataset_statistics.json
)

var robotFileNames = map[robotFile]string{
	datasetInfo:    "a LeRobot dataset's description (info.json)",
	datasetStats:   "a dataset's description: the statistics of its features (stats.json)",
	datasetIndex:   "a dataset's description: the list of its episodes or tasks",
	modalities:     "a dataset's description: GR00T's map of its columns and cameras (modality.json)",
	normStats:      "a dataset's description: a checkpoint's normalisation statistics (norm_stats.json)",
	statsByDataset: "a dataset's description: the statistics that a checkpoint keeps of it (dataset_statistics.json)",
}

// recogniseRobotFile goes by the shape of a JSON object, never by the file's name.
func recogniseRobotFile(v wire.Value) robotFile {
	switch {
	case hasAll(v, "features") && hasAny(v, "codebase_version", "robot_type", "fps", "total_episodes"):
		return datasetInfo
	case hasAll(v, "episode_index") && holdsStats(v.Get("stats")):
		return datasetStats
	case hasAll(v, "episode_index", "tasks") || hasAll(v, "task_index", "task"):
		return datasetIndex
	case !holdsOnlyMaps(v): // a message may carry statistics beside its own fields
		return noRobotFile
	case holdsStats(v.Get("norm_stats")):
		return normStats
	case holdsStats(v):
		return datasetStats
	case anyValue(v.Get("state"), isColumnRange) || anyValue(v.Get("action"), isColumnRange):
		return modalities
	case anyValue(v, holdsStats):
		return statsByDataset
	}
	return noRobotFile
}

// holdsStats reports whether v maps the names of features to their statistics.
func holdsStats(v wire.Value) bool {
	return anyValue(v, func(feature wire.Value) bool {
		isList := func(name string) bool { return feature.Get(name).Kind() == wire.Array }
		return isList("mean") && isList("std") || isList("min") && isList("max") || isList("q01") && isList("q99")
	})
}

func isColumnRange(v wire.Value) bool { return hasAll(v, "start", "end") }

func holdsOnlyMaps(v wire.Value) bool {
	for _, value := range v.Entries() {
		if value.Kind() != wire.Map {
			return false
		}
	}
	return true
}
