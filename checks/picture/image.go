package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"hostcheck/contract/ndarray"
)

const (
	// maxSide is the longest side, in pixels, to which a raw image is thinned.
	maxSide = 256
	// maxImageFile is the largest image file that is shown.
	maxImageFile = 8 << 20
)

// raster is an 8-bit image. The steps are the bytes from one row, column or channel to the next.
type raster struct {
	pixels                           []byte
	width, height, channels          int
	rowStep, columnStep, channelStep int
}

// bmp encodes the image as BMP, the one format that needs no compressor.
func (r raster) bmp() []byte {
	const headers = 14 + 40
	step := (max(r.width, r.height) + maxSide - 1) / maxSide
	width, height := (r.width+step-1)/step, (r.height+step-1)/step
	stride := (3*width + 3) &^ 3
	file := []byte("BM")
	for _, field := range []int{headers + stride*height, 0, headers, 40, width, height, 24<<16 | 1, 0, 0, 0, 0, 0, 0} {
		file = binary.LittleEndian.AppendUint32(file, uint32(field))
	}
	channel := r.channelStep
	if r.channels == 1 {
		channel = 0
	}
	for y := height - 1; y >= 0; y-- {
		for x := range width {
			at := (y*r.rowStep + x*r.columnStep) * step
			file = append(file, r.pixels[at+2*channel], r.pixels[at+channel], r.pixels[at])
		}
		file = append(file, make([]byte, stride-3*width)...)
	}
	return file
}

func (r raster) image(label string) Image { return Image{"image/bmp", label, r.bmp()} }

func isChannels(n int64) bool { return n == 1 || n == 3 || n == 4 }

// RawImage shows pixels in the order row, column, channel.
func RawImage(pixels []byte, width, height, channels int, label string) Part {
	if width < 1 || height < 1 || !isChannels(int64(channels)) || len(pixels)/channels/width < height {
		return Note(label + ": the bytes do not fill the image's shape.")
	}
	return raster{pixels, width, height, channels, width * channels, channels, 1}.image(label)
}

// ArrayImage shows a uint8 array whose last axes are an image, channels last or first.
func ArrayImage(a ndarray.Array, label string) Part {
	const maxImages, leastSide = 4, 5
	count, _, readable := a.Reader()
	rank := len(a.Shape)
	if !readable || count == 0 || a.DType != "uint8" || rank < 2 {
		return nil
	}
	// A bare matrix is a gray image.
	r := raster{height: int(a.Shape[rank-2]), width: int(a.Shape[rank-1]), channels: 1, columnStep: 1}
	if rank > 2 && isChannels(a.Shape[rank-1]) {
		r.height, r.width, r.channels = int(a.Shape[rank-3]), r.height, r.width
		r.columnStep, r.channelStep = r.channels, 1
	} else if r.width < leastSide || r.height < leastSide {
		return nil
	} else if rank > 2 && isChannels(a.Shape[rank-3]) {
		r.channels, r.channelStep = int(a.Shape[rank-3]), r.width*r.height
	}
	r.rowStep = r.width * r.columnStep
	each := r.width * r.height * r.channels
	var images Group
	for i := range min(count/each, maxImages) {
		caption := label
		if count > each {
			caption = fmt.Sprintf("%s, image %d of %d", label, i+1, count/each)
		}
		r.pixels = a.Data[i*each:]
		images = append(images, r.image(caption))
	}
	return images
}

// ImageType is the media type of a JPEG or PNG file, or "". No other type is
// shown, since SVG can hold script.
func ImageType(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xd8\xff")):
		return "image/jpeg"
	case bytes.HasPrefix(data, []byte("\x89PNG\r\n\x1a\n")):
		return "image/png"
	}
	return ""
}

// FileImage shows a JPEG or PNG file.
func FileImage(data []byte, label string) Part {
	switch {
	case ImageType(data) == "":
		return Note(label + ": the bytes are neither JPEG nor PNG.")
	case len(data) > maxImageFile:
		return Note(label + ": " + Size(len(data)) + " is too large to show.")
	}
	return Image{ImageType(data), label, data}
}
