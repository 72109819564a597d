package bridge

import (
	"encoding/json"
	"fmt"

	"hostcheck/internal/exercise"
)

// mark judges an attempt at the exercise whose title the request names. The reply's data is the mark, as JSON.
func mark(request *Request) (Reply, error) {
	attempt, _ := request.input(rolePaste)
	for _, e := range exercise.All() {
		if e.Title != request.Name {
			continue
		}
		verdict, err := e.Mark(string(attempt.Data))
		if err != nil {
			return Reply{}, err
		}
		data, err := json.Marshal(verdict)
		return Reply{Data: data}, err
	}
	return Reply{}, fmt.Errorf("there is no exercise %q", request.Name)
}
