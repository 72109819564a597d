// Package watch stands between a real client and a real server. It forwards the
// bytes of each TCP connection, and reads a copy of them as HTTP exchanges and
// WebSocket messages. Forwarding waits neither for that reading nor for the judge.
//
//	client ⇄ pumps ⇄ server
//	           └─▶ chunks ─▶ decoder ─▶ events ─▶ judge
package watch

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
)

// Config says where a [Forwarder] stands.
type Config struct {
	// Address is the host and port to listen on.
	Address string
	// Server is an http, https, ws or wss URL.
	Server *url.URL
	// TLS has the authorities to trust. It may be nil.
	TLS *tls.Config
	// Backlog is how many bytes of messages may wait for the judge. The default is 32 MiB.
	Backlog int
	// Contracts tell which requests get no reply, so that a gap can end after one.
	Contracts []engine.Contract
}

// Forwarder forwards connections to one server, and records what passes.
type Forwarder struct {
	*recorder
	server  *server
	address string
	copies  *copies

	// stopping ends when no more connections are taken, and cut when the open ones are closed.
	stopping, cut     context.Context
	stop, cutOff      context.CancelFunc
	running, decoding sync.WaitGroup
	// doubts has a value when the server may have gone down.
	doubts chan struct{}
}

const (
	// retryEvery is the pause between tries at a server that is down.
	retryEvery = 100 * time.Millisecond
	// lastWords is how long [Forwarder.Close] lets open connections end by themselves.
	lastWords = 200 * time.Millisecond
)

// Start listens and forwards until [Forwarder.Close]. ctx bounds only the start.
func Start(ctx context.Context, config Config) (*Forwarder, error) {
	if pointsAt(config.Server, config.Address) {
		return nil, errors.New("the server's address is the one that watch would listen on: choose another with --port")
	}
	f := &Forwarder{recorder: newRecorder(config.Backlog), server: newServer(config), doubts: make(chan struct{}, 1)}
	f.contracts = config.Contracts
	down := f.server.probe(ctx)
	listener, err := native.Listen(ctx, config.Address, "choose another with --port")
	if err != nil {
		f.server.dropSpare()
		return nil, err
	}
	f.address = listener.Addr().String()
	f.stopping, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	f.cut, f.cutOff = context.WithCancel(context.WithoutCancel(ctx))
	if down != nil {
		f.setDown(down)
		_ = listener.Close()
		listener = nil
	}
	f.copies = &copies{queue: newQueue[func()]()}
	f.decoding.Go(f.copies.decode)
	f.running.Go(func() { f.mirror(listener) })
	return f, nil
}

// pointsAt reports whether a URL plainly leads to an address of this machine, which would be a loop.
func pointsAt(server *url.URL, address string) bool {
	host, port, _ := net.SplitHostPort(address)
	target := strings.ToLower(server.Hostname())
	isLocal := func(host string) bool {
		return host == "localhost" || host == "127.0.0.1" || net.ParseIP(host).IsUnspecified()
	}
	return port == portOf(server) && (target == host || isLocal(target) && isLocal(host))
}

// Address is the host and port that a client connects to.
func (f *Forwarder) Address() string { return f.address }

// Close ends every connection. [Forwarder.Next] then gives the events that remain.
func (f *Forwarder) Close() {
	f.stop()
	defer time.AfterFunc(lastWords, f.cutOff).Stop()
	f.running.Wait()
	f.cutOff()
	f.server.dropSpare()
	f.copies.close()
	f.decoding.Wait()
	f.events.close()
}

// mirror listens only while the server does. A client that waits for its server to load
// may try again after a refusal, and give up after anything else.
func (f *Forwarder) mirror(listener net.Listener) {
	for f.stopping.Err() == nil {
		if listener != nil {
			f.running.Go(f.acceptor(listener))
			f.awaitOutage()
			_ = listener.Close()
		}
		listener = f.reopen()
	}
}

func (f *Forwarder) awaitOutage() {
	for {
		select {
		case <-f.stopping.Done():
			return
		case <-f.doubts:
		}
		if down := f.server.probe(f.stopping); down != nil && f.stopping.Err() == nil {
			f.setDown(down)
			return
		}
	}
}

// reopen listens again, after a pause, if the server is back. Otherwise it returns nil.
func (f *Forwarder) reopen() net.Listener {
	select {
	case <-f.stopping.Done():
		return nil
	case <-time.After(retryEvery):
	}
	if f.server.probe(f.stopping) != nil {
		return nil
	}
	listener, err := native.Listen(f.cut, f.address, "start the watch again")
	if err != nil {
		f.setDown(&checks.Failure{Kind: checks.Blocked, Message: err.Error()})
		return nil
	}
	f.setDown(nil)
	return listener
}

func (f *Forwarder) doubtServer() {
	select {
	case f.doubts <- struct{}{}:
	default:
	}
}

func (f *Forwarder) acceptor(listener net.Listener) func() {
	return func() {
		for {
			client, err := listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // out of file descriptors, which may pass
				time.Sleep(retryEvery)
			default:
				label := "connection " + strconv.Itoa(f.countConnection())
				f.running.Go(func() { f.forward(client, label) })
			}
		}
	}
}
