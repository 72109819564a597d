package views

import "embed"

// Styles holds the style sheets of the evidence panels, which the HTML report carries inside it.
//
//go:embed *.css
var Styles embed.FS
