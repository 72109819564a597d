// Package static is the folder that the site is built into.
package static

import "hostcheck/web/views"

// Styles holds the style sheets of the evidence panels.
//
// Deprecated: Use [views.Styles].
var Styles = views.Styles
