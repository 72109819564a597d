package policy

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"hostcheck/contract/decision"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/robot"
)

// picture is a colour picture, and what a sample of it shows.
type picture struct {
	decision.Image
	// content is equal for equal pictures.
	content []byte
	// low and high are of the sample, and exact if black or binary.
	low, high            float64
	notFinite            bool
	black, binary, blank bool // blank is any one colour
	channels             int64
}

const (
	sampleSize   = 256
	sampleStride = 1_000_003 // a prime, so that the sample follows no row, column or channel
)

func samplePictures(o decision.Observation) (pictures []picture) {
	for _, image := range o.Images {
		p, key := picture{Image: image, content: image.File}, strings.ToLower(image.Key.String())
		switch {
		case strings.Contains(key, "depth") || strings.Contains(key, "seg") || robot.NamesOtherGrid(image.Key.String()):
			continue
		case image.Pixels == nil:
			p.blank = isBlankFile(image.File)
		default:
			p.channels = channelsOf(image.Pixels.Shape)
			if p.channels == 0 {
				continue
			}
			p.sample()
		}
		pictures = append(pictures, p)
	}
	// A finding on a pair then has one subject, whatever the order of the keys.
	slices.SortStableFunc(pictures, func(a, b picture) int { return slices.Compare(a.Key, b.Key) })
	return pictures
}

// channelsOf is 3 or 4, whether they come last or first, and otherwise 0.
func channelsOf(shape []int64) int64 {
	if len(shape) < 3 || slices.Contains(shape, 0) {
		return 0
	}
	for _, size := range []int64{shape[len(shape)-1], shape[len(shape)-3]} {
		if size == 3 || size == 4 && shape[len(shape)-1] != 1 {
			return size
		}
	}
	return 0
}

// isBlankFile tells a JPEG or PNG of one colour without decoding it: its body repeats a few bytes.
func isBlankFile(file []byte) bool {
	seen := map[byte]bool{}
	for _, b := range file[len(file)/2 : min(len(file)*3/4, len(file)/2+sampleSize)] {
		seen[b] = true
	}
	return len(seen) < 16
}

func (p *picture) sample() {
	n := p.Pixels
	p.low, p.high = math.Inf(1), math.Inf(-1)
	see := func(x float64) {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			p.notFinite = true
			return
		}
		if x < p.low || x > p.high {
			p.low, p.high = min(p.low, x), max(p.high, x)
		}
	}
	array, packed := ndarray.Read(n.Value)
	if !packed {
		array = ndarray.Array{DType: n.DType, Shape: n.Shape, Data: n.Data}
	}
	count, at, readable := array.Reader()
	if !readable {
		// Lists can only be read from the start, which may be a black border. So they are never called black.
		p.content = n.Value.Raw()
		left := sampleSize
		for cell := range n.Cells {
			see(cell.Number)
			if left == 0 {
				break
			}
			left--
		}
		p.blank = p.low == p.high
		return
	}
	if n.DType == "uint8" {
		at = func(i int) float64 { return float64(n.Data[i]) }
	}
	for i := range min(count, sampleSize) {
		see(at(i * sampleStride % count))
	}
	p.content, p.blank = n.Data, p.low == p.high
	if p.low >= 0 && p.high <= 1 {
		zeros := bytes.Count(n.Data, []byte{0})
		p.black = zeros == len(n.Data)
		p.binary = n.DType == "uint8" && !p.black && zeros+bytes.Count(n.Data, []byte{1}) == len(n.Data)
	}
}

func (r *analysis) checkPictures(s *step) {
	for i, p := range s.pictures {
		if p.Pixels != nil {
			r.judge(pictureAxes)
			if p.Pixels.DType != "" {
				r.judge(pictureList, pictureRange, pictureDark)
			}
			r.checkPixels(s, p)
			r.checkAxes(s, p)
			r.checkDark(s, p)
		}
		for _, earlier := range s.pictures[:i] {
			r.judge(pictureTwice)
			isCopy := !p.blank && !slices.Equal(p.Key, earlier.Key) && bytes.Equal(p.content, earlier.content)
			mayRepeat := robot.NamesOtherTime(p.Key.String()) || robot.NamesOtherTime(earlier.Key.String())
			if isCopy && !mayRepeat && !r.isSpare(s, p) && !r.isSpare(s, earlier) {
				r.add(pictureTwice, probable, s.input(p.Key, p.Value),
					"is the same picture as %s, byte for byte: one camera is sent twice",
					shown(earlier.Key.String())).WithFix("Read each key from its own camera. Check the device indices, and any buffer that they share.")
			}
		}
	}
}

// isSpare reports whether a picture may only fill a slot for which the robot has no camera.
func (r *analysis) isSpare(s *step, p picture) bool {
	if r.Robot == nil || len(r.Robot.Cameras) == 0 || len(s.pictures) <= len(r.Robot.Cameras) {
		return false
	}
	return !slices.ContainsFunc(s.matching.Cameras, func(m robot.CameraMatch) bool { return slices.Equal(m.WireKey, p.Key) })
}

