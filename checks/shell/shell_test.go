package shell

import (
	"os/exec"
	"testing"
)

func TestAShellReadsBackTheText(t *testing.T) {
	for _, text := range []string{"", "plain", "a b", "it's", `$HOME "x" \`, "a;b|c&d", "a`id`b", "a*b", "~", "a\nb", "http://[::1]:80/é", "a$(id)b"} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '<%s>' "+Quote(text)).Output()
		if err != nil || string(out) != "<"+text+">" {
			t.Errorf("%q came back as %q, %v", text, out, err)
		}
	}
}
