package replay

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"

	"hostcheck/checks"
	"hostcheck/contract/decision"
)

// record is all that a run keeps of its recording: no message and no header, and yet enough for the verdict.
type record struct {
	Name string `json:"name"`
	// Ours is true when hostcheck made the recording's requests.
	Ours bool `json:"ours,omitempty"`
	// Identity is what the recorded server said of its model.
	Identity map[string]string `json:"identity,omitempty"`
	// Answers are the recorded ones, of the decisions that were to be sent.
	Answers []answer `json:"answers,omitempty"`
	// Spread is, for each column, the most by which the host's own answers to one request differed, over Repeats further replays.
	Spread  floats `json:"spread,omitempty"`
	Repeats int    `json:"repeats,omitempty"`
}

// recordOf is empty, but for its name, while the run is under way.
func recordOf(o checks.Options) record { return checks.OptionValue[record](o, optionIn(o)) }

// answer is the rows of one decision.
type answer struct {
	Label   string `json:"label"`
	Session int    `json:"session"`
	Width   int    `json:"width"`
	Cells   floats `json:"cells"`
}

func answerOf(label string, rows *decision.Numbers) answer {
	a := answer{Label: label, Width: rows.Width()}
	for cell := range rows.Cells {
		a.Cells = append(a.Cells, cell.Number)
	}
	return a
}

// answersOf has the decisions that got rows, by their labels.
func answersOf(decisions []checks.Decision) map[string]checks.Decision {
	answered := map[string]checks.Decision{}
	for _, d := range decisions {
		if d.Rows != nil {
			answered[d.Label] = d
		}
	}
	return answered
}

// isValid is false for an empty answer, and for one that no run could have saved.
func (a answer) isValid() bool { return a.Width > 0 && len(a.Cells) > 0 && len(a.Cells)%a.Width == 0 }

func (a answer) rows() int { return len(a.Cells) / max(1, a.Width) }

func (a answer) at(row, column int) float64 { return a.Cells[row*a.Width+column] }

func (a answer) hasShapeOf(b answer) bool { return a.Width == b.Width && len(a.Cells) == len(b.Cells) }

// floats are saved as their bytes, since JSON has no NaN.
type floats []float64

func (f floats) MarshalJSON() ([]byte, error) {
	var data []byte
	for _, number := range f {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(number))
	}
	return json.Marshal(data)
}

func (f *floats) UnmarshalJSON(text []byte) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return err
	}
	if len(data)%8 != 0 {
		return errors.New("the numbers are cut short")
	}
	for ; len(data) > 0; data = data[8:] {
		*f = append(*f, math.Float64frombits(binary.LittleEndian.Uint64(data)))
	}
	return nil
}
