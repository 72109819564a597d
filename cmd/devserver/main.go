// Command devserver serves the hostcheck site, a reference host for each
// contract and, on request, a relay to one host that has no CORS.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"hostcheck/internal/network/native"
	"hostcheck/internal/protocols"
	"hostcheck/internal/version"
)

const usage = `devserver serves the hostcheck page, and a reference host for each contract.

Usage: devserver [--addr HOST:PORT] [--dir FOLDER] [--relay URL]

  --addr HOST:PORT  Where to listen (default 127.0.0.1:8080). Port 0 picks a free one.
                    0.0.0.0:8080 serves a room, and prints the address to share.
  --dir FOLDER      The built site (default: the one inside a release, or else ./static).
  --relay URL       Let the page check this one host, which then needs no CORS,
                    and can be sent a WebSocket's key.
                    It works only on a loopback address.
  --version         Print the version.
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "devserver:", err)
		os.Exit(2)
	}
}

// run serves until ctx ends.
func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("devserver", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	addr, dir := flags.String("addr", "127.0.0.1:8080", ""), flags.String("dir", "", "")
	relayTo, showVersion := flags.String("relay", "", ""), flags.Bool("version", false, "")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(out, usage)
		return nil
	case err != nil:
		return fmt.Errorf("%w; see devserver --help", err)
	case flags.NArg() > 0:
		return fmt.Errorf("%q is no flag; see devserver --help", flags.Arg(0))
	case *showVersion:
		fmt.Fprintln(out, "devserver", version.String())
		return nil
	}
	files, errSite := openSite(*dir)
	target, errRelay := relayTarget(*relayTo)
	address, errAddr := resolve(*addr)
	if err := cmp.Or(errAddr, errRelay, errSite); err != nil {
		return err
	}
	if target != "" && !address.IP.IsLoopback() {
		return fmt.Errorf("--relay needs a loopback --addr, such as 127.0.0.1:8080: "+
			"on %s, anyone on the network could reach your host through it", *addr)
	}

	listener, err := native.Listen(ctx, address.String(), "choose another with --addr (ADDR= for make run)")
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	hosts, err := startHosts(ctx, address)
	if err != nil {
		return err
	}
	address.Port = port(listener)
	announce(out, address, hosts, target)

	routes := http.NewServeMux()
	routes.Handle("/", newSite(files))
	routes.Handle("/devserver.json", discovery{hosts, target})
	routes.Handle(relayPath, relayHandler{target})
	return native.Serve(ctx, listener, routes)
}

func resolve(addr string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil || addr == "" {
		return nil, fmt.Errorf("--addr must be an address of this machine and a port, such as 127.0.0.1:8080, not %q", addr)
	}
	return address, nil
}

func openSite(dir string) (fs.FS, error) {
	if dir == "" && embedded != nil {
		return embedded, nil
	}
	dir = cmp.Or(dir, "static")
	files := folder(dir)
	if _, err := fs.Stat(files, "index.html"); err != nil {
		return nil, fmt.Errorf("the folder %q has no index.html: run make build, or name the built site with --dir", dir)
	}
	return files, nil
}

// folder is a folder out of which no symbolic link leads. It is opened anew for
// each file, so that a build may replace it while it is served.
type folder string

func (f folder) Open(name string) (fs.File, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.FS().Open(name)
}

// relayTarget reads --relay as the page reads the URL in its form, so that the two match.
func relayTarget(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	_, base, err := protocols.All.Resolve(typed, "")
	if err != nil {
		return "", fmt.Errorf("--relay: %w", err)
	}
	// The target is printed and published, and a query may hold a key. The page may still give one.
	base, _, _ = strings.Cut(base, "?")
	return base, nil
}
