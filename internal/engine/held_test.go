package engine_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// renaming is a host whose sessions' ids start with a text of the test's choice.
type renaming struct {
	checks.HTTP
	prefix string
}

func (r renaming) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	response, err := r.HTTP.RoundTrip(ctx, request)
	if err == nil {
		response.Body = checks.NewBody("", bytes.Replace(response.Body.Data, []byte(`"session-`), []byte(`"`+r.prefix), 1))
	}
	return response, err
}

func TestNoSpellingOfTheTokenReachesTheCommandThatFreesASession(t *testing.T) {
	const token = "s3cret/Token+9"
	contract, err := protocols.All.Find("model-host")
	if err != nil {
		t.Fatal(err)
	}
	for prefix, isShown := range map[string]bool{
		"harmless-":                       true,
		token:                             false,
		url.QueryEscape(token):            false,
		strings.ToUpper(token):            false,
		hex.EncodeToString([]byte(token)): false,
		base64.RawURLEncoding.EncodeToString([]byte(token)): false,
	} {
		var commands []string
		ctx := checks.WithCleanup(t.Context(), checks.Cleanup{OnHold: func(held *checks.Held) {
			if held != nil {
				commands = append(commands, held.Command)
			}
		}})
		target := engine.Target{URL: "http://host.invalid", Contract: contract.Name, Token: token, Options: checks.DefaultOptions()}
		target.Options.FrameSize = "16x16"
		target.HTTP = renaming{contract.Reference.New(refhost.Config{}).HTTP, prefix}
		if _, err := protocols.All.Live(ctx, target); err != nil || len(commands) == 0 {
			t.Fatalf("%s: no session was held: %v", prefix, err)
		}
		if (commands[0] != "") != isShown {
			t.Errorf("%s: the command is %q", prefix, commands[0])
		}
	}
}
