package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/relay"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// isUsersPort reports whether people run their own host on that port, so that ours must not take it.
func isUsersPort(port int) bool {
	return slices.ContainsFunc(protocols.All.Contracts, func(c engine.Contract) bool {
		return strings.HasSuffix(c.Address, ":"+strconv.Itoa(port))
	})
}

// host is a running reference host. Its own port makes it another origin than the page.
type host struct {
	contract, scheme string
	port             int
}

func (h host) url(hostname string) string { return address(h.scheme, hostname, h.port) }

func address(scheme, hostname string, port int) string {
	return scheme + "://" + net.JoinHostPort(hostname, strconv.Itoa(port))
}

func port(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// startHosts serves the reference hosts on free ports of the page's interface, until ctx ends.
func startHosts(ctx context.Context, page *net.TCPAddr) ([]host, error) {
	var hosts []host
	for _, contract := range protocols.All.Contracts {
		if contract.Schemes[0] == "tcp" {
			continue // no page could reach it
		}
		listener, err := listenBeside(page)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, host{contract.Name, contract.Schemes[0], port(listener)})
		handler := native.Handler(contract.Reference.New(refhost.Config{}))
		go func() { _ = native.Serve(ctx, listener, handler) }() // the page works without it
	}
	return hosts, nil
}

func listenBeside(page *net.TCPAddr) (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: page.IP, Zone: page.Zone})
	if err != nil || !isUsersPort(port(listener)) {
		return listener, err
	}
	defer listener.Close() // held until then, so that the next port is another
	return listenBeside(page)
}

// discovery answers devserver.json, from which the page learns what this server offers.
type discovery struct {
	hosts  []host
	target string // the relay's, or ""
}

func (d discovery) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	offer := struct {
		Version int               `json:"version"`
		Hosts   map[string]string `json:"hosts"`
		Relay   *relay.Client     `json:"relay,omitempty"`
	}{Version: 1, Hosts: map[string]string{}}
	// A visitor reaches the hosts by the name that reached the page.
	hostname := (&url.URL{Host: r.Host}).Hostname()
	for _, h := range d.hosts {
		offer.Hosts[h.contract] = h.url(hostname)
	}
	if d.target != "" && foreign(r) == "" {
		offer.Relay = &relay.Client{Target: d.target, Endpoint: "http://" + r.Host + relayPath}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	_ = json.NewEncoder(w).Encode(offer) // the client has gone
}

// announce prints where everything is, in one write and with the page's URL first.
func announce(out io.Writer, page *net.TCPAddr, hosts []host, target string) {
	local, shared := page.IP.String(), []string{page.IP.String()}
	if page.IP == nil || page.IP.IsUnspecified() {
		addresses, _ := net.InterfaceAddrs() // without them, there is only less to print
		local, shared = "127.0.0.1", shareable(addresses)
	}
	text := fmt.Sprintf("hostcheck is at %s\n", address("http", local, page.Port))
	if !page.IP.IsLoopback() {
		for _, hostname := range shared {
			text += fmt.Sprintf("Share with the room: %s\n", address("http", hostname, page.Port))
		}
		if len(shared) == 0 {
			text += "This machine is on no network, so there is no address to share yet.\n"
		}
	}
	for _, h := range hosts {
		text += fmt.Sprintf("  %-11s reference host: %s\n", h.contract, h.url(local))
	}
	if target != "" {
		text += fmt.Sprintf("The page reaches %s through the relay.\n", target)
	}
	fmt.Fprint(out, text+"Press Ctrl-C to stop.\n")
}

// shareable lists the addresses that a room can type: IPv4, and not loopback.
func shareable(addresses []net.Addr) []string {
	var hostnames []string
	for _, a := range addresses {
		if network, ok := a.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			hostnames = append(hostnames, network.IP.String())
		}
	}
	return hostnames
}
