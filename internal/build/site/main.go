// Command site builds static/ from the sources in web/ and the built engine.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
)

func main() {
	wasm := flag.String("wasm", "bin/hostcheck.wasm", "the built engine")
	runtime := flag.String("runtime", "", "wasm_exec.js of the toolchain that built the engine")
	folder := flag.String("static", "static", "the folder that gets the site")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*wasm, *runtime, *folder); err != nil {
		log.Fatal("site: ", err)
	}
}

func run(wasmPath, runtimePath, folder string) error {
	wasm, err := os.ReadFile(wasmPath)
	if err != nil {
		return err
	}
	runtime, err := os.ReadFile(runtimePath)
	if err != nil {
		return err
	}
	files, err := generate(context.Background(), os.DirFS("web"), wasm, string(runtime))
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
