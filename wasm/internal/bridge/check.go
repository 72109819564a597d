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
	"hostcheck/checks/modelhost"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

// The roles of inputs that are not evidence as they stand.
const (
	roleRig     = "rig"     // the value of --rig
	roleRequest = "request" // the value of --request-file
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
	}
	var inputs []intake.Input
	for _, input := range r.Inputs {
		switch input.Role {
		case roleRig:
			options.Rig = bytes.TrimPrefix(input.Data, []byte("\ufeff"))
		case roleRequest:
			options.Request = input.Data
		case roleSpare:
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
		if total += input.Size; total > checks.MaxRun {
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
	}
	result, err := request.judge(inputs, options)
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
		if alone, err := protocols.All.Check(declaration, "", options, ""); err == nil && isDeclaration(alone) {
			if result, err = request.judge(append(declaration, inputs...), options); err != nil {
				return Reply{}, err
			}
			usedEditor = true
		}
	}
	keep(result)
	view := viewOf(result)
	paste, _ := request.input(rolePaste)
	view.Editor, view.Editable = paste.Name, true
	reply, err := present(ctx, request, view)
	reply.UsedEditor = usedEditor
	return reply, err
}

// judge checks inputs. The default choice of a menu leaves the contract to the
// content, and another choice gives way only if it cannot read the input.
func (r *Request) judge(inputs []intake.Input, options checks.Options) (*engine.Result, error) {
	contract := r.Contract
	if r.Loose && contract == protocols.All.Contracts[0].Name {
		contract = ""
	}
	result, err := protocols.All.Check(inputs, contract, options, r.token())
	if err != nil || !r.Loose || contract == "" || result.Report.Error == "" && !foreign(result) {
		return result, err
	}
	if free, err := protocols.All.Check(inputs, "", options, r.token()); err == nil && free.Report.Error == "" {
		return free, nil
	}
	return result, nil
}

// foreign reports whether a result's documents are all another contract's, and none its own.
func foreign(result *engine.Result) bool {
	claims := func(p *checks.Protocol) bool {
		return slices.ContainsFunc(result.Transcript.Documents, func(d *checks.Document) bool { return p.Recognise(d.Body) != "" })
	}
	return !claims(result.Protocol) && slices.ContainsFunc(protocols.All.Contracts, func(c engine.Contract) bool { return claims(c.Protocol) })
}

func has(result *engine.Result, documentRole, exchangeRole string) bool {
	return result.Protocol == modelhost.Protocol && result.Report.Error == "" && (len(result.Transcript.ByRole(exchangeRole)) > 0 ||
		slices.ContainsFunc(result.Transcript.Documents, func(d *checks.Document) bool { return d.Role == documentRole }))
}

func lacksDeclaration(result *engine.Result) bool {
	return has(result, modelhost.RoleAnswer, modelhost.RoleDecision) && !has(result, modelhost.RoleDeclaration, modelhost.RoleHealth)
}

func isDeclaration(result *engine.Result) bool {
	return has(result, modelhost.RoleDeclaration, modelhost.RoleHealth) && !has(result, modelhost.RoleAnswer, modelhost.RoleDecision)
}
