# The site: everything in static/ that is generated. It needs only Go.
.PHONY: site
site:
	go run ./internal/build/wasmbuild -o bin/hostcheck.wasm -lean bin/hostcheck-lean.wasm -ldflags '$(or $(LDFLAGS),-s -w)'
	go run ./internal/build/site -wasm bin/hostcheck.wasm -runtime "$$(go env GOROOT)/lib/wasm/wasm_exec.js" -static static $(SITE_FLAGS)
