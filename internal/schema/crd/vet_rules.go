package crd

import (
	"errors"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
	"yamlsplit/internal/schema/lifecycle"
)

// soundSet remembers what has been found sound. Generated CRDs repeat their parts many times over.
type soundSet[K comparable] struct {
	mutex sync.RWMutex
	keys  map[K]bool
}

// placedSchema is a schema's digest and setting, in a release.
type placedSchema struct {
	digest  uint64
	release lifecycle.Release
	setting
}

var (
	soundDefaults soundSet[uint64]
	soundRules    soundSet[placedSchema]
)

func (s *soundSet[K]) has(key K) bool {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.keys[key]
}

func (s *soundSet[K]) add(key K) {
	const most = 1 << 16
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.keys == nil || len(s.keys) == most {
		s.keys = map[K]bool{}
	}
	s.keys[key] = true
}

// rules checks a schema's x-kubernetes-validations.
func (v *vetter) rules(k *keywords, s setting) {
	key := placedSchema{k.node.Digest(), v.release, s}
	if soundRules.has(key) {
		return
	}
	before := len(v.faults)
	m := v.load(k.node, false)
	if s.isRoot {
		m = v.loadRoot(k.node)
	}
	for entry := range k.validations.Items() {
		if v.need(entry, "rule") {
			v.ruleFields(entry, k.node)
			v.expressions(entry, m, s)
		}
	}
	if len(v.faults) == before {
		soundRules.add(key)
	}
}

func hasLineBreak(text string) bool { return strings.ContainsAny(strings.TrimSpace(text), "\r\n") }

func (v *vetter) ruleFields(entry, owner document.Node) {
	message := entry.Get("message")
	switch {
	case hasLineBreak(message.Text()), hasContent(message) && strings.TrimSpace(message.Text()) == "":
		v.fail(message, "a rule's message must be one line of text", `write it on one line, or under ">-"`)
	case hasLineBreak(entry.Get("rule").Text()) && !hasContent(message):
		v.faults = append(v.faults, missing(entry, "message", `a rule of several lines needs a "message"`))
	}
	v.choose(entry.Get("reason"),
		"FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
	if path := entry.Get("fieldPath"); hasContent(path) && follow(owner, path.Text()).IsNull() {
		v.conflict(path, path.Shown()+" is not the path of a field below the rule", "write it like .limits.cpu")
	}
}

func (v *vetter) expressions(entry document.Node, self *model, s setting) {
	test, optional := entry.Get("rule"), entry.Get("optionalOldSelf")
	env, err := self.env(isSet(optional))
	if err != nil {
		v.conflict(test, "the rule cannot run, since "+err.Error(), `add a "type", or delete the rule`)
		return
	}
	ast := v.expression(env, test, cel.BoolType)
	if ast == nil {
		return
	}
	if !usesOldSelf(ast) {
		v.forbid("for a rule that does not use oldSelf", optional)
	} else if s.unmatched {
		v.conflict(test, "oldSelf cannot be used in the items of a list that has no keys",
			"set x-kubernetes-list-type: map on the list, or move the rule up to it")
	}
	// Releases differ a little in how they reckon.
	const margin = 1.5
	if excess(env, ast, self, s.values) > margin {
		v.conflict(test, "the rule could cost more than the server allows",
			"set maxItems, maxProperties and maxLength on what it reads, and on the lists and maps around it")
	}
	if explain := entry.Get("messageExpression"); hasContent(explain) {
		v.expression(env, explain, cel.StringType)
	}
}

// expression returns nil unless the text compiles.
func (v *vetter) expression(env *cel.Env, n document.Node, result *cel.Type) *cel.Ast {
	ast, err := compile(env, n.Text(), result)
	if err != nil || v.release < lifecycle.Newest { // what compiles here, the newest release has
		if f, found := schema.FunctionFault(n, v.release); found {
			v.faults = append(v.faults, f)
			return nil
		}
	}
	mayBeNew := err != nil && v.release > lifecycle.Newest && undeclared().MatchString(err.Error())
	if err != nil && !errors.Is(err, errors.ErrUnsupported) && !mayBeNew {
		v.conflict(n, nameOf(n)+" does not compile: "+shorten(err.Error()),
			"correct the CEL expression, or the schema of the fields that it reads")
	}
	return ast
}
