// Package version tells the build.
package version

// Number is the release.
const Number = "0.1.0"

// Commit is set by the Makefile, through the linker.
var Commit string

// String is what --version prints after the program's name.
func String() string {
	if Commit == "" {
		return Number
	}
	return Number + " (" + Commit + ")"
}
