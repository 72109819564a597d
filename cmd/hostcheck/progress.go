package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"hostcheck/internal/export"
)

// progress keeps one line of a terminal saying what the run waits for, and for how long.
type progress struct {
	steps chan string
	done  chan struct{}
}

func startProgress(ctx context.Context, terminal io.Writer) *progress {
	p := &progress{make(chan string), make(chan struct{})}
	go func() {
		const clearLine = "\r\x1b[K"
		defer close(p.done)
		defer fmt.Fprint(terminal, clearLine)
		ticker := time.NewTicker(200 * time.Millisecond)
		defer ticker.Stop()
		label, since := "", time.Now()
		for {
			select {
			case next, running := <-p.steps:
				if !running {
					return
				}
				label, since = next, time.Now()
			case <-ticker.C:
			}
			prefix := "Waiting for"
			if ctx.Err() != nil {
				prefix = "Cancelled; cleaning up with"
			}
			fmt.Fprintf(terminal, "%s%s %s (%.0f s)", clearLine, prefix, export.Line(label), time.Since(since).Seconds())
		}
	}()
	return p
}

func (p *progress) step(label string) { p.steps <- label }

func (p *progress) stop() {
	close(p.steps)
	<-p.done
}
