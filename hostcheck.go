// Package hostcheck tells whether a model server speaks an evaluator's wire contract.
//
// [CheckURL] checks a running server, and [Check] files that were saved from
// one. Both give the report that the command and the page give. A server's
// mistake is never an error: it is a failed check in [Result.Report].
package hostcheck

import (
	"context"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/zeromq"
	"hostcheck/internal/protocols"
)

// Config is what the command takes as flags. Its zero value is the command's defaults.
type Config struct {
	// Contract is the name of one of the [Protocols]. Without one, the server's answers or the inputs' content decide.
	Contract string
	// Options start from [checks.DefaultOptions], which nil stands for.
	Options *checks.Options
	// Token is the server's bearer token or API key. It is kept out of the result.
	Token string
	// Getenv, such as os.Getenv, reads the contract's own variable when there is no Token. With nil, none is read.
	Getenv func(name string) string
	// OnStep, if set, is told what a live run now waits for, such as "decision 2".
	OnStep func(label string)
}

func (c Config) options() checks.Options {
	if c.Options == nil {
		return checks.DefaultOptions()
	}
	return *c.Options
}

// Input is a saved file, in any form that the command reads.
type Input struct {
	// Name is what findings call it.
	Name string
	Data []byte
	// Role is that of a [checks.FileFlag]. Without one, the content decides.
	Role string
	// InFolder says that the file came with the whole of its folder, which Name starts with.
	InFolder bool
}

// Check judges saved inputs together. The error is misuse, such as an option
// out of range; an input that cannot be judged is the report's error.
func Check(inputs []Input, config Config) (*Result, error) {
	contract, err := protocols.All.Find(config.Contract)
	if err != nil {
		return nil, err
	}
	token := config.Token
	if token == "" && config.Getenv != nil {
		token = config.Getenv(contract.TokenEnv)
	}
	token, err = engine.CleanToken(token)
	if err != nil {
		return nil, err
	}
	files := make([]intake.Input, len(inputs))
	for i, input := range inputs {
		files[i] = intake.Input{Name: input.Name, Data: input.Data, Role: input.Role, InFolder: input.InFolder}
	}
	result, err := protocols.All.Check(files, config.Contract, config.options(), token)
	return (*Result)(result), err
}

// CheckURL plays the evaluator against the server at url, which may be just host:port. Cancelling
// ctx stops the run once it has closed its session. The error is misuse, such as a URL that is not valid.
func CheckURL(ctx context.Context, url string, config Config) (*Result, error) {
	result, err := protocols.All.Live(ctx, engine.Target{
		URL: url, Contract: config.Contract, Options: config.options(),
		Token: config.Token, Getenv: config.Getenv, OnStep: config.OnStep,
		HTTP: native.HTTP{}, Dialer: zeromq.Dialer{},
	})
	return (*Result)(result), err
}

// Protocols describes the contracts that hostcheck judges, with their checks and options.
func Protocols() []*checks.Protocol {
	var all []*checks.Protocol
	for _, contract := range protocols.All.Contracts {
		all = append(all, contract.Protocol)
	}
	return all
}
