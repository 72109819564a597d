package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
)

// The roles of inputs that are not evidence as they stand.
const (
	// These three are followed by a colon and the name of the option whose value the input is, or is part of.
	roleJSON = "json"
	roleFile = "file"
	roleSet  = "set"
	// rolePaste is the editor's text.
	rolePaste = "paste"
	// roleSpare is the editor's text beside dropped files. It judges answers that came with no declaration.
	roleSpare = "spare"
)

// read gives the evidence and the options of a request.
func (r *Request) read() ([]intake.Input, checks.Options, error) {
	options := checks.DefaultOptions()
	if len(r.Options) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(r.Options))
		decoder.DisallowUnknownFields()
		var wrongType *json.UnmarshalTypeError
		if err := decoder.Decode(&options); errors.As(err, &wrongType) {
			return nil, options, fmt.Errorf("the option %s cannot be this %s", wrongType.Field, wrongType.Value)
		} else if err != nil {
			return nil, options, errors.New(strings.Replace(err.Error(), "json: unknown field", "there is no option", 1))
		}
		var given struct{ Decisions *int }
		_ = json.Unmarshal(r.Options, &given) // it has just decoded
		if given.Decisions != nil {
			options.Set(checks.DecisionsOption, *given.Decisions)
		}
	}
	var inputs []intake.Input
	for _, input := range r.Inputs {
		role, name, _ := strings.Cut(input.Role, ":")
		switch role {
		case roleJSON:
			options.Set(&checks.Option{Name: name}, json.RawMessage(bytes.TrimPrefix(input.Data, []byte("\ufeff"))))
		case roleFile:
			options.Set(&checks.Option{Name: name}, input.Data)
		case roleSpare, roleSet:
		case rolePaste:
			inputs = append(inputs, intake.Input{Name: input.Name, Data: input.Data})
		default:
			// A browser gives a file a path only when it came with its folder.
			inputs = append(inputs, intake.Input{Name: input.Name, Data: input.Data, Role: input.Role, InFolder: strings.Contains(input.Name, "/")})
		}
	}
	return inputs, options, nil
}

func (r *Request) input(role string) (Input, bool) {
	i := slices.IndexFunc(r.Inputs, func(input Input) bool { return input.Role == role })
	if i < 0 {
		return Input{}, false
	}
	return r.Inputs[i], true
}

// token is the bearer to mask. One that no header could carry is masked as it is.
func (r *Request) token() string {
	if token, err := engine.CleanToken(r.Token); err == nil {
		return token
	}
	return r.Token
}

// oversize names the input with which the request passes the limit, if it does.
func (r *Request) oversize() string {
	var total int64
	for _, input := range r.Inputs {
		total += input.Size
		if total > checks.MaxRun {
			return intake.TooMuch(input.Name).Error()
		}
	}
	return ""
}

func (s *Server) check(ctx context.Context, request *Request) (Reply, error) {
	keep := s.claim(request.Slot)
	inputs, options, err := request.read()
	if err != nil {
		return Reply{}, err
	}
	refusal := request.oversize()
	if refusal != "" {
		inputs = nil
	} else if err := s.readFileSets(request, &options); err != nil {
		return Reply{}, err
	}
	result, err := s.judge(request, inputs, options)
	if err != nil {
		return Reply{}, err
	}
	if report := result.Report; refusal != "" {
		report.Error, report.OK, report.Complete, result.Transcript.Error = refusal, false, false, refusal
	}
	usedEditor := false
	if spare, found := request.input(roleSpare); found && lacksDeclaration(result) {
		// An editor that holds anything but a declaration has no say.
		declaration := []intake.Input{{Name: spare.Name, Data: spare.Data}}
		alone, err := s.Engine.Check(declaration, "", options, "")
		if err != nil {
			return Reply{}, err
		}
		if alone.Protocol == result.Protocol && isDeclaration(alone) {
			result, err = s.judge(request, append(declaration, inputs...), options)
			if err != nil {
				return Reply{}, err
			}
			usedEditor = true
		}
	}
	keep(result)
	view := viewOf(result)
	paste, _ := request.input(rolePaste)
	view.Editor, view.Editable = paste.Name, true
	reply, err := s.present(ctx, request, view)
	reply.UsedEditor = usedEditor
	return reply, err
}

// judge checks inputs. The default choice of a menu leaves the contract to the
// content, and another choice gives way only if it cannot read the input.
func (s *Server) judge(r *Request, inputs []intake.Input, options checks.Options) (*engine.Result, error) {
	contract := r.Contract
	if r.Loose && contract == s.Engine.Contracts[0].Name {
		contract = ""
	}
	result, err := s.Engine.Check(inputs, contract, options, r.token())
	if err != nil || !r.Loose || contract == "" || result.Report.Error == "" && !s.foreign(result) {
		return result, err
	}
	free, err := s.Engine.Check(inputs, "", options, r.token())
	if err != nil || free.Report.Error == "" {
		return free, err
	}
	return result, nil
}

// foreign reports whether a result shows a relative of its contract, or its documents are all another contract's.
func (s *Server) foreign(result *engine.Result) bool {
	guessed := *result.Transcript
	guessed.Guessed = true
	if relative, _ := s.Engine.RelativeOf(&guessed); relative != nil {
		return true
	}
	claims := func(p *checks.Protocol) bool {
		return slices.ContainsFunc(result.Transcript.Documents, func(d *checks.Document) bool { return p.Recognise(d.Body) != "" })
	}
	return !claims(result.Protocol) &&
		slices.ContainsFunc(s.Engine.Contracts, func(c engine.Contract) bool { return claims(c.Protocol) })
}

func has(result *engine.Result, roles []string) bool {
	return result.Report.Error == "" && len(result.Transcript.BodiesWith(roles)) > 0
}

func lacksDeclaration(result *engine.Result) bool {
	page := result.Protocol.Page
	return has(result, page.AnswerRoles) && !has(result, page.DeclarationRoles)
}

func isDeclaration(result *engine.Result) bool {
	page := result.Protocol.Page
	return has(result, page.DeclarationRoles) && !has(result, page.AnswerRoles)
}
