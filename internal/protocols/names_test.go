package protocols_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hostcheck/internal/protocols"
)

// mayNameProtocols are the only shared source files that name a protocol.
var mayNameProtocols = []string{
	"checks/options.go", // released names
	"internal/protocols/lean/lean.go",
	"internal/protocols/protocols.go",
}

var (
	sourceTypes = []string{".go", ".templ", ".js", ".ts", ".css", ".sh", ".awk", ".py", ".txt"}
	// notSource matches tests and generated files.
	notSource = regexp.MustCompile(`(_test\.go|\.test\.js|_templ\.go)$`)
	// notShared matches the folders of tests, of docs, of output, of the workshop and of servers that are only named.
	notShared = regexp.MustCompile(`^(bin|dist|docs|e2e|static|python/tests|internal/exercise|web/workshop|checks/unjudged)$` +
		`|^contract/robot$` + // its dataset formats are named after the projects that write them
		`|(^|/)(\.[^/]+|testdata|node_modules)$`)
	// otherUses are not names of protocols: our Python distribution, and file formats of datasets.
	otherUses = strings.NewReplacer("model-hostcheck", "", "openpi's norm_stats.json", "",
		"GR00T's meta/modality.json", "", "GR00T's map of its columns", "", "OpenVLA's dataset_statistics.json", "")
)

// A protocol is its own packages and one line. What shared code needs of it belongs in its description.
func TestOnlyThreeSharedFilesNameAProtocol(t *testing.T) {
	words, ownFolders := []string{"simforge"}, []string{}
	for _, contract := range protocols.All.Contracts {
		words = append(words, strings.ReplaceAll(contract.Name, "-", "[-_]?"))
		ownFolders = append(ownFolders, strings.ReplaceAll(contract.Name, "-", ""))
	}
	names := regexp.MustCompile(`(?i)` + strings.Join(words, "|"))
	root := os.DirFS("../..")
	var allowed []string
	err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (notShared.MatchString(file) || slices.Contains(ownFolders, entry.Name())):
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains(sourceTypes, path.Ext(file)) || notSource.MatchString(file):
			return nil
		}
		text, err := fs.ReadFile(root, file)
		switch name := names.FindString(otherUses.Replace(string(text))); {
		case name == "":
		case slices.Contains(mayNameProtocols, file):
			allowed = append(allowed, file)
		default:
			t.Errorf("%s is shared, and names %s", file, name)
		}
		return err
	})
	if err != nil || !slices.Equal(allowed, mayNameProtocols) {
		t.Errorf("of the files that may name a protocol, the search found %v (error: %v)", allowed, err)
	}
}
