// Package native connects the engine to real networks, as a client and as a
// server. The browser's build must not import it: net/http's client alone
// would double the download.
package native

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/version"
)

// HTTP is the command's transport.
type HTTP struct{}

// transport makes a new connection for each request, because net/http resends
// a request that meets a closed idle one. It uses no proxy: a run contacts one host.
var transport = &http.Transport{
	DisableKeepAlives: true, MaxResponseHeaderBytes: 1 << 20,
	DialContext: dial, TLSClientConfig: TLS(), ForceAttemptHTTP2: true,
}

// TLS is how hostcheck verifies a server.
func TLS() *tls.Config { return &tls.Config{RootCAs: authorities()} }

// authorities adds SSL_CERT_FILE to the system's, since Go ignores it on macOS and
// Windows. It is nil, which means the system's alone, if there is no such file.
func authorities() *x509.CertPool {
	if runtime.GOOS == "linux" {
		return nil // Go reads the file itself, and only when a certificate is met
	}
	certificates, err := os.ReadFile(os.Getenv("SSL_CERT_FILE"))
	if err != nil {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(certificates)
	return pool
}

// RoundTrip sends a request once, and follows no redirect.
func (HTTP) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	var body io.Reader
	if request.Body != nil {
		body = bytes.NewReader(request.Body.Data)
	}
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, request.URL, body)
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("User-Agent", "hostcheck/"+version.Number)
	for _, field := range request.Header {
		outgoing.Header.Add(field.Name, field.Value)
	}
	incoming, err := transport.RoundTrip(outgoing)
	if err != nil {
		return nil, Classify(err)
	}
	defer incoming.Body.Close()
	limit := int64(wire.MaxMessage + 1)
	if incoming.StatusCode == http.StatusSwitchingProtocols {
		limit = 0 // what follows is no body but the bare connection, which ctx no longer ends
	}
	data, err := io.ReadAll(io.LimitReader(incoming.Body, limit))
	if err != nil {
		return nil, Classify(err)
	}
	if len(data) > wire.MaxMessage {
		return nil, checks.AnswerTooLarge()
	}
	header := fromHTTP(incoming.Header)
	for _, encoding := range incoming.TransferEncoding { // net/http moves it out of the headers
		header = append(header, checks.HeaderField{Name: "Transfer-Encoding", Value: encoding})
	}
	if incoming.Uncompressed { // and this, with the Content-Length that no longer holds
		header = append(header, checks.HeaderField{Name: "Content-Encoding", Value: "gzip"})
	}
	return &checks.Response{Status: incoming.StatusCode, Proto: incoming.Proto, Header: header, Body: checks.NewBody("", data)}, nil
}

func fromHTTP(header http.Header) checks.Header {
	var fields checks.Header
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			fields = append(fields, checks.HeaderField{Name: name, Value: value})
		}
	}
	return fields
}

// distrust words a certificate's failure. Trusting its issuer would not mend a wrong name or date.
func distrust(cause error) *checks.Failure {
	message := "the host's certificate is not trusted (" + cause.Error() + ")"
	if !errors.As(cause, new(x509.HostnameError)) && !errors.As(cause, new(x509.CertificateInvalidError)) {
		message += ": to trust it, set SSL_CERT_FILE to a PEM file that holds it or its authority"
	}
	return &checks.Failure{Kind: checks.Unreachable, Message: message}
}

// Classify says why a network call failed.
func Classify(err error) *checks.Failure {
	var (
		certificate *tls.CertificateVerificationError
		record      tls.RecordHeaderError
		operation   *net.OpError
		failure     *checks.Failure
	)
	switch {
	case errors.As(err, &failure):
		return failure
	case errors.As(err, &certificate):
		return distrust(certificate.Err)
	case errors.As(err, &record):
		return &checks.Failure{Kind: checks.Unreachable, Message: "the host does not speak TLS, and the URL asks for it"}
	case errors.As(err, &operation) && operation.Op == "dial":
		return &checks.Failure{Kind: checks.Unreachable, Message: "the connection failed (" + operation.Err.Error() + ")"}
	case errors.As(err, &operation):
		err = operation.Err // without the ports, which differ in every run
	}
	return &checks.Failure{Kind: checks.Dropped, Message: "the connection broke before the answer was whole (" + err.Error() + ")"}
}
