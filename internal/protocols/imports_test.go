package protocols_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers are the folders whose packages import only those of their own and earlier ones. The programs come after all.
var layers = []string{"hostcheck/contract", "hostcheck/checks", "hostcheck/internal", "hostcheck/web"}

func layerOf(path string) int {
	layer := slices.IndexFunc(layers, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	if layer < 0 || strings.HasPrefix(path, "hostcheck/internal/build/") {
		return len(layers)
	}
	return layer
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "hostcheck/...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list gave no package: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "hostcheck") && layerOf(imported) > layerOf(paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
