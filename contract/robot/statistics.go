package robot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"hostcheck/contract/wire"
)

// statistics reads lists of equal length under mean, std, min, max, q01 and q99, any of which may be absent.
func (r *reader) statistics(stats wire.Value) []Joint {
	lists, width := map[string][]float64{}, 0
	for _, name := range []string{"mean", "std", "min", "max", "q01", "q99"} {
		v := stats.Get(name)
		if !v.Exists() || v.Kind() == wire.Null {
			continue
		}
		list, areNumbers := v.Floats(nil)
		if lone, isLone := v.Float(); isLone {
			list, areNumbers = []float64{lone}, true
		}
		switch {
		case !areNumbers || len(list) == 0:
			r.fail(v, "must be a list of numbers, not %s", v)
		case len(list) > MaxJoints:
			r.fail(v, "is past hostcheck's limit of %d joints", MaxJoints)
		case width > 0 && len(list) != width:
			r.fail(v, "has a length of %d, and the lists beside it have %d", len(list), width)
		case slices.ContainsFunc(list, isUnusable):
			bad := v.At(slices.IndexFunc(list, isUnusable))
			r.fail(bad, "is %s, which no policy can normalise by: compute the statistics again", bad)
		}
		lists[name], width = list, len(list)
	}
	if width == 0 {
		r.fail(stats, "has none of mean, std, min, max, q01 and q99")
	}
	if r.err != nil {
		return nil
	}
	columns := make([]Joint, width)
	for i := range columns {
		if lists["min"] != nil && lists["max"] != nil {
			columns[i].Range = r.interval(stats, lists["min"][i], lists["max"][i])
		}
		if low, high := lists["q01"], lists["q99"]; low != nil && high != nil {
			// Quantiles from a histogram may cross by a rounding error.
			columns[i].Quantiles = &Interval{min(low[i], high[i]), max(low[i], high[i])}
		}
		if lists["mean"] != nil && lists["std"] != nil {
			columns[i].Mean, columns[i].Std = new(lists["mean"][i]), new(math.Abs(lists["std"][i]))
		}
	}
	return columns
}

func isUnusable(x float64) bool { return !(math.Abs(x) <= maxNumber) }

func (r *reader) interval(at wire.Value, low, high float64) *Interval {
	if low > high {
		r.fail(at, "has a least value, %g, above its greatest, %g", low, high)
	}
	return &Interval{low, high}
}

func setStatistics(joints, from []Joint) {
	for i := range min(len(joints), len(from)) {
		j, f := &joints[i], from[i]
		j.Range, j.Quantiles = cmp.Or(f.Range, j.Range), cmp.Or(f.Quantiles, j.Quantiles)
		j.Mean, j.Std = cmp.Or(f.Mean, j.Mean), cmp.Or(f.Std, j.Std)
	}
}

// pool merges the statistics of several episodes or datasets, all of one width.
type pool struct {
	columns []Joint
	frames  float64
}

func (p *pool) add(columns []Joint, frames float64) {
	if p.columns == nil {
		p.columns, p.frames = columns, frames
		return
	}
	p.frames += frames
	share := frames / p.frames
	for i, next := range columns {
		all := &p.columns[i]
		all.Range, all.Quantiles = hull(all.Range, next.Range), hull(all.Quantiles, next.Quantiles)
		if all.Mean == nil || next.Mean == nil {
			continue
		}
		shift := *next.Mean - *all.Mean
		variance := (1-share)**all.Std**all.Std + share**next.Std**next.Std + share*(1-share)*shift*shift
		all.Mean, all.Std = new(*all.Mean+share*shift), new(math.Sqrt(variance))
	}
}

func hull(a, b *Interval) *Interval {
	if a == nil || b == nil {
		return nil
	}
	return new(a.Hull(*b))
}

