package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"hostcheck/internal/export"
)

// progress prints notices, and keeps one line of a terminal saying what the run waits for, and for how long.
type progress struct {
	steps, notices chan string
	done           chan struct{}
}

func startProgress(ctx context.Context, w io.Writer) *progress {
	p := &progress{make(chan string), make(chan string), make(chan struct{})}
	go p.draw(ctx, w)
	return p
}

func (p *progress) draw(ctx context.Context, w io.Writer) {
	defer close(p.done)
	terminal, clearLine := isTerminal(w), ""
	if terminal {
		clearLine = "\r\x1b[K"
		defer fmt.Fprint(w, clearLine)
	}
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
		case notice := <-p.notices:
			fmt.Fprintf(w, "%shostcheck: %s\n", clearLine, notice)
		case <-ticker.C:
		}
		prefix := "Waiting for"
		if ctx.Err() != nil {
			prefix = "Cancelled; cleaning up with"
		}
		if terminal {
			fmt.Fprintf(w, "%s%s %s (%.0f s)", clearLine, prefix, export.Line(label), time.Since(since).Seconds())
		}
	}
}

func (p *progress) step(label string) { p.steps <- label }

func (p *progress) say(notice string) { p.notices <- notice }

func (p *progress) stop() {
	close(p.steps)
	<-p.done
}
