package draw

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

const (
	maxMoments = 3
	maxCameras = 8
	// maxImageBytes is for all the images of the panel together.
	maxImageBytes = 3 << 20
)

// Cameras shows each camera as the server would decode it. The panel starts closed if hostcheck made the pictures.
func (r Run) Cameras() []picture.Panel {
	list := r.those(func(d checks.Decision) bool { return len(d.Observation.Images) > 0 })
	if len(list) == 0 {
		return nil
	}
	panel := picture.Panel{ID: "cameras", Title: "What the model saw", Folded: !slices.ContainsFunc(list, isTheirs)}
	about := "Each picture is read as RGB, with its first row at the top. Look for swapped colours, a flip, or a view under another's key."
	shown := r.moments(list)
	if panel.Folded {
		about, shown = "These are hostcheck's own test pictures.", list[:1]
	}
	if len(shown) < len(list) {
		about += fmt.Sprintf(" Shown: %d of %d requests.", len(shown), len(list))
	}
	panel.Heavy = slices.ContainsFunc(shown, func(d checks.Decision) bool {
		return d.Request != nil && len(d.Request.Data) > picture.HeavyInput
	})
	panel.Draw = func() picture.Part {
		parts, room := picture.Stack{picture.Note(about)}, budget(maxImageBytes)
		for _, d := range shown {
			parts = append(parts, picture.Heading(picture.Plain(d.Label, 200)), moment(d.Observation, &room))
		}
		return append(parts, r.LeftOut())
	}
	return []picture.Panel{panel}
}

// moments picks the first decision, the last, and between them one with a finding or else the middle one.
func (r Run) moments(list []checks.Decision) []checks.Decision {
	if len(list) <= maxMoments {
		return list
	}
	faulty := map[*checks.Body]bool{}
	for _, f := range r.Report.Findings() {
		faulty[f.Body] = f.Body != nil
	}
	between := list[1 : len(list)-1]
	i := slices.IndexFunc(between, func(d checks.Decision) bool { return faulty[d.Request] })
	if i < 0 {
		i = len(between) / 2
	}
	return []checks.Decision{list[0], between[i], list[len(list)-1]}
}

// budget is the bytes that are left for images.
type budget int

// admit gives a part back, with a note in place of each image that there is no room for.
func (b *budget) admit(part picture.Part) picture.Part {
	switch part := part.(type) {
	case picture.Group:
		for i := range part {
			part[i] = b.admit(part[i])
		}
	case picture.Image:
		if len(part.Data) > int(*b) {
			return picture.Note(part.Label + ": left out for its size, " + picture.Size(len(part.Data)) + ".")
		}
		*b -= budget(len(part.Data))
	}
	return part
}

// moment sets the cameras of one observation side by side, and its words below.
func moment(o decision.Observation, room *budget) picture.Part {
	var gallery picture.Gallery
	images := newest(o.Images)
	for _, image := range images[:min(len(images), maxCameras)] {
		gallery = append(gallery, room.admit(decode(image)))
	}
	parts := picture.Group{gallery}
	if len(images) > maxCameras {
		parts = append(parts, picture.Note("And "+checks.Plural(len(images)-maxCameras, "more camera")+"."))
	}
	var texts picture.Facts
	for _, text := range o.Texts[:min(len(o.Texts), 4)] {
		texts = append(texts, picture.Fact{Name: picture.Plain(text.Key.String(), 80), Value: "“" + picture.Plain(text.Text, 300) + "”"})
	}
	if texts != nil {
		parts = append(parts, texts)
	}
	return parts
}

// newest keeps the latest frame of each camera, for a wire that sends a history.
func newest(images []decision.Image) (kept []decision.Image) {
	for _, image := range images {
		i := slices.IndexFunc(kept, func(other decision.Image) bool { return slices.Equal(other.Key, image.Key) })
		switch {
		case i < 0:
			kept = append(kept, image)
		case image.TimeS == nil || kept[i].TimeS == nil || *image.TimeS >= *kept[i].TimeS:
			kept[i] = image
		}
	}
	return kept
}

// decode is a camera's picture, labelled by its key and by how it was read.
func decode(image decision.Image) picture.Part {
	label := picture.Plain(image.Key.String(), 80)
	if image.Pixels == nil {
		return picture.FileImage(image.File, label)
	}
	pixels := *image.Pixels
	layout, isImage := picture.LayoutOf(pixels.Shape)
	if !isImage {
		return picture.Note(label + ": the shape " + picture.Plain(pixels.String(), 80) + " is not that of a picture.")
	}
	data, how := toBytes(pixels, layout.Shown())
	kind := "lists"
	if pixels.DType != "" {
		kind = pixels.DType
	}
	return layout.Images(data, label+": "+kind+" "+picture.Plain(pixels.String(), 80)+how)
}

// toBytes casts the first count numbers to uint8 as policies do: floats are multiplied by 255,
// and what does not fit a byte wraps around. how says what that did to them.
func toBytes(n decision.Numbers, count int) (data []byte, how string) {
	if n.DType == "uint8" {
		return n.Data, ""
	}
	factor, wraps := 1.0, false
	if isFloat(n) {
		factor, how = 255, ", taken as 0 to 1"
	}
	data = make([]byte, 0, count)
	for cell := range n.Cells {
		if len(data) == count {
			break
		}
		value := math.Trunc(cell.Number * factor)
		wraps = wraps || value < 0 || value > 255
		if !(math.Abs(value) < math.MaxInt32) {
			value = 0
		}
		data = append(data, byte(int32(value)))
	}
	if wraps {
		how += ", so values out of range wrap around"
	}
	return data, how
}

// isFloat reports whether np.asarray would give floats.
func isFloat(n decision.Numbers) bool {
	if n.DType != "" {
		return strings.Contains(n.DType, "float")
	}
	first := n.Value
	for first.Kind() == wire.Array {
		first = first.At(0)
	}
	if packed, isPacked := ndarray.Read(first); isPacked {
		return strings.Contains(packed.DType, "float")
	}
	return first.Kind() == wire.Float || n.Find(func(_ int, number float64) bool { return number != math.Trunc(number) }).Count > 0
}
