package native_test

import (
	"bufio"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

func checkSocket(t *testing.T, server *httptest.Server, contract string, tune func(*checks.Options)) *checks.Report {
	t.Helper()
	t.Cleanup(server.Close)
	target := engine.Target{
		URL: "ws" + strings.TrimPrefix(server.URL, "http"), Contract: contract,
		Options: checks.DefaultOptions(), HTTP: native.HTTP{}, Dialer: native.Dialer{},
	}
	tune(&target.Options)
	result, err := protocols.All.Live(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return result.Report
}

func TestSocketFaultsShowOverTheNetwork(t *testing.T) {
	for _, name := range []string{"loongforge", "openpi"} {
		contract, _ := protocols.All.Find(name)
		for _, faultName := range []string{"", "wants-credentials", "crash", "replies-twice", "small-max-size", "closes-without-traceback", "unhealthy"} {
			t.Run(name+"/"+faultName, func(t *testing.T) {
				fault, err := contract.Fault(faultName)
				if err != nil {
					t.Fatal(err)
				}
				server := httptest.NewServer(native.Handler(contract.Reference.New(refhost.Config{Fault: faultName})))
				address, _ := url.Parse(server.URL)
				report := checkSocket(t, server, name, func(o *checks.Options) {
					o.Deep = true
					if name == "openpi" {
						o.Observation = "libero"
					}
					o.HealthPort, _ = strconv.Atoi(address.Port())
				})
				for _, result := range report.Checks {
					if (len(result.Findings) > 0) != (result.ID == fault.Check) {
						t.Errorf("%s is %s: %s", result.ID, result.Status, result.Message)
					}
				}
				if faultName == "" && !report.Complete {
					t.Errorf("%+v", report)
				}
			})
		}
	}
}

// rawSocket completes the handshake, and leaves the bytes to a test.
func rawSocket(then func(*net.TCPConn, *bufio.Reader)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(err)
		}
		defer conn.Close()
		key := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"+
			"Sec-WebSocket-Accept: "+base64.StdEncoding.EncodeToString(key[:])+"\r\n\r\n")
		then(conn.(*net.TCPConn), buffered.Reader)
	}
}

func frameHeader(first byte, length uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{first, 127}, length)
}

// writeUntilClosed sends a start, and then a piece again and again.
func writeUntilClosed(start, piece []byte, pause time.Duration) http.HandlerFunc {
	return rawSocket(func(conn *net.TCPConn, _ *bufio.Reader) {
		for _, err := conn.Write(start); err == nil; _, err = conn.Write(piece) {
			time.Sleep(pause)
		}
	})
}

func TestSocketsThatMisbehave(t *testing.T) {
	const version = "\x82\x16\x81\xb0protocol_version\xa31.0"
	megabyte := make([]byte, 1<<20)
	drain := func(_ *net.TCPConn, in *bufio.Reader) { _, _ = io.Copy(io.Discard, in) }
	for _, test := range []struct {
		name        string
		handler     http.HandlerFunc
		check, says string
		waits       bool // until the deadline
	}{
		{"no handshake", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "lf.connect.upgrade", "within 1500 ms", true},
		{"silent", rawSocket(drain), "lf.metadata.first", "within 1500 ms", true},
		{"drips", writeUntilClosed(frameHeader(0x82, 1<<16), []byte{0}, 100*time.Millisecond), "lf.metadata.first", "within 1500 ms", true},
		{"only pings", writeUntilClosed(nil, []byte{0x89, 0}, 100*time.Millisecond), "lf.metadata.first", "within 1500 ms", true},
		{"oversized", writeUntilClosed(frameHeader(0x82, 1<<40), megabyte, 0), "lf.frame.msgpack", "64 MiB", false},
		{"endless", writeUntilClosed([]byte{0x02, 0}, append(frameHeader(0, 1<<20), megabyte...), 0), "lf.frame.msgpack", "64 MiB", false},
		{"shorter than it says", rawSocket(func(conn *net.TCPConn, _ *bufio.Reader) {
			_, _ = conn.Write([]byte{0x82, 100, 0x80})
		}), "lf.metadata.first", "broke", false},
		{"resets in a reply", rawSocket(func(conn *net.TCPConn, in *bufio.Reader) {
			_, _ = io.WriteString(conn, version)
			_, _ = in.ReadByte()
			_, _ = conn.Write([]byte{0x82, 100, 0x80})
			_ = conn.SetLinger(0)
		}), "lf.reset.answered", "broke", false},
		{"closes", rawSocket(func(conn *net.TCPConn, in *bufio.Reader) {
			_, _ = io.WriteString(conn, "\x88\x06\x03\xf5busy")
			drain(conn, in)
		}), "lf.metadata.first", `code 1013, "busy"`, false},
		{"redirects", http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP, "lf.connect.upgrade", "/elsewhere", false},
		{"plain HTTP", http.NotFound, "lf.connect.upgrade", "HTTP 404", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			var connections atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Upgrade") != "" {
					connections.Add(1)
				}
				test.handler(w, r)
			}))
			report := checkSocket(t, server, "", func(o *checks.Options) {
				if test.waits {
					o.DeadlineMs = 1500
				}
			})
			// A frame past the limit is hostcheck's refusal, and no failure of the server.
			exit, fails := 1, 1
			if test.says == "64 MiB" {
				exit, fails = 2, 0
			}
			if got := report.Check(test.check); len(got.Findings) != 1 || !strings.Contains(got.Message, test.says) ||
				report.ExitStatus() != exit || report.Summary.Fail != fails {
				t.Errorf("%+v\nin %+v", got, report)
			}
			allowed := int32(1)
			if test.waits && test.check == "lf.metadata.first" || test.says == "64 MiB" {
				allowed++ // which asks whether it is vla-eval, once the first frame is slow to come
			}
			if connections.Load() > allowed {
				t.Errorf("there were %d connections", connections.Load())
			}
		})
	}
}

func TestASocketWithAnUntrustedCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	got := checkSocket(t, server, "", func(*checks.Options) {}).Check("lf.connect.upgrade")
	if got.Status != checks.Fail || !strings.Contains(got.Message, "not trusted") {
		t.Errorf("%+v", got)
	}
}
