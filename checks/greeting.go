package checks

import (
	"encoding/hex"
	"fmt"
	"strings"
)

const notHTTP = "the answer is not HTTP: it starts with the bytes "

// NotHTTP is the failure of a transport whose server greeted it in some binary protocol.
// The message holds the first bytes, so that they pass through the relay and into a saved run.
func NotHTTP(first []byte) *Failure {
	return &Failure{Dropped, notHTTP + fmt.Sprintf("% x", first[:min(len(first), 10)])}
}

// Greeting gives the bytes of a [NotHTTP] failure, and nil for any other.
func (f *Failure) Greeting() []byte {
	if f == nil || !strings.HasPrefix(f.Message, notHTTP) {
		return nil
	}
	first, _ := hex.DecodeString(strings.ReplaceAll(f.Message[len(notHTTP):], " ", "")) // NotHTTP wrote them
	return first
}
