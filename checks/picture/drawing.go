package picture

import (
	"math"
	"strconv"
)

// Width is that of every viewBox. It is about a phone's, so text keeps its size there.
const Width = 360

// Drawing is an SVG picture as a list of paths and labels, bottom first. Their classes are those of views.css.
type Drawing struct {
	// Label is the picture's text equivalent.
	Label  string
	Height float64
	Shapes []Shape
}

// Shape is a path if it has an outline, and otherwise text at a point.
type Shape struct {
	Class, Outline, Text string
	X, Y                 float64
}

// Add adds a path, unless it is empty.
func (d *Drawing) Add(class string, p Outline) {
	if len(p) > 0 {
		d.Shapes = append(d.Shapes, Shape{Class: class, Outline: string(p)})
	}
}

// Write adds text at a point.
func (d *Drawing) Write(class string, x, y float64, text string) {
	d.Shapes = append(d.Shapes, Shape{Class: class, Text: text, X: x, Y: y})
}

// Outline is the d attribute of a path.
type Outline []byte

// appendPixels writes a coordinate to a tenth of a pixel.
func appendPixels(text []byte, f float64) []byte {
	tenths := int(math.Round(max(-1e5, min(f, 1e5)) * 10))
	if tenths < 0 {
		text, tenths = append(text, '-'), -tenths
	}
	text = strconv.AppendInt(text, int64(tenths/10), 10)
	if tenths%10 != 0 {
		text = append(text, '.', byte('0'+tenths%10))
	}
	return text
}

// Pixels is the text of a coordinate.
func Pixels(f float64) string { return string(appendPixels(nil, f)) }

// Do appends one command of SVG's path data.
func (p Outline) Do(command byte, numbers ...float64) Outline {
	p = append(p, command)
	for i, f := range numbers {
		if i > 0 {
			p = append(p, ' ')
		}
		p = appendPixels(p, f)
	}
	return p
}

// Line is a straight line between two points.
func (p Outline) Line(x1, y1, x2, y2 float64) Outline { return p.Do('M', x1, y1).Do('L', x2, y2) }

// Dot is a line of no length, which a round cap shows as a disc.
// Do appends one command of SVG's path data.
func (p Outline) Dot(x, y float64) Outline { return p.Do('M', x, y).Do('h', 0) }

// Cross is the mark of a fault.
func (p Outline) Cross(x, y float64) Outline {
	return p.Line(x-4, y-4, x+4, y+4).Line(x-4, y+4, x+4, y-4)
}

// Diamond is a square that stands on a corner.
func (p Outline) Diamond(x, y float64) Outline {
	return p.Do('M', x, y-6).Do('l', 6, 6, -6, 6, -6, -6).Do('z')
}

// Box is a rectangle whose corners have the radius r.
func (p Outline) Box(x, y, width, height, r float64) Outline {
	return p.Do('M', x+r, y).Do('h', width-2*r).Do('q', r, 0, r, r).Do('v', height-2*r).Do('q', 0, r, -r, r).
		Do('h', 2*r-width).Do('q', -r, 0, -r, -r).Do('v', 2*r-height).Do('q', 0, -r, r, -r).Do('z')
}

// Scale maps a range of values to a range of pixels.
type Scale struct{ Low, High, From, To float64 }

// farthest bounds what is drawn, so that no range overflows.
const farthest = 1e100

// NewScale spans the pixels between from and to, and covers no value yet.
func NewScale(from, to float64) Scale { return Scale{math.Inf(1), math.Inf(-1), from, to} }

// Cover widens the range to hold a value.
func (s *Scale) Cover(f float64) {
	if Finite(f) {
		f = max(-farthest, min(f, farthest))
		s.Low, s.High = min(s.Low, f), max(s.High, f)
	}
}

// Widen gives an empty or all but flat range some width.
func (s *Scale) Widen() {
	if s.Low > s.High {
		s.Low, s.High = 0, 1
	}
	if reach := max(math.Abs(s.Low), math.Abs(s.High)); s.High-s.Low <= max(reach/500, 1/farthest) {
		margin := reach / 10
		if reach <= 1/farthest {
			margin = 1
		}
		s.Low, s.High = s.Low-margin, s.High+margin
	}
}

// At is the pixel of a value.
func (s Scale) At(f float64) float64 {
	return s.From + (max(-farthest, min(f, farthest))-s.Low)/(s.High-s.Low)*(s.To-s.From)
}

// Step is a round distance between ticks that leaves at least so many pixels.
func (s Scale) Step(gap float64) float64 {
	least := (s.High - s.Low) * gap / math.Abs(s.To-s.From)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// Ticks lists the multiples of step in the range.
func (s Scale) Ticks(step float64) []float64 {
	const most, slack = 40, 1e-9
	var ticks []float64
	for n := math.Ceil(s.Low/step - slack); n <= s.High/step+slack && len(ticks) < most; n++ {
		ticks = append(ticks, n*step)
	}
	return ticks
}

// Colour is the class of the palette's colour i.
func Colour(i int) string { return "hv-c" + strconv.Itoa(i%8) }
