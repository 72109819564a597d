package robot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/robot"
)

func TestSearch(t *testing.T) {
	keys := func(s *robot.Search) (all []string) {
		for _, key := range s.Observation.Keys() {
			all = append(all, key.String())
		}
		return all
	}
	s := robot.NewSearch(nil, decision.Observation{})
	for _, raised := range []string{
		"KeyError: 'state'", "ValueError: operands could not be broadcast together with shapes (14,) (8,)",
		"KeyError: 'images'", "KeyError: 'cam_low'", "KeyError: 'cam_low'",
	} {
		if !s.Learn(raised) {
			t.Fatalf("nothing is learnt from %s", raised)
		}
	}
	if want := []string{"images.cam_high", "images.cam_low", "state"}; !slices.Equal(keys(s), want) || s.Observation.Vectors[0].Width() != 14 {
		t.Errorf("got %v", keys(s))
	}
	for _, raised := range []string{"KeyError: 'cam_low'", "KeyError: 'actions'", "RuntimeError: no"} {
		if s.Learn(raised) {
			t.Errorf("%s is tried again", raised)
		}
	}
	endless, tries := robot.NewSearch(nil, decision.Observation{}), 0
	for endless.Learn(fmt.Sprintf("KeyError: 'input_%d'", tries)) {
		tries++
	}
	if tries != robot.MaxTries {
		t.Errorf("it tried %d times", tries)
	}
}

// lacking is the first part of a path that an observation does not have, or "".
func lacking(o decision.Observation, path []string) string {
	for depth := range path {
		has := func(key decision.Key) bool { return len(key) > depth && slices.Equal(key[:depth+1], path[:depth+1]) }
		if !slices.ContainsFunc(o.Keys(), has) {
			return path[depth]
		}
	}
	return ""
}

// searched plays a policy that reads paths such as "images>top", and gives the shapes that it got.
// Its traceback shows the whole path only if showsSource.
func searched(t *testing.T, r *spec.Robot, paths string, showsSource bool) string {
	t.Helper()
	s := robot.NewSearch(r, decision.Observation{})
	raised := func() string {
		for _, text := range strings.Fields(paths) {
			path, source := strings.Split(text, ">"), "x"
			if showsSource {
				source = `obs["` + strings.Join(path, `"]["`) + `"]`
			}
			if key := lacking(s.Observation, path); key != "" {
				return strings.Replace(traceback, "    x", "    "+source, 1) + "KeyError: '" + key + "'"
			}
		}
		return ""
	}
	for raised() != "" {
		if !s.Learn(raised()) {
			t.Fatalf("%s: it gave up at %s, with %v", paths, raised(), s.Observation.Keys())
		}
	}
	shapes := map[string]string{}
	for _, image := range s.Observation.Images {
		shapes[strings.Join(image.Key, ">")] = "picture"
	}
	for _, v := range s.Observation.Vectors {
		shapes[strings.Join(v.Key, ">")] = v.String()
	}
	var got []string
	for _, path := range strings.Fields(paths) {
		got = append(got, shapes[path])
	}
	return strings.Join(got, " ")
}

func TestASearchGivesEachKeyItsShape(t *testing.T) {
	twoArms := &spec.Robot{
		Cameras: []spec.Camera{{Key: "observation.images.wrist"}},
		State:   []spec.Vector{{Key: "observation.state", Joints: make([]spec.Joint, 14)}},
	}
	twoArms.State[0].Joints[2].Name = "elbow.pos"
	for _, c := range []struct {
		paths, want string
		showsSource bool
	}{
		{"joints gripper", "[13] [1]", false},
		{"gripper joints", "[1] [13]", false},
		{"left_arm right_arm", "[7] [7]", false},
		{"left_arm left_gripper right_arm", "[6] [1] [6]", false},
		{"elbow.pos overhead front_depth", "[] picture [224,224]", false},
		{"observation>images>wrist observation>state", "picture [14]", false},
		{"image>base_0_rgb state>arm state>gripper", "picture [13] [1]", true},
	} {
		if got := searched(t, twoArms, c.paths, c.showsSource); got != c.want {
			t.Errorf("%s: got %s", c.paths, got)
		}
	}
}
