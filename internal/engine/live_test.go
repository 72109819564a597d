package engine_test

import (
	"strings"
	"testing"

	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
)

func TestURLsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"http://127.0.0.1:8765":           "http://127.0.0.1:8765",
		" localhost:8765/ \n":             "http://localhost:8765",
		"HTTP://localhost:8765/healthz":   "http://localhost:8765",
		"https://h.invalid/m/v1/sessions": "https://h.invalid/m",
		"http://[::1]:80/healthz/#top":    "http://[::1]:80",
		"http://healthz":                  "http://healthz",
		"":                                "not valid",
		"http://h:port":                   "not valid",
		"tcp://h:5555":                    "http://h:5555",
		"h:0":                             "the port 0",
		"h:99999":                         "the port 99999",
		"ftp://h":                         `not "ftp"`,
		"http://user:secret@h":            "user name or password",
		"http://h/?token=secret":          "has a query",
	} {
		_, got, err := protocols.All.Resolve(typed, "model-host")
		if err != nil && strings.Contains(err.Error(), want) && !strings.Contains(err.Error(), "secret") {
			continue
		}
		if got != want {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestTokensAsPeoplePasteThem(t *testing.T) {
	for _, pasted := range []string{"abc", " abc\r\n", "Bearer abc", "Api-Key abc"} {
		if got, err := engine.CleanToken(pasted); got != "abc" || err != nil {
			t.Errorf("%q: got %q, %v", pasted, got, err)
		}
	}
	if _, err := engine.CleanToken("abc\r\nX-Other: 1"); err == nil || strings.Contains(err.Error(), "abc") {
		t.Errorf("got %v", err)
	}
}
