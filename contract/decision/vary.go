package decision

import (
	"encoding/binary"
	"math"
)

// Vary makes an observation that of a further client, counted from 1, so that a model's answers to two clients
// differ. It changes the packed arrays in the message itself: pictures get a tint, and vectors a small offset.
func (o Observation) Vary(client int) {
	for _, image := range o.Images {
		if image.Pixels != nil && image.Pixels.DType == "uint8" {
			for i := range image.Pixels.Data {
				image.Pixels.Data[i] += byte(37 * client)
			}
		}
	}
	offset := 0.05*float64(client%8) + 0.005*float64(client/8)
	for _, vector := range o.Vectors {
		vector.add(offset)
	}
}

// add adds to each number of a packed array of little-endian floats, and leaves any other block alone.
func (n Numbers) add(offset float64) {
	order, rest := binary.LittleEndian, n.Data
	for cell := range n.Cells {
		switch {
		case n.DType == "float32" && len(rest) >= 4 && order.Uint32(rest) == math.Float32bits(float32(cell.Number)):
			order.PutUint32(rest, math.Float32bits(float32(cell.Number+offset)))
			rest = rest[4:]
		case n.DType == "float64" && len(rest) >= 8 && order.Uint64(rest) == math.Float64bits(cell.Number):
			order.PutUint64(rest, math.Float64bits(cell.Number+offset))
			rest = rest[8:]
		default:
			return
		}
	}
}
