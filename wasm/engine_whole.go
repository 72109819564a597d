//go:build js && wasm && !lean

package main

import "hostcheck/internal/protocols"

var linkedEngine = protocols.All
