package bridge

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/web/formats"
	"hostcheck/web/help"
	"hostcheck/web/views"
)

// part makes a file, or a lazy piece of the page, from a kept result.
func (s *Server) part(ctx context.Context, request *Request) (Reply, error) {
	result, err := s.result(request.Slot)
	if err != nil {
		return Reply{}, err
	}
	if request.Op == "download" {
		return s.download(ctx, request, result)
	}
	var part views.Part
	if request.Op == "fragment" {
		part, err = views.Fragment(result.Transcript, result.Report, request.Name)
	} else {
		part, err = formats.File(request.Name, result)
	}
	return Reply{Name: part.Name, Type: part.Type, Data: part.Data}, err
}

// kit is the protocol's, or nil.
func (s *Server) kit(p *checks.Protocol) *engine.Kit {
	contract, _ := s.Engine.Find(p.Name) // the engine has judged by it
	return contract.Kit
}

// download makes a file of the protocol's kit, or that of an option.
func (s *Server) download(ctx context.Context, request *Request, result *engine.Result) (Reply, error) {
	if option, found := strings.CutPrefix(request.Name, roleSet+":"); found {
		return fileSetValue(result, option)
	}
	kit := s.kit(result.Protocol)
	if kit == nil {
		return Reply{}, errors.New("the " + result.Protocol.Name + " contract has no kit")
	}
	if request.Name == "starter" {
		file, err := kit.Starter(result.Transcript)
		return Reply{Name: file.Name, Type: file.Type, Data: file.Data}, err
	}
	return s.captureKit(ctx, request, result.Protocol, *result.Transcript)
}

// captureKit makes the kit for a transcript's declaration, with the request's URL and options.
// Its HTML says how to run it.
func (s *Server) captureKit(ctx context.Context, request *Request, p *checks.Protocol, t checks.Transcript) (Reply, error) {
	_, options, errOptions := request.read()
	if err := cmp.Or(errOptions, options.Validate()); err != nil {
		return Reply{}, err
	}
	if request.Options != nil {
		t.Options = options
	}
	// The form may hold the URL of another kind of server, and the script can be given one.
	if _, base, err := s.Engine.Resolve(request.URL, t.Contract); err == nil && strings.HasPrefix(base, "http") {
		t.URL = base
	}
	file, err := s.kit(p).Capture(&t)
	if err != nil {
		return Reply{}, err
	}
	var steps strings.Builder
	err = help.CaptureSteps(p, file.Name, &t).Render(ctx, &steps)
	return Reply{Name: file.Name, Type: file.Type, Data: file.Data, HTML: steps.String()}, err
}
