package watch

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"

	"hostcheck/contract/robot"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
	"hostcheck/internal/refhost"
)

// ReferenceHosts answers each request with the reference host of the contract that it seems
// to be of. r is the user's robot, or nil.
func ReferenceHosts(contracts []engine.Contract, r *robot.Robot) http.Handler {
	config := refhost.Config{AnyClient: true}
	if r != nil && r.Action != nil && r.Action.Width() > 0 {
		config.Actions = func(rows int) [][]float64 { return sway(r.Action.Joints, rows) }
	}
	handlers := make([]http.Handler, len(contracts))
	for i, c := range contracts {
		handlers[i] = native.Handler(c.Reference.New(config))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		suits := func(c engine.Contract) bool {
			if strings.EqualFold(request.Header.Get("Upgrade"), "websocket") {
				return c.Reference.UsualSocket
			}
			return slices.ContainsFunc(c.Routes, func(route string) bool { return strings.HasPrefix(request.URL.Path, route) })
		}
		handlers[max(slices.IndexFunc(contracts, suits), 0)].ServeHTTP(w, request)
	})
}

// sway moves each joint a little about the middle of its training range, and within its limits.
func sway(joints []robot.Joint, rows int) [][]float64 {
	chunk := make([][]float64, rows)
	for column, joint := range joints {
		band, known := joint.Band()
		if !known {
			band = *cmp.Or(joint.Limits, &robot.Interval{Low: -1, High: 1})
		}
		for i := range chunk {
			value := band.Low + band.Span()*(0.5+0.2*math.Sin(float64(column)+0.1*float64(i)))
			if joint.Limits != nil {
				// Just inside, since a float32 may round past the limit.
				margin := joint.Limits.Span() / 1000
				value = min(max(value, joint.Limits.Low+margin), joint.Limits.High-margin)
			}
			chunk[i] = append(chunk[i], value)
		}
	}
	return chunk
}
