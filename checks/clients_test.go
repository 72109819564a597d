package checks_test

import (
	"bytes"
	"context"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

func TestClientsShareTheDecisions(t *testing.T) {
	sweep.SkipIfShort(t)
	for _, contract := range policies {
		result := runLong(t, contract, paced(t, contract, "", oneMs), long(600, checks.ClientsOption, 6))
		expectSound(t, result.Report)
		if timings := result.Report.Timings; timings.Count != 600 || timings.PerSecond < 3000 {
			t.Errorf("%s: %s", contract, timings)
		}
		saveAndOpen(t, result)
	}
}

func TestSharedInputIsFoundInALongRun(t *testing.T) {
	sweep.SkipIfShort(t)
	for _, contract := range policies {
		result := runLong(t, contract, paced(t, contract, "shares-input", oneMs), long(100, checks.ClientsOption, 3))
		if !result.Report.OK || !result.Report.Advised("clients.crosstalk") {
			t.Errorf("%s:\n%s", contract, reportText(t, result.Report))
		}
		saveAndOpen(t, result)
	}
}

// driving is a host that plans straight on at a speed, which it chooses from the ego's own.
func driving(t *testing.T, choose func(n int, speed float64) float64) func() refhost.Host {
	return altered(t, "model-host", func(n int, request, _ []byte) []byte {
		behind, _ := parsed(request).Get("ego_history_xyz").At(14).At(0).Finite()
		speed := choose(n, -10*behind)
		var plan []any
		for i := range 64 {
			plan = append(plan, []float64{speed * float64(i+1) / 10, 0})
		}
		return wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", []any{plan}, "reasoning", []any{"On."}))
	})
}

func TestOnlyAnotherClientsInputDrawsAdvice(t *testing.T) {
	sweep.SkipIfShort(t)
	random := rand.New(rand.NewPCG(1, 0))
	for _, test := range []struct {
		name   string
		choose func(n int, speed float64) float64
		note   string // "" for advice
	}{
		{"deterministic", func(_ int, speed float64) float64 { return speed }, "none got an answer like"},
		{"samples a little", func(_ int, speed float64) float64 { return speed + 0.02*random.NormFloat64() }, "none got an answer like"},
		{"samples much", func(_ int, speed float64) float64 { return speed + 0.5*random.NormFloat64() }, "could not be told"},
		{"ignores its input", func(int, float64) float64 { return 5 }, "could not be told"},
		{"speeds up with time", func(n int, speed float64) float64 { return speed + 2*math.Floor(float64(n)/400) }, "could not be told"},
		{"mixes up one answer", func(n int, speed float64) float64 {
			if n == 300 {
				return 12 - speed
			}
			return speed + 0.02*random.NormFloat64()
		}, ""},
	} {
		report := runLong(t, "model-host", driving(t, test.choose), long(550, checks.ClientsOption, 2)).Report
		expectNote(t, report, test.note)
		if report.Advised("clients.crosstalk") != (test.note == "") {
			t.Errorf("%s: %+v", test.name, report.Advice)
		}
	}
}

func TestSharedFramesAreFoundThoughTheSpeedIsEachClientsOwn(t *testing.T) {
	sweep.SkipIfShort(t)
	for _, shares := range []bool{false, true} {
		var last float64
		host := altered(t, "model-host", func(_ int, request, _ []byte) []byte {
			behind, _ := parsed(request).Get("ego_history_xyz").At(14).At(0).Finite()
			frame, _ := jpeg.Decode(bytes.NewReader(parsed(request).Get("cameras").At(0).Get("jpeg").Bytes()))
			_, _, blue, _ := frame.At(0, 0).RGBA()
			own := float64(blue) / 0xffff / 10
			seen := map[bool]float64{false: own, true: last}[shares]
			last = own
			var plan []any
			for i := range 64 {
				plan = append(plan, []float64{-behind * float64(i+1), seen * float64(i+1) / 10})
			}
			return wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", []any{plan}, "reasoning", []any{"On."}))
		})
		report := runLong(t, "model-host", host, long(100, checks.ClientsOption, 4)).Report
		if report.Advised("clients.crosstalk") != shares {
			t.Errorf("sharing is %t:\n%s", shares, reportText(t, report))
		}
	}
}

// single is a host with room for one client. It refuses a second one, or else turns the first away.
type single struct {
	refhost.Host
	evicts bool
	mutex  sync.Mutex
	// open counts the clients, and newest is the session or connection that came last.
	open   int
	newest any
}

func (s *single) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, rest, _ := strings.Cut(request.URL, "/v1/sessions/")
	id := strings.TrimSuffix(rest, "/invoke")
	opens := strings.HasSuffix(request.URL, "/v1/sessions")
	if opens && s.open > 0 && !s.evicts || id != "" && id != s.newest {
		return refhost.Reply(409, wire.JSON, wire.Obj("ok", false, "error", wire.Obj("code", "busy", "message", "one at a time"))), nil
	}
	response, err := s.HTTP.RoundTrip(ctx, request)
	if id := response.Body.Value().Get("sessionId"); id.Exists() {
		s.open, s.newest = 1, id.Text()
	} else if request.Method == "DELETE" {
		s.open = 0
	}
	return response, err
}

func (s *single) Dial(ctx context.Context, url string) (checks.Conn, error) {
	s.open++
	if s.open > 1 && !s.evicts {
		return nil, checks.RefuseHandshake(503)
	}
	conn, err := s.Dialer.Dial(ctx, url)
	return singleConn{conn, s, s.open}, err
}

type singleConn struct {
	checks.Conn
	*single
	number int
}

func (c singleConn) Receive(ctx context.Context) ([]byte, bool, error) {
	if c.evicts && c.number == 1 && c.open > 1 {
		return nil, false, &checks.Close{Code: 1013}
	}
	return c.Conn.Receive(ctx)
}

func TestAHostWithRoomForOneIsNotAtFault(t *testing.T) {
	for _, contract := range policies {
		for evicts, note := range map[bool]string{false: "took 1 of the 2 clients", true: "turned client 1 away"} {
			result := runLong(t, contract, func() refhost.Host {
				host := &single{Host: referenceHost(t, contract, ""), evicts: evicts}
				return refhost.Delayed(refhost.Host{HTTP: host, Dialer: host}, oneMs)
			}, long(60, checks.ClientsOption, 2))
			expectSound(t, result.Report)
			expectNote(t, result.Report, note)
			saveAndOpen(t, result)
		}
	}
}
