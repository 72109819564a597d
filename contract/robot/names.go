package robot

import (
	"slices"
	"strings"
	"unicode"
)

// words splits a key at punctuation, capitals and numbers, and leaves out the "observation" that many keys start with.
func words(key string) []string {
	key = key[:min(len(key), 256)]
	all := make([]string, 0, 4)
	start, last := -1, ' '
	for i, r := range key + " " {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		breaks := !inWord || unicode.IsDigit(r) != unicode.IsDigit(last) || unicode.IsUpper(r) && unicode.IsLower(last)
		if start >= 0 && breaks {
			all, start = append(all, strings.ToLower(key[start:i])), -1
		}
		last = r
		if start < 0 && inWord {
			start = i
		}
	}
	return without(all, "observation", "observations", "obs")
}

func hasWord(key string, wanted ...string) bool {
	return slices.ContainsFunc(words(key), func(word string) bool { return slices.Contains(wanted, word) })
}

func without(all []string, unwanted ...string) []string {
	return slices.DeleteFunc(all, func(word string) bool { return slices.Contains(unwanted, word) })
}

// viewWords are the words that tell one camera from another, sorted.
func viewWords(key string) []string {
	all := without(words(key), "image", "images", "img", "rgb", "video", "cam", "camera", "view", "pixels", "eye", "in")
	for i, word := range all {
		if word == "hand" || word == "gripper" || word == "handeye" {
			all[i] = "wrist"
		}
	}
	slices.Sort(all)
	return all
}

func isMainState(key string) bool {
	all := words(key)
	return len(all) == 1 && slices.Contains([]string{"state", "states", "proprio"}, all[0])
}

// NamesWrist reports whether a camera's key reads as that of one on the arm.
func NamesWrist(key string) bool { return slices.Contains(viewWords(key), "wrist") }

// NamesOtherGrid reports whether a key reads as that of an array which is shaped like a picture, and holds no colours.
func NamesOtherGrid(key string) bool {
	return hasWord(key, "depth", "seg", "segmentation", "mask", "masks", "points", "cloud", "pointcloud", "pointmap", "pcd", "xyz",
		"tactile", "normals", "flow", "heatmap", "disparity", "thermal", "lidar", "features", "embedding", "latent")
}

// NamesOtherTime reports whether a picture's key reads as that of the task's end or of an earlier frame, which no camera is showing.
func NamesOtherTime(key string) bool {
	return hasWord(key, "goal", "subgoal", "target", "reference", "initial", "prev", "previous", "past", "last", "history")
}

// NamesGripper reports whether a key or a joint's name reads as that of a gripper.
func NamesGripper(name string) bool { return hasWord(name, "gripper", "grip", "finger", "jaw") }

// NamesState reports whether a key reads as that of a robot's position, and not its speed or effort.
func NamesState(key string) bool {
	return !namesOtherQuantity(key) && hasWord(key, "state", "states", "proprio", "proprioception", "q", "qpos", "joint", "joints",
		"pos", "position", "positions", "pose", "gripper", "arm")
}

func namesOtherQuantity(key string) bool {
	return hasWord(key, "vel", "qvel", "velocity", "velocities", "effort", "torque", "torques", "force", "mask", "action", "target")
}

// namesPiece reports whether a key reads as that of a state, or of a part of one.
func namesPiece(key string) bool {
	return NamesState(key) || !namesOtherQuantity(key) &&
		hasWord(key, "hand", "width", "eef", "ee", "tcp", "rot", "rotation", "orientation", "quat", "euler", "rpy", "angles")
}

// namesView reports whether a key is no more than a camera's place, such as "top".
func namesView(key string) bool {
	places := []string{"top", "front", "side", "wrist", "overhead", "head", "agentview", "left", "right"}
	return len(without(words(key), places...)) == 0 && len(without(words(key), "left", "right")) > 0
}

// NamesPrompt reports whether a key reads as that of the task in words.
func NamesPrompt(key string) bool {
	return hasWord(key, "prompt", "instruction", "instructions", "task", "language", "lang", "text", "annotation") &&
		!hasWord(key, "id", "index", "mask", "tokenized", "tokens", "embedding")
}

func lastPart(key string) string { return key[strings.LastIndexAny(key, "./")+1:] }
