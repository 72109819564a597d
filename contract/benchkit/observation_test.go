package benchkit_test

import (
	"bytes"
	"testing"

	"hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

func TestOnlyASoundImageHasPixels(t *testing.T) {
	const data = "AAoUHigyPEZQWmRueIKMlqCq"
	pixels := func(shape, text string) ([]byte, int, int) {
		image, err := wire.Parse(wire.JSON, []byte(`{"shape":`+shape+`,"data":"`+text+`"}`))
		if err != nil {
			t.Fatal(err)
		}
		return benchkit.Pixels(image)
	}
	want := []byte{0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150, 160, 170}
	if rgb, width, height := pixels("[2,3,3]", data); !bytes.Equal(rgb, want) || width != 3 || height != 2 {
		t.Errorf("%d by %d: %v", width, height, rgb)
	}
	for _, c := range [][2]string{
		{"[2,3,3]", data[4:]}, {"[2,3,3]", data + "AAAA"}, {"[2,3,3]", "-" + data[1:]}, {"[2,3,3]", data[1:] + "="}, {"[2,3,4]", data}, {"[0,3,3]", ""},
	} {
		if rgb, width, height := pixels(c[0], c[1]); rgb != nil || width != 0 || height != 0 {
			t.Errorf("%q is %d by %d: %v", c, width, height, rgb)
		}
	}
}
