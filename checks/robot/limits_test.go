package robot_test

import (
	"strings"
	"testing"

	"hostcheck/checks/openpi"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

func TestActionsPastTheLimitAreOurErrorAndNoFailure(t *testing.T) {
	for rows, isRefused := range map[int]bool{1024: false, 1025: true} {
		actions := openpi.Codec.Pack(decision.Float32(make([]float64, rows*1024), int64(rows), 1024))
		reply := wire.Encode(wire.Msgpack, wire.Obj("actions", actions, "server_timing", wire.Obj()))
		report := check(t, intake.Input{Name: "reply", Data: reply}).Report
		if strings.Contains(report.Error, "limit of 1048576 numbers") != isRefused || report.Summary.Fail > 0 {
			t.Errorf("%d rows: %q, with %d failures", rows, report.Error, report.Summary.Fail)
		}
	}
}
