package picture

import (
	"cmp"
	"math"
	"strconv"
)

// Plot is a line plot. Its title is its caption and its text equivalent.
type Plot struct {
	Title, XLabel, YLabel string
	Series                []Series
	Marks                 []Mark
	Rules                 []Rule
	// Band is shaded behind the lines. It may be nil.
	Band *Band
	// Height is in the units of Width. Zero is a usual height.
	Height float64
	// FromZero starts the vertical axis at 0, and leaves room above the lines.
	FromZero bool
}

// Series is N points in the order of x. A point that is not finite leaves a gap.
type Series struct {
	// Name puts the series in the legend. Without a Class it takes the palette's next colour.
	Name, Class string
	N           int
	At          func(i int) (x, y float64)
	Dots        bool
}

// Mark is a fault at a point. One whose Y is not finite has no value to stand at, and is drawn above the axes.
type Mark struct {
	X, Y  float64
	Label string
}

// Band is a range of values.
type Band struct{ Low, High float64 }

func (b Band) String() string {
	if low, high := Number(b.Low), Number(b.High); low != high {
		return low + " to " + high
	}
	return Number(b.Low)
}

// Rule is a level to compare the series with.
type Rule struct {
	Y     float64
	Label string
}

const (
	// MaxSeries bounds the lines of one picture.
	MaxSeries = 64
	// MaxMarks bounds its faults.
	MaxMarks = 20
	// PointBudget is about how many points the lines of one picture have together.
	PointBudget = 4000
)

// thin cuts a series into buckets and keeps each one's lowest and highest
// point and its first gap, so that no spike is lost.
func (s Series) thin(most int) [][2]float64 {
	var points [][2]float64
	width := 1
	if s.N > most {
		width = 2*s.N/most + 1
	}
	for start := 0; start < s.N; start += width {
		gap, lowest, highest := start, start, start
		low, high := math.Inf(1), math.Inf(-1)
		for i := min(start+width, s.N) - 1; i >= start && width > 1; i-- {
			_, y := s.At(i)
			if !Finite(y) {
				gap = i
				continue
			}
			if y < low {
				low, lowest = y, i
			}
			if y > high {
				high, highest = y, i
			}
		}
		first, last := min(gap, lowest, highest), max(gap, lowest, highest)
		previous := -1
		for _, i := range [3]int{first, gap + lowest + highest - first - last, last} {
			if i != previous {
				x, y := s.At(i)
				points, previous = append(points, [2]float64{x, y}), i
			}
		}
	}
	return points
}

// Trace joins points with lines, broken where one is not finite. A point on its own shows as a dot.
func Trace(points [][2]float64, xs, ys Scale, joined bool) (p Outline) {
	down := false
	for _, point := range points {
		switch {
		case !Finite(point[0]) || !Finite(point[1]):
			down = false
		case down:
			p = p.Do('L', xs.At(point[0]), ys.At(point[1]))
		default:
			p, down = p.Dot(xs.At(point[0]), ys.At(point[1])), joined
		}
	}
	return p
}

// tickText has enough digits to tell neighbouring ticks apart in the narrowest range that is drawn.
func tickText(f float64) string {
	if size := math.Abs(f); size == 0 || size >= 1e5 && size < 1e9 {
		return Number(f)
	}
	return strconv.FormatFloat(f, 'g', 6, 64)
}

// Grid adds the lines and numbers of two axes.
func (d *Drawing) Grid(xs, ys Scale, xStep, yStep float64) {
	var lines Outline
	for _, x := range xs.Ticks(xStep) {
		lines = lines.Line(xs.At(x), ys.From, xs.At(x), ys.To)
		d.Write("hv-middle", xs.At(x), ys.From+15, tickText(x))
	}
	for _, y := range ys.Ticks(yStep) {
		lines = lines.Line(xs.From, ys.At(y), xs.To, ys.At(y))
		d.Write("hv-end", min(xs.From, xs.To)-5, ys.At(y)+4, tickText(y))
	}
	d.Add("hv-grid", lines)
}

