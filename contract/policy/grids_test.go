package policy

import (
	"slices"
	"testing"

	"hostcheck/contract/decision"
)

func TestOtherGridsAreNoPictures(t *testing.T) {
	metres := decision.Float32(slices.Repeat([]float64{-7, 2, 30}, 256), 16, 16, 3)
	for _, key := range []string{"observation/point_cloud", "tactile", "objectMask"} {
		steps := sending("image", func(o *decision.Observation) {
			o.Images = append(o.Images, decision.Image{Key: decision.Key{key}, Pixels: &metres})
		})
		expect(t, Review(steps, Options{}))
	}
}

func TestAHistoryOfOneFrameIsNoBatchAxis(t *testing.T) {
	frames := 0
	steps := sending("image", func(o *decision.Observation) {
		frames++
		pixels := o.Images[0].Pixels
		*pixels = decision.Uint8(slices.Repeat(pixels.Data, frames), int64(frames), 16, 16, 3)
	})
	expect(t, Review(steps, Options{}))
	expect(t, Review(steps[:1], Options{}), "picture.axes false")
}
