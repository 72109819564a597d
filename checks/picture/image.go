package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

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

// Layout is how an array holds pictures in its last axes. Any axes before those count pictures.
type Layout struct {
	raster
	count int
}

// maxImages is how many pictures of one array are shown.
const maxImages = 4

// LayoutOf reads a shape as that of pictures, channels last or first. A bare matrix is a gray picture.
func LayoutOf(shape []int64) (l Layout, isImage bool) {
	const leastSide = 5
	rank := len(shape)
	if rank < 2 || slices.Min(shape) < 1 {
		return l, false
	}
	r := raster{height: int(shape[rank-2]), width: int(shape[rank-1]), channels: 1, columnStep: 1}
	leading := shape[:rank-2]
	switch {
	case rank > 2 && isChannels(shape[rank-1]):
		r.height, r.width, r.channels = int(shape[rank-3]), r.height, r.width
		r.columnStep, r.channelStep, leading = r.channels, 1, shape[:rank-3]
	case r.width < leastSide || r.height < leastSide:
		return l, false
	case rank > 2 && isChannels(shape[rank-3]):
		r.channels, r.channelStep, leading = int(shape[rank-3]), r.width*r.height, shape[:rank-3]
	}
	r.rowStep = r.width * r.columnStep
	l = Layout{r, 1}
	for _, size := range leading {
		l.count *= int(size)
	}
	return l, true
}

func (l Layout) each() int { return l.width * l.height * l.channels }

// Shown is how many of the array's numbers [Layout.Images] reads.
func (l Layout) Shown() int { return min(l.count, maxImages) * l.each() }

// Images shows the first pictures of the array, whose numbers are given as bytes.
func (l Layout) Images(pixels []byte, label string) Part {
	var images Group
	for i := range min(l.count, maxImages) {
		caption := label
		if l.count > 1 {
			caption = fmt.Sprintf("%s, image %d of %d", label, i+1, l.count)
		}
		l.pixels = pixels[i*l.each():]
		images = append(images, l.image(caption))
	}
	return images
}

// ArrayImage shows a uint8 array whose last axes are a picture. It is nil for any other.
func ArrayImage(a ndarray.Array, label string) Part {
	_, _, readable := a.Reader()
	layout, isImage := LayoutOf(a.Shape)
	if !readable || !isImage || a.DType != "uint8" {
		return nil
	}
	return layout.Images(a.Data, label)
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
