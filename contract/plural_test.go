package contract_test

import (
	"testing"

	"hostcheck/contract"
)

func TestANounAgreesWithItsCount(t *testing.T) {
	for want, got := range map[string]string{
		"0 bytes":     contract.Plural(0, "byte"),
		"1 byte":      contract.Plural(int64(1), "byte"),
		"1 entry":     contract.Plural(1, "entry"),
		"3 entries":   contract.Plural(3, "entry"),
		"2 more keys": contract.Plural(2, "more key"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
