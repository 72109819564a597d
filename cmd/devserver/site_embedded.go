//go:build embedsite

package main

import (
	"io/fs"

	"hostcheck/static"
)

var embedded fs.FS = static.Site
