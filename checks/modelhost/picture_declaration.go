package modelhost

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// replies lists the bodies of the documents and of the successful exchanges that have a role.
func replies(t *checks.Transcript, documentRole, exchangeRole string) []*checks.Body {
	var bodies []*checks.Body
	for _, d := range t.Documents {
		if d.Role == documentRole {
			bodies = append(bodies, d.Body)
		}
	}
	for _, x := range t.ByRole(exchangeRole) {
		if x.Body() != nil && x.Response.Status/100 == 2 {
			bodies = append(bodies, x.Body())
		}
	}
	return slices.DeleteFunc(bodies, func(b *checks.Body) bool { return b.Value().Kind() != wire.Map })
}

func declarationPanel(t *checks.Transcript) []picture.Panel {
	const most = 4
	var panels []picture.Panel
	bodies := slices.DeleteFunc(replies(t, RoleDeclaration, RoleHealth), func(b *checks.Body) bool {
		other, _ := spec.NotADeclaration(b.Value())
		return other != "" || len(b.Data) > spec.MaxDeclaration
	})
	bodies = slices.CompactFunc(bodies, func(a, b *checks.Body) bool { return slices.Equal(a.Data, b.Data) })
	for i, body := range bodies[:min(len(bodies), most)] {
		panel := picture.Panel{ID: "declaration" + strconv.Itoa(i), Title: "What this declaration asks for", Heavy: len(body.Data) > picture.HeavyInput}
		if len(bodies) > 1 {
			panel.Title = "What " + picture.Plain(body.Source.Name, 80) + " asks for"
		}
		panel.Draw = func() picture.Part {
			health := spec.ReviewHealth(body.Value(), spec.Setting{ReplanEvery: t.Options.ReplanEvery, NoEdits: true})
			d := declared{health, body.Value(), t.Options.ReplanEvery}
			return picture.Group{picture.Row{d.cameras(), d.timeline()}, d.fields()}
		}
		panels = append(panels, panel)
	}
	return panels
}

// declared is a declaration, with the replanning interval in ticks that it is judged against.
type declared struct {
	*spec.Health
	doc    wire.Value
	replan int
}

func (d declared) observed(name string) wire.Value {
	return d.doc.Get("capabilities", "observation", name)
}

