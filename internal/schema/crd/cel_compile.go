package crd

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/ext"
)

// baseEnv is CEL as the server sets it up. It is made on first use, since that takes milliseconds.
var baseEnv = sync.OnceValue(func() *cel.Env {
	env, err := cel.NewEnv(append(kubernetesFunctions(),
		cel.HomogeneousAggregateLiterals(),
		cel.DefaultUTCTimeZone(true),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		cel.CostEstimatorOptions(checker.PresenceTestHasCost(false)),
		ext.Strings(ext.StringsVersion(2)),
		ext.Lists(ext.ListsVersion(3)),
		ext.Sets(),
		ext.TwoVarComprehensions(),
		ext.Network(),
		cel.Function("isMask", cel.DisableDeclaration(true), // Kubernetes lacks this one of ext.Network
			cel.MemberOverload("cidr_is_mask", []*cel.Type{ext.CIDRType}, cel.BoolType)),
	)...)
	if err != nil {
		panic(err) // the options are fixed
	}
	return env
})

// errUntyped is the fault of a rule on a value that CEL cannot reach.
var errUntyped = errors.New("the schema gives its value no type")

// env returns the setting for an expression whose "self" is a value of the model.
func (m *model) env(optionalOldSelf bool) (*cel.Env, error) {
	provider := &typeProvider{baseEnv().CELTypeProvider(), map[*model]string{}, map[string]*model{}}
	self := provider.typeOf(m)
	if self == nil {
		return nil, errUntyped
	}
	oldSelf := self
	if optionalOldSelf {
		oldSelf = cel.OptionalType(self)
	}
	return baseEnv().Extend(cel.CustomTypeProvider(provider),
		cel.Variable("self", self), cel.Variable("oldSelf", oldSelf))
}

var undeclared = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^undeclared reference to '([^']*)'`)
})

// compile returns errors.ErrUnsupported for an expression that may be right, and that we cannot run.
func compile(env *cel.Env, text string, result *cel.Type) (*cel.Ast, error) {
	ast, issues := env.Parse(text)
	if issues.Err() == nil {
		if mayBlowUp(ast.NativeRep()) {
			return nil, errors.ErrUnsupported
		}
		ast, issues = env.Check(ast)
	}
	if issues.Err() == nil {
		if !ast.OutputType().IsExactType(result) {
			return nil, fmt.Errorf("it must give a %s, and gives %s", result, ast.OutputType())
		}
		return ast, nil
	}
	for _, issue := range issues.Errors() {
		if name := undeclared().FindStringSubmatch(issue.Message); name != nil && slices.Contains(lacking, name[1]) {
			return nil, errors.ErrUnsupported
		}
	}
	reason, _, _ := strings.Cut(issues.Errors()[0].Message, " (in container")
	return nil, errors.New(reason)
}

func usesOldSelf(ast *cel.Ast) bool {
	for _, reference := range ast.NativeRep().ReferenceMap() {
		if reference.Name == "oldSelf" {
			return true
		}
	}
	return false
}
