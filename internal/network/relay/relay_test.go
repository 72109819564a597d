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
		{"http://gpu.test/a", "ws://gpu.test:80/a?key=1", true},
		{"wss://gpu.test", "https://gpu.test/healthz", true},
		{"https://gpu.test", "ws://gpu.test:443", false},
		{"", "", false},
	} {
		if got := (Client{Target: c.target}).Covers(c.url); got != c.want {
			t.Errorf("%q covers %q: %v", c.target, c.url, got)
		}
	}
}

func TestNoPathClimbsOutOfTheTarget(t *testing.T) {
	client := Client{Target: "http://gpu.test/base"}
	for _, path := range []string{
		"/..", "/a%2fb/../../x", "/a%5cb/../../x", "/..;/x", "/..;a=b/x", "/..%3b/x", "/;/../x", "//../x", "/.%2e/x", "/%2E%2E%2Fx",
		"/%252e%252e/x", "/%25%32%65%25%32%65/x", "/%2525252525252e./x", "/..%00/x", "/..%20/x", "/.%09./x", "/..%c0%afx", "/..%3f", "/../base/x",
	} {
		if client.Covers(client.Target + path) {
			t.Errorf("%s is forwarded", path)
		}
	}
	for _, path := range []string{"", "/", "/healthz", "/v1/sessions/a%2Fb/invoke", "/v1/sessions/a..b", "/v1/sessions/..b", "/v1/sessions/100%25", "/a;b"} {
		if !client.Covers(client.Target + path) {
			t.Errorf("%s is refused", path)
		}
	}
}
