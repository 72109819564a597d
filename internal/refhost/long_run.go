package refhost

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"hostcheck/checks"
)

// The faults of time. They are the same on every wire, so they are planted in the transport.
var (
	stalls = Fails("stalls", checks.BudgetCheck.ID, "stalls for 0.2 s at every tenth request").Tuned(func(o *checks.Options) {
		o.Decisions, o.Deep = 30, false
		o.Set(checks.BudgetOption, 100.0)
	})
	slowsDown = Advises("slows-down", checks.GrowthAdvice.ID, "takes 1 ms longer at every request").
			Tuned(func(o *checks.Options) { o.Decisions, o.Deep = 80, false })
)

// SharesInput is the fault of a host that answers each decision from the input before it, whoever sent that.
// Each host plants it in its own model.
var SharesInput = Advises("shares-input", checks.CrosstalkAdvice.ID, "keeps the last input in a variable that all clients share").
	Tuned(func(o *checks.Options) { o.Set(checks.ClientsOption, 2) })

// WithTimeFaults adds the faults of time to the host of a protocol that runs a model.
func (r Reference) WithTimeFaults() Reference {
	plain := r.New
	r.Faults = slices.Concat(r.Faults, []Fault{stalls, slowsDown})
	r.New = func(config Config) Host {
		var delay func(request int64) time.Duration
		switch config.Fault {
		case stalls.Name:
			delay = func(request int64) time.Duration { return time.Duration(request%10/9) * 200 * time.Millisecond }
		case slowsDown.Name:
			// It starts again, so that a host which has served many runs still answers.
			delay = func(request int64) time.Duration { return time.Duration(request%1000) * time.Millisecond }
		default:
			return plain(config)
		}
		config.Fault = ""
		return Delayed(plain(config), delay)
	}
	return r
}

// Delayed is a host that first waits at each request, for a time that depends on its number, counted from 1.
func Delayed(host Host, delay func(request int64) time.Duration) Host {
	d := &delayed{host: host, delay: delay}
	if host.HTTP != nil {
		host.HTTP = d
	}
	if host.Dialer != nil {
		host.Dialer = d
	}
	return host
}

type delayed struct {
	host     Host
	delay    func(request int64) time.Duration
	requests atomic.Int64
}

func (d *delayed) wait(ctx context.Context) error { return Sleep(ctx, d.delay(d.requests.Add(1))) }

func (d *delayed) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	if err := d.wait(ctx); err != nil {
		return nil, err
	}
	return d.host.HTTP.RoundTrip(ctx, request)
}

func (d *delayed) Dial(ctx context.Context, url string) (checks.Conn, error) {
	conn, err := d.host.Dialer.Dial(ctx, url)
	if err != nil {
		return nil, err
	}
	return delayedConn{conn, d}, nil
}

type delayedConn struct {
	checks.Conn
	*delayed
}

func (c delayedConn) Send(ctx context.Context, data []byte, text bool) error {
	if err := c.wait(ctx); err != nil {
		return err
	}
	return c.Conn.Send(ctx, data, text)
}