// faulty reports whether a failure lies at a path, or under it.
func (d declared) faulty(path string) bool {
	all := slices.Concat(d.Shape.List, d.Observation.List, d.Horizon.List, d.SampleCounts.List, d.Rig.List)
	return slices.ContainsFunc(all, func(f *contract.Finding) bool {
		rest, under := strings.CutPrefix(f.Path, path)
		return f.Level == contract.Fail && under && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}

// fact words a field: as the loop reads it, or as it was sent if it is invalid.
func (d declared) fact(name, path, meaning string) picture.Fact {
	switch v := d.doc.Get(strings.Split(path, ".")...); {
	case d.faulty(path) || meaning == "":
		return picture.Fact{Name: name, Value: v.String(), Note: picture.Invalid}
	case !v.Exists() || v.Kind() == wire.Null:
		return picture.Fact{Name: name, Value: meaning, Note: "default"}
	}
	return picture.Fact{Name: name, Value: meaning}
}

func seconds(ticks int) string { return picture.Number(spec.Seconds(ticks)) + " s" }

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (d declared) fields() picture.Part {
	const observation, listed = "capabilities.observation.", 8
	var frames string
	if count := len(d.Offsets); count > listed {
		frames = fmt.Sprintf("%d per camera, from %s to 0", count, seconds(d.Offsets[0]))
	} else if count > 0 {
		var times []string
		for _, offset := range d.Offsets {
			times = append(times, picture.Number(spec.Seconds(offset)))
		}
		frames = fmt.Sprintf("%d per camera, at %s\u00a0s", count, strings.Join(times, ", "))
	}
	history, adoption := d.EgoHistory, either(d.AdoptLater == 0, "at once", "the first at once, later ones after "+seconds(d.AdoptLater))
	list := []picture.Fact{
		d.fact("Family", "family", picture.Plain(d.doc.Get("family").Text(), 200)),
		d.fact("Camera profile", "camera_profile", d.Profile),
		d.fact("Frames", observation+"frameHistoryOffsetsS", frames),
	}
	// Without an observation the run is refused, so none of its defaults is in force.
	if d.doc.Get("capabilities", "observation").Kind() == wire.Map {
		list = append(list,
			d.fact("Encoding", observation+"frameEncoding", "JPEG"),
			d.fact("Ego history", observation+"egoHistoryS", seconds(history)+", "+checks.Plural(history+1, "pose")),
			d.fact("Route", observation+"requiresRoute", either(d.RequiresRoute, "sent with each decision", "not sent")),
			d.fact("Lens distortion", observation+"renderOverrides", either(d.observed("renderOverrides").Len() > 0, "off", "on")),
			d.fact("Plans steer", observation+"planAdoptDelayS", adoption))
	}
	plans := d.fact("Plans per answer", "samples.session", strconv.FormatInt(max(d.Samples, 1), 10))
	if d.Samples < 0 {
		plans = d.fact(plans.Name, "samples", "")
	}
	list = append(list,
		d.fact("Horizon", "horizon_s", picture.Number(d.HorizonS)+" s"), plans,
		d.fact("Rig", "capabilities.rig", either(d.doc.Get("capabilities", "rig", "definition").Len() > 0, "must equal the declared one", "any")))
	half := len(list) / 2
	return picture.Row{picture.Facts(list[:half]), picture.Facts(list[half:])}
}

// camera is one of the rig's seven. Angles are in degrees, and the bearing is
// clockwise from straight ahead. The label's place is in pixels from the car.
type camera struct {
	name                 string
	field, bearing       float64
	x, y, labelX, labelY float64
}

var rigCameras = [...]camera{
	{"cross left", 120, -75, -17, -14, -122, -30},
	{"front wide", 120, 0, 0, -24, -72, -100},
	{"cross right", 120, 75, 17, -14, 122, -30},
	{"rear left", 70, -140, -17, 14, -105, 72},
	{"rear tele", 30, 180, 0, 40, 0, 110},
	{"rear right", 70, 140, 17, 14, 105, 72},
	{"front tele", 30, 0, 0, -24, 66, -122},
}

func (d declared) cameras() picture.Part {
	const centreX, centreY = picture.Width / 2, 138
	canvas := &picture.Drawing{Height: 200}
	var names []string
	for _, id := range d.Cameras {
		c := rigCameras[id]
		x, y, reach := centreX+c.x, centreY+c.y, 62.0
		if c.field <= 30 {
			reach = 106
		}
		sinA, cosA := math.Sincos((c.bearing - c.field/2) * math.Pi / 180)
		sinB, cosB := math.Sincos((c.bearing + c.field/2) * math.Pi / 180)
		edge := picture.Outline{}.Line(x, y, x+reach*sinA, y-reach*cosA)
		canvas.Add("hv-wash "+picture.Colour(id), edge.Do('A', reach, reach, 0, 0, 1, x+reach*sinB, y-reach*cosB).Do('z'))
		canvas.Write("hv-middle "+picture.Colour(id), centreX+c.labelX, centreY+c.labelY, fmt.Sprintf("%d %s", id, c.name))
		canvas.Write("hv-middle", centreX+c.labelX, centreY+c.labelY+13, picture.Number(c.field)+"°")
		canvas.Height = max(canvas.Height, centreY+c.labelY+20)
		names = append(names, fmt.Sprintf("%d %s (%g°)", id, c.name, c.field))
	}
	drawCar(canvas, centreX, centreY, 18)
	for _, id := range d.Cameras {
		canvas.Add("hv-stroke hv-dots "+picture.Colour(id), picture.Outline{}.Dot(centreX+rigCameras[id].x, centreY+rigCameras[id].y))
	}
	if names == nil {
		canvas.Label = "The car has no cameras, since camera_profile names no known profile."
		canvas.Write("hv-middle hv-fail", centreX, 70, "✕ no known camera_profile")
		return picture.Figure{Drawing: canvas, Caption: canvas.Label}
	}
	canvas.Label = "The cameras of " + d.Profile + " around the car: " + strings.Join(names, ", ") + "."
	caption := checks.Plural(len(names), "camera") + ", seen from above. The fields of view are true; the mounting is schematic."
	return picture.Figure{Drawing: canvas, Caption: caption}
}
