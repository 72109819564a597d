package modelhost

import "hostcheck/checks"

var page = checks.Page{
	DeclarationRoles: []string{RoleDeclaration, RoleHealth},
	AnswerRoles:      []string{RoleAnswer, RoleDecision},
}
