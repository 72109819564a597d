package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// Handler serves a reference host over the network, with the CORS that a page needs.
func Handler(host refhost.Host) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host.Dialer != nil && (host.HTTP == nil || strings.EqualFold(r.Header.Get("Upgrade"), "websocket")) {
			serveSocket(host.Dialer, w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Timing-Allow-Origin", "*")
		if r.Method == http.MethodOptions {
			w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
			w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
			w.Header().Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
			return
		}
		serveCall(host.HTTP, w, r)
	})
}

func serveCall(host checks.HTTP, w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, wire.MaxMessage))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	request := &checks.Request{Method: r.Method, URL: "http://" + r.Host + r.URL.RequestURI(), Header: fromHTTP(r.Header)}
	if len(data) > 0 {
		request.Body = checks.NewBody("", data)
	}
	response, err := host.RoundTrip(r.Context(), request)
	if err != nil {
		panic(http.ErrAbortHandler) // a fault that drops the connection
	}
	for _, field := range response.Header {
		w.Header().Add(field.Name, field.Value)
	}
	if response.Header.Get("Transfer-Encoding") == "" {
		w.Header().Set("Content-Length", strconv.Itoa(len(response.Body.Data)))
	}
	w.WriteHeader(response.Status)
	_, _ = w.Write(response.Body.Data) // the client has gone
}

// Accept opens the WebSocket that a page of this server's own origin asks for. It answers any other request itself.
func Accept(w http.ResponseWriter, r *http.Request) (checks.Conn, error) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, err
	}
	return newSocket(conn), nil
}

// Listen listens on a TCP address. hint says how to choose another, if the port is in use.
func Listen(ctx context.Context, address, hint string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	// Windows words it differently, and has its own errno.
	if err != nil && (strings.Contains(err.Error(), "address already in use") || strings.Contains(err.Error(), "Only one usage")) {
		return nil, fmt.Errorf("%s is in use by another program: stop that one, or %s", address, hint)
	}
	return listener, err
}

// Serve serves until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