func (r *analysis) checkPixels(s *step, p picture) {
	const fix = "Send uint8 from 0 to 255."
	at, dtype := s.input(p.Key, p.Value), p.Pixels.DType
	isFloat := strings.HasPrefix(dtype, "float")
	// Resizing may take a float picture a little past 0 and 1.
	const undershoot, overshoot = -0.3, 4
	switch {
	case dtype == "" && !r.Lists:
		r.add(pictureList, certain, at,
			"is a list of shape %s, and no array: the server gets Python lists, with no dtype or shape", p.Pixels).
			WithFix("Send the array itself, without .tolist().").WithCode("np.asarray(image, dtype=np.uint8)")
	case dtype == "" || dtype == "uint8":
	case p.notFinite:
		r.add(pictureRange, certain, at,
			"is a %s picture with NaN or infinite pixels", dtype).WithFix(fix + " Look for a division by zero.")
	case isFloat && p.high > overshoot:
		r.add(pictureRange, certain, at,
			"is %s with values up to %.4g: a float image is taken for 0 to 1, and scaled by 255 again", dtype, p.high).
			WithFix(fix).WithCode("image.astype(np.uint8)")
	case isFloat && p.low < undershoot:
		r.add(pictureRange, probable, at,
			"is %s from %.3g to %.3g, so it looks normalised already: the server does that itself",
			dtype, p.low, p.high).
			WithFix(fix + " Leave out the client's own normalisation.")
	case !isFloat:
		r.add(pictureRange, probable, at,
			"is %s from %g to %g: a server scales only uint8 pictures to the model's range", dtype, p.low, p.high).
			WithFix(fix).WithCode("image.astype(np.uint8)")
	}
}

// checkAxes is certain only if the server did not answer, since its own transform may take any layout.
func (r *analysis) checkAxes(s *step, p picture) {
	at, shape, sure := s.input(p.Key, p.Value), p.Pixels.Shape, s.Rows == nil && !isOutOfMemory(s.Raised)
	if len(shape) > 3 && shape[0] == 1 && !r.Batched && !r.grows(p.Key) {
		r.add(pictureAxes, sure, at, "has the shape %s, with a batch axis in front: the server adds that itself", p.Pixels).
			WithFix("Send one picture, with three axes.").WithCode("image[0]")
	}
	if p.channels == 4 && !r.Alpha {
		code := "image[..., :3]"
		if shape[len(shape)-1] != 4 {
			code = "image[:3]"
		}
		r.add(pictureAxes, sure, at, "has the shape %s, with four channels: a policy takes RGB, without alpha", p.Pixels).
			WithFix("Drop the fourth channel.").WithCode(code)
	}
}

// grows reports whether a picture's first axis is a history, which starts with one frame.
func (r *analysis) grows(key decision.Key) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool {
		p, _ := s.picture(key)
		return p.Pixels != nil && len(p.Pixels.Shape) > 3 && p.Pixels.Shape[0] > 1
	})
}

func (r *analysis) checkDark(s *step, p picture) {
	at := s.input(p.Key, p.Value)
	switch {
	case p.binary:
		r.add(pictureDark, probable, at,
			"is uint8 with only 0 and 1: floats from 0 to 1 were cast without scaling, and the model sees black").
			WithFix("Scale before the cast.").WithCode("(image * 255).astype(np.uint8)")
	case p.black && !r.isPadding(s, p):
		r.add(pictureDark, probable, at, "is all black: the camera gave no frame, or floats from 0 to 1 were cast to uint8").
			WithFix("Check that the camera is open and that its read succeeded, and scale floats by 255 before a cast. " +
				"If it stands for a camera that the robot lacks, give the robot's dataset.")
	}
}

// isPadding reports whether a black picture may stand for a camera that the robot never had.
func (r *analysis) isPadding(s *step, p picture) bool {
	for i := range r.steps[:s.index] {
		if earlier, found := r.steps[i].picture(p.Key); found && !earlier.blank && r.steps[i].Episode == s.Episode {
			return false
		}
	}
	lit := slices.DeleteFunc(slices.Clone(s.pictures), func(other picture) bool { return other.black })
	if r.Robot != nil && len(r.Robot.Cameras) > 0 {
		return len(lit) >= len(r.Robot.Cameras) || len(lit) > 0 && r.isSpare(s, p)
	}
	// With no robot to say, the only view of the scene is no padding, nor is the wrist's where there are two views.
	onWrist := func(p picture) bool { return robot.NamesWrist(p.Key.String()) }
	isOneOfTwoArms := onWrist(p) && len(s.pictures) > 2
	return slices.ContainsFunc(lit, func(other picture) bool { return isOneOfTwoArms || onWrist(p) == onWrist(other) })
}

func (s *step) picture(key decision.Key) (picture, bool) {
	for _, p := range s.pictures {
		if slices.Equal(p.Key, key) {
			return p, true
		}
	}
	return picture{}, false
}
