//go:build js && wasm && lean

package main

import "hostcheck/internal/protocols/lean"

var linkedEngine = lean.Engine