// Flag adds a fault's cross, with a label on the side that has room.
func (d *Drawing) Flag(x, y float64, label string) {
	d.Add("hv-stroke hv-cross hv-fail", Outline{}.Cross(x, y))
	switch {
	case label == "":
	case x > Width*0.6:
		d.Write("hv-halo hv-fail hv-end", x-9, y+4, label)
	default:
		d.Write("hv-halo hv-fail", x+9, y+4, label)
	}
}

// Margin is the room that the numbers of a vertical axis need.
func (s Scale) Margin(step float64) float64 {
	longest := 2
	for _, tick := range s.Ticks(step) {
		longest = max(longest, len(tickText(tick)))
	}
	return 10 + 7.5*float64(longest)
}

// StepAcross is a step at which the numbers of a horizontal axis do not touch.
func (s Scale) StepAcross() float64 {
	const gap = 40
	return s.Step(max(gap, s.Margin(s.Step(gap))+6))
}

// Figure draws the plot.
func (p Plot) Figure() Figure {
	d := &Drawing{Label: p.Title, Height: cmp.Or(p.Height, 200)}
	shown, marks := p.Series[:min(len(p.Series), MaxSeries)], p.Marks[:min(len(p.Marks), MaxMarks)]
	xs, ys := NewScale(0, Width-14), NewScale(d.Height-36, 22)
	lines := make([][][2]float64, len(shown))
	for i, s := range shown {
		lines[i] = s.thin(min(600, max(80, PointBudget/len(shown))))
		for _, point := range lines[i] {
			xs.Cover(point[0])
			ys.Cover(point[1])
		}
	}
	for _, m := range marks {
		xs.Cover(m.X)
		ys.Cover(m.Y)
	}
	for _, r := range p.Rules {
		ys.Cover(r.Y)
	}
	if p.Band != nil {
		ys.Cover(p.Band.Low)
		ys.Cover(p.Band.High)
	}
	if p.FromZero {
		ys.Cover(0)
		ys.Cover(max(ys.High*1.15, 1))
	}
	xs.Widen()
	ys.Widen()
	yStep := ys.Step(24)
	ys.Low, ys.High = math.Floor(ys.Low/yStep)*yStep, math.Ceil(ys.High/yStep)*yStep
	xs.From = ys.Margin(yStep)
	d.Grid(xs, ys, xs.StepAcross(), yStep)
	d.Write("", 2, 12, p.YLabel)
	d.Write("hv-middle", (xs.From+xs.To)/2, d.Height-4, p.XLabel)

	if b := p.Band; b != nil && Finite(b.Low) && Finite(b.High) {
		d.Add("hv-wash hv-pass", Outline{}.Box(xs.From, ys.At(b.High), xs.To-xs.From, ys.At(b.Low)-ys.At(b.High), 0))
	}
	var legend []Key
	for i, s := range shown {
		class := cmp.Or(s.Class, Colour(i))
		d.Add("hv-stroke "+class, Trace(lines[i], xs, ys, true))
		if s.Dots {
			d.Add("hv-stroke hv-dots "+class, Trace(lines[i], xs, ys, false))
		}
		if s.Name != "" {
			legend = append(legend, Key{class, s.Name})
		}
	}
	p.annotate(d, marks, xs, ys)
	if len(shown) < len(p.Series) {
		p.Title += " Only the first " + strconv.Itoa(MaxSeries) + " lines are drawn."
	}
	return Figure{Drawing: d, Legend: legend, Caption: p.Title}
}

func (p Plot) annotate(d *Drawing, marks []Mark, xs, ys Scale) {
	for _, r := range p.Rules {
		if Finite(r.Y) {
			d.Add("hv-stroke hv-dashed hv-faint", Outline{}.Line(xs.From, ys.At(r.Y), xs.To, ys.At(r.Y)))
			d.Write("hv-halo hv-end", xs.To-2, ys.At(r.Y)-6, r.Label)
		}
	}
	for _, m := range marks {
		x := xs.At(m.X)
		switch {
		case !Finite(m.X):
		case Finite(m.Y):
			d.Flag(x, ys.At(m.Y), m.Label)
		default:
			d.Add("hv-stroke hv-dashed hv-sample hv-fail", Outline{}.Line(x, ys.From, x, ys.To))
			d.Flag(x, ys.To-5, m.Label)
		}
	}
}
