package refhost

import (
	"hash/crc32"
	"math"

	"hostcheck/contract/decision"
)

// Level is a number from 0 to 1 that depends on every input of an observation, and on nothing else.
// A reference policy that acts on it listens to all its inputs, and remembers none.
func Level(o decision.Observation) float64 {
	var sum uint32
	for _, image := range o.Images {
		sum = crc32.Update(sum, crc32.IEEETable, image.File)
		if image.Pixels != nil {
			sum = crc32.Update(sum, crc32.IEEETable, image.Pixels.Data)
		}
	}
	for _, vector := range o.Vectors {
		for cell := range vector.Cells {
			sum = 31*sum + math.Float32bits(float32(cell.Number))>>8
		}
	}
	for _, text := range o.Texts {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(text.Text))
	}
	return float64(sum) / math.MaxUint32
}
