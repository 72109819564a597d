//go:build embedsite

// Package static carries the built site inside a release of the dev server.
package static

import "embed"

// Site is this folder, as the site generator left it.
//
//go:embed *
var Site embed.FS
