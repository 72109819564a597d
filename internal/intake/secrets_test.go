package intake_test

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/internal/intake"
)

func TestTokensAreFoundAndRedactedAtEqualLength(t *testing.T) {
	for _, line := range []string{
		`curl -H "Authorization: Bearer @" h`, `curl -H 'authorization: bearer @'`, `curl --oauth2-bearer @ h`, `curl -u ana:@ h`,
		"> Authorization: Bearer @\r\n", "Authorization: @", "Proxy-Authorization: Basic @", "X-Api-Key: @", "X-Auth-Token: @",
		"\x1b[36mAuthorization\x1b[39m: Bearer \x1b[33m@\x1b[0m", `http -A bearer -a @ :1/healthz`, `http --auth=@ h`, `http h Authorization:"Bearer @"`,
		`wget --header="Authorization: Bearer @"`, `export SIMFORGE_MODEL_HOST_TOKEN=@`, `RSI_SIM_SERVER_TOKEN='@' run`, `$env:SIMFORGE_MODEL_HOST_TOKEN = "@"`,
		`set -x SIMFORGE_MODEL_HOST_TOKEN @`, `serve --token @`, `token = "@"`, `headers={'Authorization': 'Bearer @'}`, `headers["Authorization"] = "Bearer @"`,
		`[("authorization", "Bearer @")]`, `-Headers @{Authorization = "Bearer @"}`, "{\"name\": \"Authorization\",\n \"value\": \"Bearer @\"}",
		`{"body": "{\"Authorization\": \"Bearer @\"}"}`, `http://h/healthz?token=@&a=1`, `https://ana:@@h/`,
	} {
		for _, secret := range []string{"s3cr.et_Tok+en==", "abc"} {
			at := strings.LastIndex(strings.Replace(line, "@@", "@.", 1), "@")
			text, want := line[:at]+secret+line[at+1:], line[:at]+strings.Repeat("*", len(secret))+line[at+1:]
			if got := intake.Bearers([]byte(text)); !slices.Equal(got, []string{secret}) {
				t.Errorf("%q holds %q", text, got)
			}
			if got := string(intake.Redact([]byte(text))); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestRedactAlsoStarsCookiesEchoesAndGivenTokens(t *testing.T) {
	for text, want := range map[string]string{
		"Cookie: a=1; sid=xyz\n{}":                      "Cookie: ************\n{}",
		`TOKEN=long-secret {"family": "long-secret"}`:   `TOKEN=*********** {"family": "***********"}`,
		`{"family": "given-secret"}`:                    `{"family": "************"}`,
		`TOKEN=ok {"ok": true}`:                         `TOKEN=** {"ok": true}`,
		`{"detail": "bad Bearer sk-12345 was refused"}`: `{"detail": "bad Bearer ******** was refused"}`,
	} {
		if got := string(intake.Redact([]byte(text), "given-secret")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatIsNoSecretIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		sound, `{"tokens": 12, "eos_token": "end"}`, `-H "Authorization: Bearer $TOKEN"`, `{"Authorization": f"Bearer {token}"}`, `Authorization: Bearer <token>`,
		`{"detail": "Bearer token required"}`, `WWW-Authenticate: Bearer realm="x"`, `Access-Control-Allow-Headers: authorization, content-type`,
		`token = os.environ["A"]`, `ls -a models`, `export SIMFORGE_MODEL_HOST_TOKEN=...`, `{"message": "invalid token: expired"}`,
	} {
		if got := intake.Bearers([]byte(text)); len(got) > 0 || string(intake.Redact([]byte(text))) != text {
			t.Errorf("%q holds %q", text, got)
		}
	}
}

func TestASyntaxErrorDoesNotQuoteAToken(t *testing.T) {
	if text := asJSON(t, paste(t, "$ TOKEN="+token+" ./ask\n{\"family\": "+token+"}")); strings.Contains(text, token) || !strings.Contains(text, "expected a value") {
		t.Error(text)
	}
}

func TestAnEchoOfAPastedTokenIsMasked(t *testing.T) {
	report := paste(t, "$ export SIMFORGE_MODEL_HOST_TOKEN="+token+"\n$ ./ask\n"+strings.Replace(sound, "alpamayo-4cam", token, 1))
	if text := asJSON(t, report); strings.Contains(text, token) || !strings.Contains(text, strings.Repeat("*", len(token))) {
		t.Error(text)
	}
}
