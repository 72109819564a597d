package views

import (
	"math"
	"strconv"
)

// pictureWidth is that of every viewBox. It is about a phone's, so text keeps its size there.
const pictureWidth = 360

// drawing is an SVG picture as a list of paths and labels, bottom first.
type drawing struct {
	// label is the picture's text equivalent.
	label  string
	height float64
	shapes []shape
}

// shape is a path if it has an outline, and otherwise text at a point.
type shape struct {
	class, outline, text string
	x, y                 float64
}

func (d *drawing) add(class string, p outline) {
	if len(p) > 0 {
		d.shapes = append(d.shapes, shape{class: class, outline: string(p)})
	}
}

func (d *drawing) write(class string, x, y float64, text string) {
	d.shapes = append(d.shapes, shape{class: class, text: text, x: x, y: y})
}

// outline is the d attribute of a path.
type outline []byte

// appendPixels writes a coordinate to a tenth of a pixel.
func appendPixels(text []byte, f float64) []byte {
	tenths := int(math.Round(max(-1e5, min(f, 1e5)) * 10))
	if tenths < 0 {
		text, tenths = append(text, '-'), -tenths
	}
	if text = strconv.AppendInt(text, int64(tenths/10), 10); tenths%10 != 0 {
		text = append(text, '.', byte('0'+tenths%10))
	}
	return text
}

func pixels(f float64) string { return string(appendPixels(nil, f)) }

func (p outline) do(command byte, numbers ...float64) outline {
	p = append(p, command)
	for i, f := range numbers {
		if i > 0 {
			p = append(p, ' ')
		}
		p = appendPixels(p, f)
	}
	return p
}

func (p outline) line(x1, y1, x2, y2 float64) outline { return p.do('M', x1, y1).do('L', x2, y2) }

// dot is a line of no length, which a round cap shows as a disc.
func (p outline) dot(x, y float64) outline { return p.do('M', x, y).do('h', 0) }

func (p outline) cross(x, y float64) outline {
	return p.line(x-4, y-4, x+4, y+4).line(x-4, y+4, x+4, y-4)
}

func (p outline) diamond(x, y float64) outline {
	return p.do('M', x, y-6).do('l', 6, 6, -6, 6, -6, -6).do('z')
}

// box is a rectangle whose corners have the radius r.
func (p outline) box(x, y, width, height, r float64) outline {
	return p.do('M', x+r, y).do('h', width-2*r).do('q', r, 0, r, r).do('v', height-2*r).do('q', 0, r, -r, r).
		do('h', 2*r-width).do('q', -r, 0, -r, -r).do('v', 2*r-height).do('q', 0, -r, r, -r).do('z')
}

// car adds a car seen from above, facing up, at so many pixels a metre.
func (d *drawing) car(x, y, scale float64) {
	d.add("hv-car", outline{}.box(x-0.95*scale, y-2.3*scale, 1.9*scale, 4.6*scale, 0.6*scale))
	d.add("hv-glass", outline{}.do('M', x-0.75*scale, y-scale).do('q', 0.75*scale, -0.4*scale, 1.5*scale, 0).
		do('l', -0.15*scale, 0.65*scale, -1.2*scale, 0).do('z').box(x-0.6*scale, y+1.25*scale, 1.2*scale, 0.4*scale, 0.1*scale))
}

// scale maps a range of values to a range of pixels.
type scale struct{ low, high, from, to float64 }

// farthest bounds what is drawn, so that no range overflows.
const farthest = 1e100

func newScale(from, to float64) scale { return scale{math.Inf(1), math.Inf(-1), from, to} }

// cover widens the range to hold a value.
func (s *scale) cover(f float64) {
	if finite(f) {
		f = max(-farthest, min(f, farthest))
		s.low, s.high = min(s.low, f), max(s.high, f)
	}
}

// settle gives an empty or all but flat range some width.
func (s *scale) settle() {
	if s.low > s.high {
		s.low, s.high = 0, 1
	}
	if reach := max(math.Abs(s.low), math.Abs(s.high)); s.high-s.low <= max(reach/500, 1/farthest) {
		margin := reach / 10
		if reach <= 1/farthest {
			margin = 1
		}
		s.low, s.high = s.low-margin, s.high+margin
	}
}

func (s scale) at(f float64) float64 {
	return s.from + (max(-farthest, min(f, farthest))-s.low)/(s.high-s.low)*(s.to-s.from)
}

// step is a round distance between ticks that leaves at least so many pixels.
func (s scale) step(gap float64) float64 {
	least := (s.high - s.low) * gap / math.Abs(s.to-s.from)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// ticks lists the multiples of step in the range.
func (s scale) ticks(step float64) []float64 {
	const most, slack = 40, 1e-9
	var ticks []float64
	for n := math.Ceil(s.low/step - slack); n <= s.high/step+slack && len(ticks) < most; n++ {
		ticks = append(ticks, n*step)
	}
	return ticks
}

// colour is the class of the palette's colour i.
func colour(i int) string { return "hv-c" + strconv.Itoa(i%8) }
