package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"hostcheck/checks"
)

// stopSignals is a context that Ctrl-C, SIGTERM or a closed terminal cancels.
// The second interrupt is the live run's, and the third ends the process.
func stopSignals() context.Context {
	// Ctrl-C also ends the tee that we print to. The write then fails, and the process lives to save its files.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		stops = append(stops, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), stops...) //nolint:govet // it lasts as long as the process
	onInterrupt(func(count int) {
		if count == 3 {
			exit(exitMisuse)
		}
	})
	return ctx
}

// onInterrupt calls f for each Ctrl-C or SIGTERM until stop is called.
func onInterrupt(f func(count int)) (stop func()) {
	// timeout and npm pass on a signal that the process group got as well.
	const echo = 50 * time.Millisecond
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		count, last := 0, time.Time{}
		for range signals {
			if time.Since(last) > echo {
				count, last = count+1, time.Now()
				f(count)
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// unlessCancelled does work that has nothing to clean up and cannot be
// interrupted, such as reading a pipe. A cancel leaves it behind for the process's end.
func unlessCancelled[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), errors.New(checks.RunCancelled)
	}
}

// exit ends the process, and leaves no half-written file.
func exit(status int) {
	if draft := unfinished.Load(); draft != nil {
		_ = os.Remove(*draft)
	}
	os.Exit(status)
}
