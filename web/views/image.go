package views

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/a-h/templ"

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

func isChannels(n int64) bool { return n == 1 || n == 3 || n == 4 }

// rawImage shows pixels in the order row, column, channel.
func rawImage(pixels []byte, width, height, channels int, label string) templ.Component {
	if width < 1 || height < 1 || !isChannels(int64(channels)) || len(pixels)/channels/width < height {
		return note(label + ": the bytes do not fill the image's shape.")
	}
	return later(func() templ.Component {
		return embedImage("image/bmp", raster{pixels, width, height, channels, width * channels, channels, 1}.bmp(), label)
	})
}

// arrayImage shows a uint8 array whose last axes are an image, channels last or first.
func arrayImage(a ndarray.Array, label string) templ.Component {
	const maxImages, leastSide = 4, 5
	count, _, readable := a.Reader()
	rank := len(a.Shape)
	if !readable || count == 0 || a.DType != "uint8" || rank < 2 {
		return templ.NopComponent
	}
	// A bare matrix is a gray image.
	r := raster{height: int(a.Shape[rank-2]), width: int(a.Shape[rank-1]), channels: 1, columnStep: 1}
	if rank > 2 && isChannels(a.Shape[rank-1]) {
		r.height, r.width, r.channels = int(a.Shape[rank-3]), r.height, r.width
		r.columnStep, r.channelStep = r.channels, 1
	} else if r.width < leastSide || r.height < leastSide {
		return templ.NopComponent
	} else if rank > 2 && isChannels(a.Shape[rank-3]) {
		r.channels, r.channelStep = int(a.Shape[rank-3]), r.width*r.height
	}
	r.rowStep = r.width * r.columnStep
	each := r.width * r.height * r.channels
	return later(func() templ.Component {
		var images []templ.Component
		for i := range min(count/each, maxImages) {
			caption := label
			if count > each {
				caption = fmt.Sprintf("%s, image %d of %d", label, i+1, count/each)
			}
			r.pixels = a.Data[i*each:]
			images = append(images, embedImage("image/bmp", r.bmp(), caption))
		}
		return templ.Join(images...)
	})
}

// imageType is the media type of a JPEG or PNG file, or "". No other type is
// shown, since SVG can hold script.
func imageType(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xd8\xff")):
		return "image/jpeg"
	case bytes.HasPrefix(data, []byte("\x89PNG\r\n\x1a\n")):
		return "image/png"
	}
	return ""
}

// fileImage shows a JPEG or PNG file.
func fileImage(data []byte, label string) templ.Component {
	switch {
	case imageType(data) == "":
		return note(label + ": the bytes are neither JPEG nor PNG.")
	case len(data) > maxImageFile:
		return note(label + ": " + size(len(data)) + " is too large to show.")
	}
	return embedImage(imageType(data), data, label)
}

func embedImage(mediaType string, data []byte, label string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		if !paperOf(ctx).admit(len(data)) {
			return note(label+". "+leftOut).Render(ctx, w)
		}
		return imageFigure(dataURL(mediaType, data), label).Render(ctx, w)
	})
}

func dataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}
