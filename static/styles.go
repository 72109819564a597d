// Package static is the site's folder, and embeds what the programs need of it.
package static

import "embed"

// Styles holds the style sheets of the evidence panels, which the HTML report carries inside it.
//
//go:embed views*.css robot.css sim.css
var Styles embed.FS
