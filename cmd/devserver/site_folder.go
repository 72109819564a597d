//go:build !embedsite

package main

import "io/fs"

// embedded is the site inside the program. Only a release build has one.
var embedded fs.FS
