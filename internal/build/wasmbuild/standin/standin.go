// Package standin declares the few names of net/http, html/template and crypto/sha256 that
// templ's library mentions. In the engine's build it takes the place of all three.
// The engine calls none of the functions that use these names, so the linker
// drops them all.
package standin

import (
	"context"
	"io"
	"net/url"
)

// The names from net/http.
type (
	// Header is http.Header.
	Header interface{ Set(name, value string) }
	// Flusher is http.Flusher.
	Flusher interface{ Flush() }
	// Handler is http.Handler.
	Handler interface {
		ServeHTTP(ResponseWriter, *Request)
	}
	// ResponseWriter is http.ResponseWriter.
	ResponseWriter interface {
		io.Writer
		Header() Header
		WriteHeader(status int)
	}
	// Request is http.Request.
	Request struct {
		URL         *url.URL
		Context     func() context.Context
		WithContext func(context.Context) *Request
	}
)

// StatusInternalServerError is http.StatusInternalServerError.
const StatusInternalServerError = 500

// Error is http.Error.
var Error func(w ResponseWriter, message string, status int)

// The names from html/template.
type (
	// HTML is template.HTML.
	HTML string
	// Template is template.Template.
	Template struct{ Execute func(io.Writer, any) error }
)

// Sum256 is sha256.Sum256.
var Sum256 func(data []byte) [32]byte
