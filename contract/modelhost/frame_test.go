package modelhost

import (
	"bytes"
	"image"
	"image/jpeg"
	"testing"
)

func TestAGrayFrameIsWhatTheEncoderWrites(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {16, 16}, {17, 33}, {1920, 1080}, {8192, 9}} {
		if !bytes.Equal(grayFrame(size[0], size[1]), NoisyFrame(size[0], size[1], 0)) {
			t.Errorf("%v differs", size)
		}
	}
}

func TestANoisyFrameIsStillMidGray(t *testing.T) {
	picture, err := jpeg.Decode(bytes.NewReader(NoisyFrame(64, 64, 10)))
	if err != nil {
		t.Fatal(err)
	}
	sum, darkest, brightest := 0, byte(255), byte(0)
	for _, y := range picture.(*image.YCbCr).Y {
		sum, darkest, brightest = sum+int(y), min(darkest, y), max(brightest, y)
	}
	if mean := (sum + 2048) / 4096; mean != 128 || brightest-darkest < 20 {
		t.Errorf("the mean is %d, of %d to %d", mean, darkest, brightest)
	}
}
