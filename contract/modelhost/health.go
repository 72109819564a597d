package modelhost

import (
	"cmp"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// MaxDeclaration is hostcheck's limit on the bytes of a declaration.
const MaxDeclaration = 8 << 20

// Declaration is what a /healthz document asks for, with the defaults filled
// in. A field whose value is invalid is left at zero. Times are in ticks of 0.1 s.
type Declaration struct {
	Profile string
	Cameras []int
	// Offsets are those of the frame window, oldest first.
	Offsets       []int
	RequiresRoute bool
	EgoHistory    int
	AdoptLater    int
	// HorizonS is in seconds.
	HorizonS float64
	// Samples is samples.session, or 0 if that is undeclared, or -1 if invalid.
	Samples int64
}

// Setting is what a declaration is judged against.
type Setting struct {
	ReplanEvery int        // ticks
	CameraIDs   []int      // nil if not given
	Rig         wire.Value // absent if not given
	// NoEdits leaves the findings without edits, each of which costs one more review.
	NoEdits bool
}

// Health is a declaration's findings, by the check that owns them.
type Health struct {
	Declaration
	Shape, Observation, Horizon, CameraSet, SampleCounts, Rig contract.Findings
	// NearMisses are unknown keys that were probably meant as known ones. The
	// contract allows them, so they are advice.
	NearMisses contract.Findings
}

func (h *Health) parts() []*contract.Findings {
	return []*contract.Findings{&h.Shape, &h.Observation, &h.Horizon, &h.CameraSet, &h.SampleCounts, &h.Rig, &h.NearMisses}
}

// ReviewHealth applies every rule to a /healthz object.
func ReviewHealth(doc wire.Value, setting Setting) *Health {
	h := checkHealth(doc, setting)
	h.offerEdits(doc, setting)
	return h
}

func checkHealth(doc wire.Value, setting Setting) *Health {
	h := &Health{}
	h.shape(doc)
	h.observation(doc, setting.ReplanEvery)
	h.horizon(doc)
	h.cameras(doc, setting.CameraIDs)
	h.samples(doc)
	h.rig(doc.Get("capabilities", "rig"), setting.Rig)
	h.quirks(doc)
	healthKeys.nearMisses(&h.NearMisses, doc)
	misplacedKeys(&h.NearMisses, doc)
	for _, fs := range h.parts() {
		endAllWith(fs, errDeclaration)
	}
	return h
}

func (h *Health) shape(doc wire.Value) {
	Schema.CheckKeys(&h.Shape, "Health", doc, "ok", "family", "camera_profile")
	if IsRefusal(doc) {
		for _, f := range h.Shape.List {
			if f.Path == "ok" {
				f.WithFix("Answer ok: true once the model has loaded, and check again then.").EndsRunWith(cmp.Or(RefusalCode(doc), ErrHost))
			}
		}
	}
	profile := doc.Get("camera_profile").Text()
	h.Cameras = ProfileCameras(profile)
	if h.Cameras != nil {
		h.Profile = profile
	}
}

// DefaultHorizonS is the horizon of a declaration that gives none.
const DefaultHorizonS = 6.4

// given reports whether an optional field has a value. Null reads as absent.
func given(v wire.Value) bool { return v.Exists() && v.Kind() != wire.Null }

func (h *Health) horizon(doc wire.Value) {
	Schema.CheckKeys(&h.Horizon, "Health", doc, "horizon_s")
	if horizon := doc.Get("horizon_s"); !given(horizon) {
		h.HorizonS = DefaultHorizonS
	} else if !h.Horizon.Failed() {
		h.HorizonS, _ = horizon.Float()
	}
}

func (h *Health) samples(doc wire.Value) {
	Schema.CheckKeys(&h.SampleCounts, "Health", doc, "samples")
	if count, isNumber := doc.Get("samples", "session").Finite(); isNumber {
		h.Samples = int64(min(count, 1<<53))
	}
	for _, f := range h.SampleCounts.List {
		if f.Level == contract.Fail && f.Path != "samples.openLoop" {
			h.Samples = -1
		}
	}
}

// quirks warns of duplicate keys where they are owned, and of NaN and Infinity
// where no rule has read them.
func (h *Health) quirks(doc wire.Value) {
	healthKeys.place(doc, doc.Quirks(wire.DuplicateKey), func(key wire.Value, path string, _ bool) { warnDuplicate(h.owner(path), key) })
	inRig := doc.Get("capabilities", "rig", "definition").Kind() == wire.Map
	healthKeys.place(doc, doc.Quirks(wire.NonFinite), func(v wire.Value, path string, read bool) {
		switch {
		case !read:
			h.Shape.Warn(v, "is %s, which is not JSON: Python reads it, but the real run may refuse it", v).
				WithFix("Send a finite number, or leave the field out.").WithCode("json.dumps(declaration, allow_nan=False)")
		case inRig && path == "capabilities.rig.definition":
			h.Rig.Fail(v, "must be finite, not %s: no rendered rig can equal it", v).WithFix("Send the calibrated number.")
		}
	})
}

func (h *Health) owner(path string) *contract.Findings {
	switch {
	case path == "horizon_s":
		return &h.Horizon
	case strings.HasPrefix(path, "samples"):
		return &h.SampleCounts
	case path == "capabilities" || strings.HasPrefix(path, "capabilities.observation"):
		return &h.Observation
	case strings.HasPrefix(path, "capabilities.cameras"):
		return &h.CameraSet
	case strings.HasPrefix(path, "capabilities.rig"):
		return &h.Rig
	}
	return &h.Shape
}

func warnDuplicate(fs *contract.Findings, key wire.Value) {
	fs.Warn(key, "is given more than once: the last one counts, and the real run may refuse it").WithFix("Keep only the one that you mean.")
}

// NotADeclaration says what an object is instead, when it is plainly something
// else. The message is empty when the object may be a declaration.
func NotADeclaration(doc wire.Value) (message, fix string) {
	if doc.Get("family").Exists() || doc.Get("camera_profile").Exists() || doc.Get("capabilities").Exists() {
		return "", ""
	}
	const fixWhole = "Give the whole /healthz document, with ok, family, camera_profile and capabilities.observation."
	switch {
	case doc.Get("frameHistoryOffsetsS").Exists():
		return "this is only the observation part of a declaration", fixWhole
	case doc.Get("observation").Exists():
		return "this is only the capabilities part of a declaration", fixWhole
	case doc.Get("trajectories").Exists():
		return "this is an invoke answer, not a declaration", "Give it as an answer (--answer-file)."
	case doc.Get("detail").Exists():
		return "this is FastAPI's error body (detail: " + doc.Get("detail").String() + "), not a declaration",
			"Ask for /healthz with the bearer token, at the host's base URL."
	case RefusalCode(doc) != "":
		return "this is a refusal (" + DescribeRefusal(doc) + "), not a declaration", "Remove the cause that it names, and ask for /healthz again."
	}
	return "", ""
}

// olderWire reports whether a document comes from SimForge's earlier protocol.
func olderWire(doc wire.Value) bool {
	return strings.HasPrefix(doc.Get("schema").Text(), "simforge.policy-endpoint/") || doc.Get("checkpoint_digest").Exists()
}

const olderWireName = "SimForge's older wire, simforge.policy-endpoint/v2"
