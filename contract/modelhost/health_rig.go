package modelhost

import (
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// CamerasText writes camera indices as a declaration would: [0, 1, 2].
func CamerasText(ids []int) string { return strings.ReplaceAll(ndarray.ShapeText(ids...), ",", ", ") }

// optionalObject reports whether v is an object, and warns if it is anything but that or absent.
func optionalObject(fs *contract.Findings, v wire.Value, example string) bool {
	switch v.Kind() {
	case wire.Absent, wire.Map:
	case wire.Null:
		contract.NullForAbsent(fs, contract.Warn, v)
	default:
		fs.Warn(v, "should be an object, not %s: the real run may refuse it", describe(v)).WithFix("Write " + example + ", or omit it.")
	}
	return v.Kind() == wire.Map
}

// cameras only warns, since the loop takes its cameras from the profile.
func (h *Health) cameras(doc wire.Value, requested []int) {
	if h.Cameras == nil {
		return
	}
	fs, wanted := &h.CameraSet, CamerasText(h.Cameras)
	cameras := doc.Get("capabilities", "cameras")
	optionalObject(fs, cameras, `{"required": `+wanted+"}")
	switch required := cameras.Get("required"); {
	case required.Kind() == wire.Null:
		contract.NullForAbsent(fs, contract.Warn, required)
	case required.Exists() && !IsCameraSet(required, h.Cameras):
		fs.Warn(required, "should list the cameras of %s, %s, each once and as an integer, not %s: the loop renders the profile's cameras whatever this says",
			h.Profile, wanted, describe(required)).
			WithFix("Write " + wanted + ", or declare the profile that has your cameras.")
	}
	if requested != nil && !slices.Equal(slices.Sorted(slices.Values(requested)), h.Cameras) {
		fs.Warn(wire.Value{}, "--camera-ids %s differs from the cameras of %s, %s: "+
			"the profile fixes the session's cameras", CamerasText(requested), h.Profile, wanted).
			WithFix("Leave out --camera-ids, or declare the profile that has those cameras.")
	}
}

// IsCameraSet reports whether list holds exactly the sorted cameras, as integers in any order.
func IsCameraSet(list wire.Value, cameras []int) bool {
	if list.Len() != len(cameras) {
		return false
	}
	var ids []int
	for _, item := range list.Items() {
		id, isInt := item.Int()
		if !isInt {
			return false
		}
		ids = append(ids, int(id))
	}
	slices.Sort(ids)
	return slices.Equal(ids, cameras)
}

func (h *Health) rig(rig, fitted wire.Value) {
	fs, definition := &h.Rig, rig.Get("definition")
	switch {
	case !optionalObject(fs, rig, `{"definition": {…}}`) || !definition.Exists():
	case definition.Kind() == wire.Null:
		contract.NullForAbsent(fs, contract.Warn, definition)
	case definition.Kind() != wire.Map:
		fs.Fail(definition, "must be an object, not %s: it is compared with the rendered rig", describe(definition)).
			WithFix("Send the calibrated rig itself, not its name or its text.")
	case fitted.Exists():
		compareRigs(fs, definition, fitted)
	}
}

func compareRigs(fs *contract.Findings, declared, fitted wire.Value) {
	d := wire.Diff(declared, fitted)
	if d == nil {
		return
	}
	const reason = "the rendered rig must equal the declared one"
	var f *contract.Finding
	switch _, finite := d.A.Finite(); {
	case d.A.Kind() == wire.Float && !finite && d.A.Format() == wire.JSON:
		return // reported as not finite
	case !d.A.Exists():
		f = fs.Fail(declared, "lacks %s, which --rig has: %s", d.B.Path(), reason)
	case !d.B.Exists():
		f = fs.Fail(d.A, "is not in --rig: %s", reason)
	default:
		f = fs.Fail(d.A, "is %s, and --rig has %s: %s", d.A, d.B, reason)
	}
	f.WithFix("Declare the rig that is fitted for the run, or fit the declared one.").EndsRunWith(errRig)
}
