package decision

import (
	"fmt"
	"math"

	"hostcheck/contract"
)

// ReviewFinite reports the first action that is NaN or infinite, with a count of
// the rest. limit is the largest number of the float type that the client converts to.
func (n Numbers) ReviewFinite(fs *contract.Findings, limit float64) {
	bad := n.NotFinite(limit)
	if bad.Count == 0 {
		return
	}
	found, aside := fmt.Sprint(bad.First.Number), ""
	if math.Abs(bad.First.Number) <= math.MaxFloat64 {
		aside = ", which is infinite as a float32,"
	}
	verb := "are"
	if bad.Count == 1 {
		verb = "is"
	}
	f := fs.Fail(n.Value, "has %s%s in row %d, column %d (%d of %s %s not finite): the robot would be sent it",
		found, aside, bad.Row, bad.Column, bad.Count, contract.Plural(bad.Total, "number"), verb)
	f.WithFix("Look for a zero standard deviation in the dataset statistics, or an overflow in half precision.")
	f.Span, f.Found = bad.First.Span, found
}