// usedWidth leaves out the padding at the end: zeros, whose quantiles a histogram puts at 1e-10, or a mean of 0 with a deviation of 1.
func usedWidth(columns []Joint) int {
	const paddedWidth = 32
	for i, column := range slices.Backward(columns) {
		band, _ := column.Band()
		isNeutral := column.Mean != nil && *column.Mean == 0 && *column.Std == 1 && len(columns) >= paddedWidth
		if max(-band.Low, band.High) > 1e-8 && !isNeutral {
			return i + 1
		}
	}
	return 0
}

// readNormStats reads a checkpoint's statistics, which are of what the model sees and not of what the wire carries.
func (r *reader) readNormStats(file wire.Value) {
	all := r.need(file, "norm_stats")
	state, actions := all.Get("state"), cmp.Or(all.Get("actions"), all.Get("action"))
	if !state.Exists() && !actions.Exists() {
		r.fail(all, `has neither "state" nor "actions"`)
	}
	if state.Exists() {
		r.addModelStatistics(state, r.statistics(state), false, true)
	}
	if actions.Exists() {
		r.addModelStatistics(actions, r.statistics(actions), true, true)
	}
}

// addModelStatistics gives a checkpoint's statistics to the vector that they are of. The dataset's own come first.
func (r *reader) addModelStatistics(at wire.Value, columns []Joint, ofAction, transformed bool) {
	used := usedWidth(columns)
	if used == 0 { // zeros stand for a state that the model does not take
		return
	}
	fits := func(v Vector) bool { return used <= v.Width() && v.Width() <= len(columns) }
	v, key := r.Action, "action"
	if !ofAction {
		v, key = nil, "state"
		if len(r.State) > 0 && (isMainState(r.State[0].Key) || fits(r.State[0])) {
			v = &r.State[0]
		}
	}
	switch {
	case v == nil:
		if !transformed {
			used = len(columns)
		}
		v = r.addVector(at, key, used, ofAction)
		if used < len(columns) {
			v.PaddedTo = len(columns)
		}
	case !fits(*v):
		r.atOdds(at, used, v)
		return
	}
	if !slices.ContainsFunc(v.Joints, hasBand) {
		setStatistics(v.Joints, columns)
		v.Transformed = transformed
	}
}

func hasBand(j Joint) bool {
	_, known := j.Band()
	return known
}

// readOpenVLA reads the statistics of one dataset, or of several by name.
func (r *reader) readOpenVLA(file wire.Value) {
	var names []string
	var datasets []wire.Value
	for name, dataset := range file.Entries() {
		if !isOpenVLADataset(dataset) {
			continue
		}
		names = append(names, wire.Quote(name.Text()))
		if r.Dataset == "" || r.Dataset == name.Text() {
			datasets = append(datasets, dataset)
		}
	}
	listed := strings.Join(names[:min(len(names), 40)], ", ")
	switch {
	case isOpenVLADataset(file):
		datasets = []wire.Value{file}
	case len(datasets) == 0:
		r.failAt(wire.Join("", r.Dataset), "is missing, and the profile names that dataset: there are %s", listed)
		return
	}
	const choose = `name one in a profile: {"` + versionKey + `": 1, "dataset": "NAME"}`
	actions, alike := r.poolDatasets(datasets, "action")
	if !alike {
		r.failAt("action", "differs in width between the datasets %s: %s", listed, choose)
	}
	if len(datasets) > 1 {
		r.note("the ranges span all of the datasets %s; to narrow them, %s", listed, choose)
	}
	r.addModelStatistics(datasets[0].Get("action"), actions, true, false)
	for _, key := range []string{"proprio", "state"} {
		state, _ := r.poolDatasets(datasets, key)
		r.addModelStatistics(datasets[0].Get(key), state, false, false)
	}
}

// poolDatasets merges one field of the datasets, if they all have it at one width.
func (r *reader) poolDatasets(datasets []wire.Value, key string) (columns []Joint, alike bool) {
	var all pool
	for _, dataset := range datasets {
		if !dataset.Get(key).Exists() {
			return nil, false
		}
		next := r.statistics(dataset.Get(key))
		if r.err != nil || all.columns != nil && len(next) != len(all.columns) {
			return nil, false
		}
		all.add(next, 1)
	}
	return all.columns, true
}
