package bridge

import (
	"encoding/json"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/evidence/secrets"
)

// forStorage, as a request's name, asks for the text that the tab keeps and that no one else gets.
const forStorage = "storage"

// redact gives the editor's text as a link or the tab's storage may hold it.
func (s *Server) redact(request *Request) (Reply, error) {
	paste, _ := request.input(rolePaste)
	inputs := []intake.Input{{Name: paste.Name, Data: paste.Data}}
	judge := s.judgeByDefault(request)
	result, err := judge(inputs)
	if err != nil {
		return Reply{}, err
	}
	if request.Name == forStorage && !result.Judged() { // it may be half typed, and a reload must not lose it
		return Reply{Data: secrets.Starred(paste.Data, request.token())}, nil
	}
	cleaned, err := result.Cleaned(inputs, judge)
	if err != nil {
		return Reply{}, err
	}
	return Reply{Data: cleaned[0].Data}, nil
}

// shareable gives files as a link or the tab's storage may hold them, in JSON.
func (s *Server) shareable(request *Request) (Reply, error) {
	inputs, _, err := request.read()
	if err != nil {
		return Reply{}, err
	}
	judge := s.judgeByDefault(request)
	result, err := judge(inputs)
	if err != nil {
		return Reply{}, err
	}
	inputs, err = result.Cleaned(inputs, judge)
	if err != nil {
		return Reply{}, err
	}
	type file struct {
		Name string `json:"name"`
		Data []byte `json:"data"`
	}
	files := []file{}
	for _, input := range inputs {
		files = append(files, file{input.Name, append([]byte{}, input.Data...)})
	}
	data, err := json.Marshal(files)
	return Reply{Data: data}, err
}

// judgeByDefault ignores the options, which may be half typed, and which a link and the storage hold apart.
func (s *Server) judgeByDefault(request *Request) func([]intake.Input) (*engine.Result, error) {
	return func(inputs []intake.Input) (*engine.Result, error) {
		return s.judge(request, inputs, checks.DefaultOptions())
	}
}
