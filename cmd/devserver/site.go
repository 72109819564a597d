package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// mediaTypes overrides the system's table, which on Windows may call a script text/plain.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".ts":   "text/plain; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
	".wasm": "application/wasm",
	".gz":   "application/gzip",
}

// site serves files. Every answer is revalidated by its hash, so that after a
// rebuild a cached script never meets a new engine, and a second visit downloads nothing.
type site struct {
	files fs.FS
	mu    sync.Mutex
	cache map[string]*asset
}

// asset is a file, hashed and compressed once.
type asset struct {
	modified time.Time
	hash     string
	plain    []byte
	packed   func() []byte // nil where gzip would gain nothing
}

func newSite(files fs.FS) *site { return &site{files: files, cache: map[string]*asset{}} }

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "This is hostcheck's page, not a model host.", http.StatusMethodNotAllowed)
		return
	}
	name := r.URL.Path
	if strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	info, err := fs.Stat(s.files, name[1:])
	if err != nil || strings.Contains(name, "/.") || path.Ext(name) == ".go" {
		http.NotFound(w, r)
		return
	}
	if info.IsDir() {
		http.Redirect(w, r, r.URL.EscapedPath()+"/", http.StatusFound)
		return
	}
	file, err := s.load(name[1:], info)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	header, data, tag, kind := w.Header(), file.plain, file.hash, mediaType(name)
	coding := ""
	switch repacked := s.inBrotli(name[1:]); {
	case r.Header.Get("Range") != "":
	case repacked != nil && accepts(r, "br"): // the page takes an engine that the browser has unpacked, too
		data, tag, coding, kind = repacked.plain, repacked.hash, "br", mediaTypes[".wasm"]
	case file.packed != nil && accepts(r, "gzip"):
		data, coding = file.packed(), "gzip"
	}
	if coding != "" {
		tag += "-" + coding
		header.Set("Content-Encoding", coding)
		header.Set("Content-Length", strconv.Itoa(len(data)))
	}
	header.Set("Content-Type", kind)
	header.Set("ETag", `"`+tag+`"`)
	header.Set("Cache-Control", "no-cache")
	header.Set("Vary", "Accept-Encoding")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Access-Control-Allow-Origin", "*") // a docs page on another origin loads the element from here
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}

// inBrotli is the copy of an engine that the build has packed with brotli, or nil.
func (s *site) inBrotli(name string) *asset {
	stem, isEngine := strings.CutSuffix(name, ".wasm.gz")
	if !isEngine {
		return nil
	}
	info, err := fs.Stat(s.files, stem+".wasm.br")
	if err != nil {
		return nil
	}
	file, _ := s.load(stem+".wasm.br", info) // without it, the engine goes in gzip
	return file
}

func mediaType(name string) string {
	return cmp.Or(mediaTypes[path.Ext(name)], mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
}

func (s *site) load(name string, info fs.FileInfo) (*asset, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.cache[name]; old != nil && old.modified.Equal(info.ModTime()) && int64(len(old.plain)) == info.Size() {
		return old, nil
	}
	data, err := fs.ReadFile(s.files, name)
	if err != nil {
		return nil, err
	}
	file := &asset{modified: info.ModTime(), hash: fmt.Sprintf("%.12x", sha256.Sum256(data)), plain: data}
	// The page unpacks the .gz engine itself, so that any file server can serve it.
	if extension := path.Ext(name); mediaTypes[extension] != "" && extension != ".gz" {
		file.packed = sync.OnceValue(func() []byte { return compress(data) })
	}
	s.cache[name] = file
	return file, nil
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // a buffer cannot fail
	_ = writer.Close()
	return packed.Bytes()
}

func accepts(r *http.Request, wanted string) bool {
	for coding := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if name, parameters, _ := mime.ParseMediaType(coding); name == wanted {
			quality, _ := strconv.ParseFloat(cmp.Or(parameters["q"], "1"), 64)
			return quality > 0
		}
	}
	return false
}
