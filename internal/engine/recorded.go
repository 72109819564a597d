package engine

import "hostcheck/checks"

// Judge gives the verdict on records that have their roles, and leaves them as they are.
// token is a secret to mask, and heads are header lines that may show others.
func (e *Engine) Judge(t *checks.Transcript, token string, heads []byte) *Result {
	return e.judge(t, []string{token}, heads)
}
