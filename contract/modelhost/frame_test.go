package modelhost

import (
	"bytes"
	"testing"
)

func TestAGrayFrameIsWhatTheEncoderWrites(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {16, 16}, {17, 33}, {1920, 1080}, {8192, 9}} {
		if !bytes.Equal(grayFrame(size[0], size[1]), NoisyFrame(size[0], size[1], 0)) {
			t.Errorf("%v differs", size)
		}
	}
}
