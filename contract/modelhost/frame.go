package modelhost

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"slices"
)

// NoisyFrame encodes a three-channel gray JPEG in which each pixel's brightness
// varies by up to noise. That makes the file as large as a rendered one.
func NoisyFrame(width, height, noise int) []byte {
	picture := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range picture.Y {
		picture.Y[i] = byte(128 - noise + random.IntN(2*noise+1))
	}
	for i := range picture.Cb {
		picture.Cb[i], picture.Cr[i] = 128, 128
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 90}) // it fails only on a side of 65,536 or more
	return file.Bytes()
}

// grayFrame is NoisyFrame with no noise, without the encoder's work, which in
// a browser would be most of a run. Every 16x16 block of flat gray is the same
// four bytes, so it encodes one block and repeats it.
func grayFrame(width, height int) []byte {
	const side, blockBytes, endMarker = 16, 4, 2
	file := NoisyFrame(side, side, 0)
	size := bytes.Index(file, []byte{0xff, 0xc0}) + 5 // after the frame marker, its length and its precision
	binary.BigEndian.PutUint16(file[size:], uint16(height))
	binary.BigEndian.PutUint16(file[size+2:], uint16(width))
	end := len(file) - endMarker
	blocks := ((width + side - 1) / side) * ((height + side - 1) / side)
	return slices.Concat(file[:end], bytes.Repeat(file[end-blockBytes:end], blocks-1), file[end:])
}
