package bridge

import (
	"cmp"
	"context"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/export"
	"hostcheck/internal/kit"
	"hostcheck/internal/protocols"
	"hostcheck/web/help"
	"hostcheck/web/views"
)

// part makes a file, or a lazy piece of the page, from a kept result.
func (s *Server) part(ctx context.Context, request *Request) (Reply, error) {
	result, err := s.result(request.Slot)
	if err != nil {
		return Reply{}, err
	}
	if request.Op == "download" && request.Name != "starter" {
		return captureKit(ctx, request, *result.Transcript)
	}
	var part views.Part
	switch request.Op {
	case "fragment":
		part, err = views.Fragment(result.Transcript, result.Report, request.Name)
	case "export":
		part, err = export.File(request.Name, result)
	default:
		var file kit.File
		file, err = kit.Starter(result.Transcript)
		part = views.Part(file)
	}
	return Reply{Name: part.Name, Type: part.Type, Data: part.Data}, err
}

// captureKit makes the kit for a transcript's declaration, with the request's URL and options. Its HTML says how to run it.
func captureKit(ctx context.Context, request *Request, t checks.Transcript) (Reply, error) {
	_, options, errOptions := request.read()
	if err := cmp.Or(errOptions, options.Validate()); err != nil {
		return Reply{}, err
	}
	if request.Options != nil {
		t.Options = options
	}
	// The form may hold the URL of another kind of server, and the script can be given one.
	if _, base, err := protocols.All.Resolve(request.URL, t.Contract); err == nil && strings.HasPrefix(base, "http") {
		t.URL = base
	}
	file, err := kit.Capture(&t)
	if err != nil {
		return Reply{}, err
	}
	var steps strings.Builder
	err = help.KitSteps(file.Name, &t).Render(ctx, &steps)
	return Reply{Name: file.Name, Type: file.Type, Data: file.Data, HTML: steps.String()}, err
}
