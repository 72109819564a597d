package robot

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/contract/wire"
)

var versions = []string{"v2.0", "v2.1", "v3.0"}

const (
	minRateHz = 0.001
	maxRateHz = 100000
)

func isAction(key string) bool { return key == "action" || key == "actions" }

// isInput tells what a policy may be shown from a dataset's bookkeeping and its other kinds of action.
func isInput(key string) bool {
	others := []string{"action", "actions", "timestamp", "timestamps", "index", "next", "reward", "done", "annotation", "is"}
	return key != "" && !slices.ContainsFunc(words(key), func(word string) bool { return slices.Contains(others, word) })
}

func (r *reader) readInfo(info wire.Value) {
	r.info = r.file
	if version := r.need(info, "codebase_version"); !slices.Contains(versions, version.Text()) {
		r.fail(version, "is %s, and hostcheck reads %s: convert the dataset, or write a profile", version, strings.Join(versions, ", "))
	}
	fps := r.need(info, "fps")
	r.RateHz, _ = fps.Finite()
	if !(r.RateHz >= minRateHz && r.RateHz <= maxRateHz) {
		r.fail(fps, "must be a number of frames a second, not %s", fps)
	}
	r.Name = r.text(info.Get("robot_type"))
	features := r.need(info, "features")
	r.listed = features
	if features.Kind() != wire.Map {
		r.fail(features, "must be an object, not %s", features)
	}
	for name, feature := range features.Entries() {
		key, dtype := r.text(name), r.need(feature, "dtype").Text()
		switch {
		case r.err != nil:
			return
		case key != "" && (dtype == "video" || dtype == "image"):
			r.readCamera(key, feature)
		case dtype == "bool" || dtype == "string":
		case !strings.Contains(dtype, "float") && !strings.Contains(dtype, "int"):
			r.note("%s is left out, since hostcheck does not know its dtype, %s", wire.Quote(key), feature.Get("dtype"))
		case isAction(key) || isInput(key):
			r.readVector(key, feature)
		}
	}
	if r.Action == nil {
		r.note(`no feature is named "action", so the actions are not described: a profile can do that`)
	}
}

func (r *reader) readCamera(key string, feature wire.Value) {
	shape := r.need(feature, "shape")
	if shape.Kind() != wire.Array || shape.Len() < 2 || shape.Len() > 3 {
		r.fail(shape, "must be a height, a width and channels, not %s", shape)
	}
	var sizes [3]int
	for i := range min(shape.Len(), len(sizes)) {
		sizes[i] = r.whole(shape.At(i), 1, MaxSide)
	}
	camera := r.addCamera(feature, key)
	camera.Height, camera.Width = sizes[0], sizes[1]
	if sizes[0] <= 4 && sizes[2] > 4 { // channels first, whatever its names say
		camera.Height, camera.Width = sizes[1], sizes[2]
	}
}

func (r *reader) readVector(key string, feature wire.Value) {
	shape := r.need(feature, "shape")
	if shape.Kind() != wire.Array {
		r.fail(shape, "must be a list of sizes, not %s", shape)
	}
	size, _ := shape.At(0).Float()
	if shape.Len() != 1 || size > MaxJoints && !isAction(key) && !isMainState(key) {
		return // a matrix, a point cloud or an embedding
	}
	v := r.addVector(feature, key, r.whole(shape.At(0), 1, MaxJoints), isAction(key))
	names := r.jointNames(feature.Get("names"))
	if len(names) != v.Width() {
		if len(names) > 1 { // a single name is that of the axis
			r.note("%s has %d names for %d columns, so they are not used", wire.Quote(key), len(names), v.Width())
		}
		return
	}
	for i, name := range names {
		v.Joints[i].Name = name
	}
}

// jointNames reads ["a","b"], [["a","b"]], {"motors":["a","b"]} and {"a":0,"b":1}.
func (r *reader) jointNames(v wire.Value) (names []string) {
	if v.Kind() == wire.String {
		return []string{r.text(v)}
	}
	for _, item := range v.Items() {
		names = append(names, r.jointNames(item)...)
	}
	byColumn := map[int64]string{}
	for key, value := range v.Entries() {
		if column, isColumn := value.Int(); isColumn {
			byColumn[column] = r.text(key)
		}
		names = append(names, r.jointNames(value)...)
	}
	for column := range int64(len(byColumn)) {
		names = append(names, byColumn[column])
	}
	return names
}

func (r *reader) readStats(stats wire.Value) {
	r.eachFeature(stats, func(v *Vector, columns []Joint, _ wire.Value) { setStatistics(v.Joints, columns) })
}

