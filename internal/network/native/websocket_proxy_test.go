package native_test

import (
	"os"
	"strings"
	"testing"

	"hostcheck/internal/network/native"
)

func TestWhichProxyPythonWouldUse(t *testing.T) {
	for _, test := range []struct{ environment, url, want string }{
		{"", "ws://gpu:8000", ""},
		{"http_proxy=p", "ws://127.0.0.1:8000", "http_proxy"},
		{"http_proxy=p", "wss://gpu", ""},
		{"http_proxy=p HTTPS_PROXY=p", "ws://gpu", "HTTPS_PROXY"},
		{"https_proxy=p wss_proxy=p", "wss://gpu", "wss_proxy"},
		{"HTTP_PROXY=p http_proxy=", "ws://gpu", ""},
		{"all_proxy=p", "ws://gpu", ""},
		{"http_proxy=p no_proxy=*", "ws://gpu", ""},
		{"http_proxy=p NO_PROXY=a,.Lab.example", "ws://GPU.lab.example:8000", ""},
		{"http_proxy=p no_proxy=gpu:8000", "ws://gpu:8000", ""},
		{"http_proxy=p no_proxy=gpu:8001,pu,", "ws://gpu:8000", "http_proxy"},
		{"http_proxy=p no_proxy=localhost,127.0.0.0/8", "ws://127.0.0.1:8000", "http_proxy"},
	} {
		t.Run(test.environment, func(t *testing.T) {
			for _, setting := range os.Environ() {
				if name, _, _ := strings.Cut(setting, "="); strings.HasSuffix(strings.ToLower(name), "_proxy") {
					t.Setenv(name, "") // restores it afterwards
					_ = os.Unsetenv(name)
				}
			}
			for setting := range strings.FieldsSeq(test.environment) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			if got := (native.Dialer{}).ProxyVariable(test.url); got != test.want {
				t.Errorf("%s: got %q, want %q", test.url, got, test.want)
			}
		})
	}
}
