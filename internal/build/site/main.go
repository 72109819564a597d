// Command site builds static/ from the sources in web/ and the built engine.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
)

func main() {
	wasm := flag.String("wasm", "bin/hostcheck.wasm", "the whole engine")
	lean := flag.String("lean", "bin/hostcheck-lean.wasm", "the lean engine")
	runtime := flag.String("runtime", "", "wasm_exec.js of the toolchain that built the engine")
	folder := flag.String("static", "static", "the folder that gets the site")
	useBrotli := flag.Bool("brotli", false, "pack the engines with brotli too, for the dev server")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*wasm, *lean, *runtime, *folder, *useBrotli); err != nil {
		log.Fatal("site: ", err)
	}
}

func run(wasmPath, leanPath, runtimePath, folder string, useBrotli bool) error {
	whole, errWhole := os.ReadFile(wasmPath)
	lean, errLean := os.ReadFile(leanPath)
	runtime, errRuntime := os.ReadFile(runtimePath)
	if err := errors.Join(errWhole, errLean, errRuntime); err != nil {
		return err
	}
	files, err := generate(context.Background(), os.DirFS("web"), engines{lean, whole}, string(runtime))
	if err != nil {
		return err
	}
	// First, so that a running dev server never pairs new scripts with an old engine.
	if err := dropStaleBrotli(folder, files); err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			return err
		}
	}
	if !useBrotli {
		return nil
	}
	return addBrotli(folder, files)
}