func (r *reader) readEpisodeStats(file File) {
	pools := map[string]*pool{}
	for episode := range r.lines(file) {
		r.eachFeature(r.need(episode, "stats"), func(v *Vector, columns []Joint, stats wire.Value) {
			if pools[v.Key] == nil {
				pools[v.Key] = &pool{}
			}
			frames, _ := stats.Get("count").At(0).Finite()
			pools[v.Key].add(columns, min(max(frames, 1), maxNumber))
		})
	}
	for key, all := range pools {
		if r.err == nil {
			setStatistics(r.vector(key).Joints, all.columns)
		}
	}
}

// eachFeature visits the statistics of each vector. Without info.json, they are what declares it.
func (r *reader) eachFeature(features wire.Value, visit func(v *Vector, columns []Joint, stats wire.Value)) {
	for name, stats := range features.Entries() {
		key := r.text(name)
		v, first := r.vector(key), stats.Get("mean").At(0)
		switch {
		case r.err != nil:
			return
		case v != nil:
		case r.info != "" && (isAction(key) || isMainState(key)) && first.Kind() != wire.Array:
			r.fail(stats, "is no feature of %s: the two are not of one dataset", r.info)
			return
		case r.info != "", !isAction(key) && !isInput(key), !isStatistics(stats):
			continue
		case first.At(0).Kind() == wire.Array: // a picture has one mean for each channel, as [3,1,1]
			r.addCamera(stats, key)
			continue
		case first.Kind() == wire.Array, stats.Get("mean").Len() > MaxJoints && !isAction(key) && !isMainState(key):
			continue
		}
		columns := r.statistics(stats)
		if v == nil {
			v = r.addVector(stats, key, len(columns), isAction(key))
		}
		if len(columns) != v.Width() {
			r.atOdds(stats, len(columns), v)
		}
		if r.err == nil {
			visit(v, columns, stats)
		}
	}
}

// readTasks takes the first task as the prompt, from tasks.jsonl or episodes.jsonl.
func (r *reader) readTasks(file File) {
	for line := range r.lines(file) {
		task := line.Get("tasks").At(0)
		if !line.Get("tasks").Exists() {
			task = r.need(line, "task")
		}
		r.Prompt = r.text(task)
		if r.Prompt != "" {
			return
		}
	}
}

// readModality reads GR00T's names for the cameras, and for slices of the state and the action.
func (r *reader) readModality(modality wire.Value) {
	for name, part := range modality.Get("state").Entries() {
		r.readPart(r.text(name), part, false)
	}
	for name, part := range modality.Get("action").Entries() {
		r.readPart(r.text(name), part, true)
	}
	for name, video := range modality.Get("video").Entries() {
		alias, key := r.text(name), r.text(video.Get("original_key"))
		switch {
		case key != "":
		case r.camera(alias) != nil:
			key = alias
		default:
			key = "observation.images." + alias
		}
		if r.info != "" && r.camera(key) == nil {
			r.fail(video, "is the camera %s, which %s does not have", wire.Quote(key), r.info)
		}
		r.addCamera(video, key).Alias = alias
	}
}

func (r *reader) readPart(name string, part wire.Value, ofAction bool) {
	start := r.whole(r.need(part, "start"), 0, MaxJoints-1)
	end := r.whole(r.need(part, "end"), start+1, MaxJoints)
	key := r.text(part.Get("original_key"))
	switch {
	case r.err != nil:
		return
	case key != "":
	case ofAction && r.Action != nil:
		key = r.Action.Key
	case ofAction:
		key = "action"
	case len(r.State) > 0 && isMainState(r.State[0].Key):
		key = r.State[0].Key
	default:
		key = "observation.state"
	}
	v := r.vector(key)
	switch {
	case ofAction && !isAction(key):
		return // the actions lie in several features, whose order on the wire is unknown
	case v == nil && r.listed.Get(key).Exists():
		return // a feature that is not read, such as a matrix
	case v == nil && r.info != "":
		r.fail(part, "is a slice of %s, which %s does not have", wire.Quote(key), r.info)
		return
	case v == nil:
		v = r.addVector(part, key, end, ofAction)
	case end > v.Width() && r.origin[key] != r.file:
		r.fail(part.Get("end"), "is %d, but %s is %d wide in %s", end, wire.Quote(key), v.Width(), r.origin[key])
		return
	case len(v.Parts) == MaxJoints:
		r.fail(part, "is past hostcheck's limit of %d parts", MaxJoints)
	}
	v.Joints = append(v.Joints, make([]Joint, max(0, end-v.Width()))...)
	v.Parts = append(v.Parts, Part{name, start, end})
	for i := start; i < end; i++ {
		switch {
		case v.Joints[i].Name != "":
		case end-start == 1:
			v.Joints[i].Name = name
		default:
			v.Joints[i].Name = fmt.Sprintf("%s[%d]", name, i-start)
		}
	}
}
