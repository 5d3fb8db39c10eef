package schema

import (
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"

	"yamlsplit/internal/problem"
)

// The CEL expressions of webhooks, admission policies and device selectors are checked for their syntax, and for
// the names and functions that they can see. Their types are left to the server, which has the schemas.

// scope holds the variables that an expression can use, each with its fields if those are fixed.
type scope map[string]map[string]bool

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func admissionScope() scope {
	return scope{
		"object": nil, "oldObject": nil, "namespaceObject": nil, "authorizer": nil,
		"request": setOf(`uid kind resource subResource requestKind requestResource requestSubResource name namespace
			__namespace__ operation userInfo dryRun options`),
	}
}

// celNames are the types, and the prefixes of functions, that an expression can name without a call.
var celNames = sync.OnceValue(func() map[string]bool {
	return setOf(`bool bytes double dyn int list map null_type optional_type string type uint Object JSONPatch
		base64 cel cidr format google ip jsonpatch kubernetes lists math net optional regex sets strings`)
})

// celMacros are the calls whose leading arguments declare variables.
var celMacros = sync.OnceValue(func() map[string]bool {
	return setOf(`all exists exists_one existsOne map filter transformList transformMap transformMapEntry
		sortBy optMap optFlatMap bind`)
})

var celParser = sync.OnceValue(func() *parser.Parser {
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
	if err != nil {
		panic(err) // the options are fixed
	}
	return p
})

func deviceExpression(v Value) {
	v.checkExpression(scope{"device": setOf("driver attributes capacity allowMultipleAllocations")})
}

func webhookExpressions(webhook Value) {
	for condition := range webhook.field("matchConditions").items() {
		condition.field("expression").checkExpression(admissionScope())
	}
}

func policyExpressions(spec Value) {
	visible := admissionScope()
	if spec.has("paramKind") {
		visible["params"] = nil
	}
	for condition := range spec.field("matchConditions").items() {
		condition.field("expression").checkExpression(visible)
	}
	// A variable sees only those before it.
	visible["variables"] = map[string]bool{}
	for variable := range spec.field("variables").items() {
		variable.field("expression").checkExpression(visible)
		visible["variables"][variable.field("name").text()] = true
	}
	for validation := range spec.field("validations").items() {
		validation.field("expression").checkExpression(visible)
		validation.field("messageExpression").checkExpression(visible)
	}
	for annotation := range spec.field("auditAnnotations").items() {
		annotation.field("valueExpression").checkExpression(visible)
	}
	for mutation := range spec.field("mutations").items() {
		mutation.field("jsonPatch", "expression").checkExpression(visible)
		mutation.field("applyConfiguration", "expression").checkExpression(visible)
	}
}

// longestExpression bounds what is parsed, since the parser's time grows faster than its input.
const longestExpression = 16 << 10

func (v Value) checkExpression(visible scope) {
	if !v.isSet() || len(v.Bytes()) > longestExpression || v.MayBeSecret() {
		return
	}
	tree, errors := celParser().Parse(common.NewTextSource(v.Text()))
	if all := errors.GetErrors(); len(all) > 0 {
		at := all[0].Location
		v.Report(BadValue, v.Label()+" is not valid CEL",
			fmt.Sprintf("correct the syntax at line %d, column %d of the expression", at.Line(), at.Column()+1))
		return
	}
	parts := partsOf(tree)
	if f, found := functionFault(v.Node, parts, v.w.release(), visible["device"] != nil); found {
		v.Add(f)
		return
	}
	local := declaredIn(parts)
	for _, e := range parts {
		if visible.reportUndeclared(v, e, local) {
			return
		}
	}
}

// declaredIn returns the variables that an expression's macros declare, wherever they do.
func declaredIn(parts []ast.Expr) map[string]bool {
	local := map[string]bool{}
	for _, e := range parts {
		if e.Kind() != ast.CallKind || !celMacros()[e.AsCall().FunctionName()] {
			continue
		}
		arguments := e.AsCall().Args()
		for _, argument := range arguments[:max(0, len(arguments)-1)] {
			local[argument.AsIdent()] = true
		}
	}
	return local
}

// reportUndeclared reports one part of an expression if it names something that the expression cannot see.
func (s scope) reportUndeclared(v Value, e ast.Expr, local map[string]bool) (reported bool) {
	var name, nearest, hint string
	switch e.Kind() {
	case ast.IdentKind:
		name = strings.TrimPrefix(e.AsIdent(), ".")
		if _, isVisible := s[name]; isVisible || local[name] || celNames()[name] {
			return false
		}
		nearest, hint = nearestKey(v, name, s), "put text in quotes within the expression"
		if name == "params" {
			nearest, hint = "", `give the policy a "paramKind"`
		}
	case ast.SelectKind:
		owner, field := e.AsSelect().Operand().AsIdent(), e.AsSelect().FieldName()
		if s[owner] == nil || s[owner][field] || local[owner] {
			return false
		}
		name, nearest, hint = owner+"."+field, nearestKey(v, field, s[owner]), "correct the name"
	default:
		return false
	}
	v.reportSuggesting(nearest, Missing, "the expression uses "+problem.Quote(name)+", which is not declared", hint)
	return true
}
