package protocols_test

import (
	"reflect"
	"testing"
	"testing/synctest"

	"hostcheck/internal/protocols"
)

// The examples are part of the page. One that changed would make every build a new download.
func TestNoExampleDependsOnTheClock(t *testing.T) {
	for _, c := range protocols.All.Contracts {
		today := c.Reference.Examples()
		synctest.Test(t, func(t *testing.T) {
			if !reflect.DeepEqual(c.Reference.Examples(), today) {
				t.Errorf("the examples of %s differ in another year", c.Name)
			}
		})
	}
}
