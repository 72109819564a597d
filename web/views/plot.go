package views

import (
	"cmp"
	"math"
	"strconv"

	"github.com/a-h/templ"
)

// plot is a line plot. Its title is its caption and its text equivalent.
type plot struct {
	Title, XLabel, YLabel string
	Series                []series
	Marks                 []mark
	Rules                 []rule
	// Height is in the units of pictureWidth. Zero is a usual height.
	Height float64
	// FromZero starts the vertical axis at 0, and leaves room above the lines.
	FromZero bool
}

// series is N points in the order of x. A point that is not finite leaves a gap.
type series struct {
	// Name puts the series in the legend. Without a Class it takes the palette's next colour.
	Name, Class string
	N           int
	At          func(i int) (x, y float64)
	Dots        bool
}

// mark is a fault at a point. One whose Y is not finite has no value to stand at, and is drawn above the axes.
type mark struct {
	X, Y  float64
	Label string
}

// rule is a level to compare the series with.
type rule struct {
	Y     float64
	Label string
}

// key is an entry of a legend.
type key struct{ class, name string }

const (
	maxSeries = 64
	maxMarks  = 20
	// pointBudget is about how many points the lines of one picture have together.
	pointBudget = 4000
)

// thin cuts a series into buckets and keeps each one's lowest and highest
// point and its first gap, so that no spike is lost.
func (s series) thin(most int) [][2]float64 {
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
			if !finite(y) {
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

// trace joins points with lines, broken where one is not finite. A point on its own shows as a dot.
func trace(points [][2]float64, xs, ys scale, joined bool) (p outline) {
	down := false
	for _, point := range points {
		switch {
		case !finite(point[0]) || !finite(point[1]):
			down = false
		case down:
			p = p.do('L', xs.at(point[0]), ys.at(point[1]))
		default:
			p, down = p.dot(xs.at(point[0]), ys.at(point[1])), joined
		}
	}
	return p
}

// tickText has enough digits to tell neighbouring ticks apart in the narrowest range that is drawn.
func tickText(f float64) string {
	if size := math.Abs(f); size == 0 || size >= 1e5 && size < 1e9 {
		return number(f)
	}
	return strconv.FormatFloat(f, 'g', 6, 64)
}

// grid adds the lines and numbers of two axes.
func (d *drawing) grid(xs, ys scale, xStep, yStep float64) {
	var lines outline
	for _, x := range xs.ticks(xStep) {
		lines = lines.line(xs.at(x), ys.from, xs.at(x), ys.to)
		d.write("hv-middle", xs.at(x), ys.from+15, tickText(x))
	}
	for _, y := range ys.ticks(yStep) {
		lines = lines.line(xs.from, ys.at(y), xs.to, ys.at(y))
		d.write("hv-end", min(xs.from, xs.to)-5, ys.at(y)+4, tickText(y))
	}
	d.add("hv-grid", lines)
}

// flag adds a fault's cross, with a label on the side that has room.
func (d *drawing) flag(x, y float64, label string) {
	d.add("hv-stroke hv-cross hv-fail", outline{}.cross(x, y))
	switch {
	case label == "":
	case x > pictureWidth*0.6:
		d.write("hv-halo hv-fail hv-end", x-9, y+4, label)
	default:
		d.write("hv-halo hv-fail", x+9, y+4, label)
	}
}

// margin is the room that the numbers of a vertical axis need.
func (s scale) margin(step float64) float64 {
	longest := 2
	for _, tick := range s.ticks(step) {
		longest = max(longest, len(tickText(tick)))
	}
	return 10 + 7.5*float64(longest)
}

// stepAcross is a step at which the numbers of a horizontal axis do not touch.
func (s scale) stepAcross() float64 {
	const gap = 40
	return s.step(max(gap, s.margin(s.step(gap))+6))
}

func (p plot) view() templ.Component {
	return later(func() templ.Component {
		d := &drawing{label: p.Title, height: cmp.Or(p.Height, 200)}
		shown, marks := p.Series[:min(len(p.Series), maxSeries)], p.Marks[:min(len(p.Marks), maxMarks)]
		xs, ys := newScale(0, pictureWidth-14), newScale(d.height-36, 22)
		lines := make([][][2]float64, len(shown))
		for i, s := range shown {
			lines[i] = s.thin(min(600, max(80, pointBudget/len(shown))))
			for _, point := range lines[i] {
				xs.cover(point[0])
				ys.cover(point[1])
			}
		}
		for _, m := range marks {
			xs.cover(m.X)
			ys.cover(m.Y)
		}
		for _, r := range p.Rules {
			ys.cover(r.Y)
		}
		if p.FromZero {
			ys.cover(0)
			ys.cover(max(ys.high*1.15, 1))
		}
		xs.settle()
		ys.settle()
		yStep := ys.step(24)
		ys.low, ys.high = math.Floor(ys.low/yStep)*yStep, math.Ceil(ys.high/yStep)*yStep
		xs.from = ys.margin(yStep)
		d.grid(xs, ys, xs.stepAcross(), yStep)
		d.write("", 2, 12, p.YLabel)
		d.write("hv-middle", (xs.from+xs.to)/2, d.height-4, p.XLabel)

		var legend []key
		for i, s := range shown {
			class := cmp.Or(s.Class, colour(i))
			d.add("hv-stroke "+class, trace(lines[i], xs, ys, true))
			if s.Dots {
				d.add("hv-stroke hv-dots "+class, trace(lines[i], xs, ys, false))
			}
			if s.Name != "" {
				legend = append(legend, key{class, s.Name})
			}
		}
		p.annotate(d, marks, xs, ys)
		if len(shown) < len(p.Series) {
			p.Title += " Only the first " + strconv.Itoa(maxSeries) + " lines are drawn."
		}
		return figure(d, legend, p.Title)
	})
}

func (p plot) annotate(d *drawing, marks []mark, xs, ys scale) {
	for _, r := range p.Rules {
		if finite(r.Y) {
			d.add("hv-stroke hv-dashed hv-faint", outline{}.line(xs.from, ys.at(r.Y), xs.to, ys.at(r.Y)))
			d.write("hv-halo hv-end", xs.to-2, ys.at(r.Y)-6, r.Label)
		}
	}
	for _, m := range marks {
		x := xs.at(m.X)
		switch {
		case !finite(m.X):
		case finite(m.Y):
			d.flag(x, ys.at(m.Y), m.Label)
		default:
			d.add("hv-stroke hv-dashed hv-sample hv-fail", outline{}.line(x, ys.from, x, ys.to))
			d.flag(x, ys.to-5, m.Label)
		}
	}
}
