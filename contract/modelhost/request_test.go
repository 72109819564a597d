package modelhost

import (
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

func TestAClientsRequest(t *testing.T) {
	declared := Declaration{Cameras: []int{0, 1}, Offsets: []int{-3, -2, -1, 0}, EgoHistory: 15}
	episode, err := NewEpisode(declared, 2, 16, 16)
	if err != nil {
		t.Fatal(err)
	}
	first := Session{Declared: &declared, Cameras: declared.Cameras, IsFirst: true}
	after := func(seconds float64) Session {
		return Session{Declared: &declared, Cameras: declared.Cameras, LastS: &seconds}
	}
	needsRoute := Session{Declared: &Declaration{RequiresRoute: true}}
	for _, c := range []struct {
		session Session
		request wire.Object
		want    string
	}{
		{first, episode.Decision(0), ""},
		{after(1.5), episode.Decision(1), ""},
		{Session{Declared: &declared, Cameras: declared.Cameras}, episode.Decision(5), ""},
		{first, episode.Decision(1), "cameras has no frame of camera 0 at 1.4 s"},
		{after(1.5), episode.Decision(2), "cameras has no frame of camera 0 at 1.6 s"},
		{after(1.5), episode.Decision(0), "t_s is 1.5, after a decision at 1.5"},
		{first, episode.Decision(0).With("t_s", 2.0), "t_s is 2, and the newest frame is at 1.5"},
		{first, episode.Decision(0).Without("seed"), "seed is missing"},
		{first, episode.Decision(0).With("ego_history_xyz", []any{}), "ego_history_xyz must be 16 finite"},
		{Session{Cameras: []int{0}}, episode.Decision(0), "cameras[1].camera_id is 1"},
		{needsRoute, episode.Decision(0), "route_xyz is missing"},
	} {
		request, _ := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, c.request))
		var fs contract.Findings
		c.session.CheckRequest(&fs, request)
		got := ""
		if len(fs.List) > 0 {
			got = fs.List[0].Message
		}
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
