package relay

import "testing"

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		target, url string
		want        bool
	}{
		{"http://gpu.test:8765", "http://gpu.test:8765", true},
		{"http://gpu.test:8765", "http://GPU.test:8765/v1/sessions/../invoke", true},
		{"http://gpu.test", "http://gpu.test:80/rpc", true},
		{"https://gpu.test:443/a b", "https://gpu.test/a%20b/healthz", true},
		{"http://gpu.test:8765", "http://gpu.test:87650", false},
		{"http://gpu.test", "http://gpu.test.example", false},
		{"http://gpu.test", "https://gpu.test:80", false},
		{"http://gpu.test/a", "http://gpu.test", false},
		{"", "", false},
	} {
		if got := (Client{Target: c.target}).Covers(c.url); got != c.want {
			t.Errorf("%q covers %q: %v", c.target, c.url, got)
		}
	}
}
