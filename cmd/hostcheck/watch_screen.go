package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync"
	"time"

	"golang.org/x/term"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/internal/export"
	"hostcheck/internal/network/watch"
)

// watchScreen prints each finding of a watch once, and on a terminal keeps a status line below all other output.
type watchScreen struct {
	out      io.Writer
	terminal bool
	counts   func() watch.Counts

	mu      sync.Mutex
	shown   map[string]bool
	summary checks.Summary
	down    bool
	// drawn is true while the status line is on the screen, and midLine while the client's last line is unfinished.
	drawn, midLine bool
}

func newWatchScreen(out io.Writer, counts func() watch.Counts) *watchScreen {
	return &watchScreen{out: out, terminal: isTerminal(out), counts: counts, shown: map[string]bool{}}
}

func (s *watchScreen) say(notice string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.print("hostcheck: " + export.Line(notice))
}

func (s *watchScreen) print(line string) {
	s.erase()
	fmt.Fprintln(s.out, line)
	s.midLine = false
}

func (s *watchScreen) erase() {
	if s.drawn {
		fmt.Fprint(s.out, "\r\x1b[K")
		s.drawn = false
	}
}

// showNew prints what a verdict so far has that the earlier ones had not.
func (s *watchScreen) showNew(report *checks.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary = report.Summary
	for _, result := range report.Checks {
		for _, f := range result.Findings {
			word := map[bool]string{true: "FAIL", false: "WARN"}[f.Level == contract.Fail]
			s.showOnce(word, result.ID, result.Party, f.Path, f.Message, f.Fix)
		}
	}
	for _, advice := range report.Advice {
		s.showOnce("ADVICE", advice.ID, advice.Party, "", advice.Message, advice.Fix)
	}
}

var digits = regexp.MustCompile(`[0-9]+`)

// showOnce knows a finding by its check and its field. Its words may differ in each decision.
func (s *watchScreen) showOnce(word, id string, party checks.Party, path, message, fix string) {
	const maxShown = 200
	key := word + " " + id + " " + digits.ReplaceAllString(path, "")
	if s.shown[key] || len(s.shown) == maxShown {
		return
	}
	s.shown[key] = true
	s.print(fmt.Sprintf("%s %s (%s): %s", word, id, party, export.Line(message)))
	if fix != "" {
		s.print("     Fix: " + export.Line(fix))
	}
}

// keepDrawing keeps the status line true, and says when the server goes and comes, until stop is called.
func (s *watchScreen) keepDrawing() (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(200 * time.Millisecond); ; {
			s.draw()
			select {
			case <-ticks:
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
		s.mu.Lock()
		defer s.mu.Unlock()
		s.erase()
	}
}

func (s *watchScreen) draw() {
	counts := s.counts()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch wasDown := s.down; {
	case counts.Down != nil && !wasDown:
		s.print("hostcheck: the server is down, so clients are refused until it is up: " + export.Line(counts.Down.Message))
	case counts.Down == nil && wasDown:
		s.print("hostcheck: the server is up")
	}
	s.down = counts.Down != nil
	if !s.terminal || s.midLine {
		return
	}
	line := s.status(counts)
	if width, _, err := term.GetSize(int(s.out.(*os.File).Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)] // a line that wraps cannot be erased
	}
	fmt.Fprint(s.out, "\r\x1b[K"+line)
	s.drawn = true
}

func (s *watchScreen) status(counts watch.Counts) string {
	switch {
	case counts.Down != nil:
		return "Waiting for the server"
	case counts.Connections == 0:
		return "Waiting for a client"
	}
	line := fmt.Sprintf("Watching: %s, %d failed, %s", checks.Plural(counts.Messages, "message"), s.summary.Fail, checks.Plural(s.summary.Warn, "warning"))
	if counts.Unjudged > 0 {
		line += fmt.Sprintf(", %d unjudged", counts.Unjudged)
	}
	return line
}

// share gives the client's command a stream. Where that is the status line's terminal, each write first erases the line.
func (s *watchScreen) share(stream io.Writer) io.Writer {
	if !s.terminal || !isTerminal(stream) {
		return stream
	}
	return sharedStream{s, stream}
}

type sharedStream struct {
	screen *watchScreen
	stream io.Writer
}

func (w sharedStream) Write(data []byte) (int, error) {
	w.screen.mu.Lock()
	defer w.screen.mu.Unlock()
	w.screen.erase()
	w.screen.midLine = !bytes.HasSuffix(data, []byte("\n"))
	return w.stream.Write(data)
}
