package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// runClient runs the client's command to its end. It says what went wrong with it, or returns "".
// Only the program is ever named, since an argument may be a key.
func (c console) runClient(ctx context.Context, w watchArguments, own *url.URL, screen *watchScreen) (trouble string) {
	client := exec.Command(w.command[0], w.command[1:]...) //nolint:gosec,noctx // the user's own command, stopped below
	client.Env = append(os.Environ(), "HOSTCHECK_URL="+own.String(), "HOSTCHECK_HOST="+own.Hostname(), "HOSTCHECK_PORT="+own.Port())
	client.Stdin, client.Stdout, client.Stderr = c.in, screen.share(c.out), screen.share(c.err)
	if w.json {
		client.Stdout = client.Stderr
	}
	if screen.terminal { // the command now writes to a pipe, for which Python would hold its output back
		client.Env = append(client.Env, "PYTHONUNBUFFERED=1")
	}
	client.WaitDelay = time.Second // for a child of its own that keeps such a pipe open
	if err := client.Start(); err != nil {
		return fmt.Sprintf("the client's command could not start (%v)", errors.Unwrap(err))
	}
	defer context.AfterFunc(ctx, func() { stopClient(ctx, client.Process, screen) })()
	if err := client.Wait(); client.ProcessState == nil {
		return fmt.Sprintf("the client's command was lost (%v)", err)
	}
	if client.ProcessState.Success() {
		return ""
	}
	select {
	case <-ctx.Done(): // the Ctrl-C that ended it, which may reach us a moment later
		return ""
	case <-time.After(100 * time.Millisecond):
		return fmt.Sprintf("the client's command failed (%v)", client.ProcessState)
	}
}

// stopClient lets a client stop in its own way, with the server still in reach: it may have an arm to park.
func stopClient(ended context.Context, client *os.Process, screen *watchScreen) {
	onInterrupt(func(int) { _ = client.Kill() })
	// A terminal has sent its Ctrl-C to the client too, and a second signal could cut its clean-up short.
	if screen.terminal && errors.Is(ended.Err(), context.Canceled) {
		screen.say("waiting for the client to stop. Ctrl-C again kills it")
		time.Sleep(clientGrace)
	}
	if client.Signal(syscall.SIGTERM) == nil {
		time.Sleep(clientGrace)
	}
	_ = client.Kill()
}

const clientGrace = 10 * time.Second
