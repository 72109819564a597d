package bridge

import (
	"hostcheck/internal/export"
	"hostcheck/internal/kit"
	"hostcheck/web/views"
)

// part makes a file, or a lazy piece of the page, from a kept result.
func (s *Server) part(request *Request) (Reply, error) {
	result, err := s.result(request.Slot)
	if err != nil {
		return Reply{}, err
	}
	var part views.Part
	switch request.Op {
	case "fragment":
		part, err = views.Fragment(result.Transcript, result.Report, request.Name)
	case "export":
		part, err = export.File(request.Name, result)
	default:
		build := kit.Capture
		if request.Name == "starter" {
			build = kit.Starter
		}
		var file kit.File
		file, err = build(result.Transcript)
		part = views.Part(file)
	}
	return Reply{Name: part.Name, Type: part.Type, Data: part.Data}, err
}
