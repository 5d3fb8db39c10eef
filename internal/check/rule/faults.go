package rule

import (
	"bytes"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// This file turns a schema's faults into the findings of the rules that claim their classes.

func (s *subject) reportFaults() {
	if len(s.faults) == 0 {
		return
	}
	// A kind that no CRD could define may put what it likes in its metadata.
	isResource := !s.isCustom || s.hasSchema || strings.Contains(s.Group, ".")
	for _, f := range s.faults {
		if isResource || f.Class == schema.WrongType {
			s.report(f)
		}
	}
}

// reportAt is like report, for a fault that is shown at the node that it is about.
func (s *subject) reportAt(class schema.Class, n document.Node, message, hint string) {
	s.report(schema.Fault{Class: class, Node: n, At: n, Message: message, Hint: hint})
}

// report records a fault. Every finding about a field comes this way, so that variables and placeholders are known.
func (s *subject) report(fault schema.Fault) {
	if rule, isOn := s.ruleOf[fault.Class]; isOn {
		s.reportAs(rule, fault)
	}
}

// reportOwn is like reportAt, for a fault of the running rule. Its class says only when it may be only a warning.
func (s *subject) reportOwn(class schema.Class, n document.Node, message, hint string) {
	s.reportAs(s.rule, schema.Fault{Class: class, Node: n, At: n, Message: message, Hint: hint})
}

func (s *subject) reportAs(rule string, fault schema.Fault) {
	f := fault.At.Problem(fault.Message, fault.Hint).With(s.traitsOf(fault))
	f.Rule = rule
	if isTemplate(fault.At) {
		f = unrendered(fault.At) // that is the real fault
	}
	isRepeat := fault.Class == schema.RepeatedEnv || fault.Class == schema.RepeatedItem
	if isRepeat && s.input.MethodFor(s.Object) == kube.ServerSide {
		f.Traits |= problem.WhenDeployed
	} else if fault.Class.IsWarning() {
		f.Severity = problem.Warning
	}
	if len(fault.Lacks) > 0 && fault.Node.Kind() == document.Mapping {
		f.Lacking = fault.Node.Place()
	}
	s.addUnlessVariable(f, s.dependsOnVariable(fault))
}

// addUnlessVariable drops a finding whose cause is a variable that is yet to be filled in.
// In finished input, that variable is the real fault.
func (s *subject) addUnlessVariable(f *problem.Problem, hasVariable bool) {
	if hasVariable && s.input.HasVariables {
		s.hasUnknownValue = true
		return
	}
	if hasVariable {
		BlameVariable(f)
		f.Traits |= problem.Unsubstituted
	}
	s.add(f)
}

// BlameVariable rewords a problem whose cause is a variable in finished input.
func BlameVariable(p *problem.Problem) {
	p.Message += ": a variable in it was not substituted"
	p.Hint = "substitute it first, as envsubst or flux envsubst does, or give check the file by name"
}

// isRelation reports whether a fault depends on other fields than its own.
func isRelation(f schema.Fault) bool {
	isSize := f.Class == schema.BadValue && f.Node.Kind() >= document.Sequence
	return f.Class == schema.Missing || f.Class == schema.Conflict || isSize
}

func (s *subject) dependsOnVariable(f schema.Fault) bool {
	switch {
	case f.Class == schema.WrongType && placeholder.StaysText(f.Node.Bytes()):
		return false
	case f.Class == schema.BadBase64 && !placeholder.MayBecomeBase64(f.Node.Bytes()):
		return false
	case !s.input.HasVariables, f.Node.Kind() < document.Sequence && f.Class != schema.Missing:
		return placeholder.HasVariable(f.Node.Bytes())
	case len(f.Lacks) > 0 || !isRelation(f):
		return false
	case f.Class == schema.Missing: // what it refers to may be the one that has the variable
		return s.hasVariable(s.Root)
	}
	return s.hasVariable(f.Node)
}

// hasVariable looks at any depth, and once at each node. Text of several lines is a script, with variables of its own.
func (s *subject) hasVariable(n document.Node) bool {
	if found, known := s.variables[n]; known {
		return found
	}
	if s.variables == nil {
		s.variables = map[document.Node]bool{}
	}
	s.variables[n] = false
	for inner := range n.Scalars() {
		if placeholder.HasVariable(inner.Bytes()) && bytes.Count(inner.Bytes(), []byte("\n")) <= 1 {
			s.variables[n] = true
			break
		}
	}
	return s.variables[n]
}

func (s *subject) traitsOf(f schema.Fault) (traits problem.Trait) {
	text := placeholder.TextOf(f.Node)
	if len(text) > 0 && text[0] == '$' { // a key such as $patch steers a strategic merge
		traits |= problem.FineInPatch
	}
	if f.Class == schema.UnknownField {
		if !s.hasSchema && s.isCustom && f.Suggestion == "" {
			traits |= problem.ForeignMetadata
		}
		return traits
	}
	isForOverlay := f.Node.Kind() == document.String && placeholder.IsForOverlay(text) ||
		f.Class == schema.BadValue && text == "0"
	if f.Class == schema.Missing || isForOverlay {
		traits |= problem.Incomplete | problem.FineInPatch
	}
	// With a target, kustomize takes a patch of any name.
	metadata := s.Root.Get("metadata")
	isIdentity := f.Node == s.Root || f.Node == metadata.Get("name") || f.Node == metadata.Get("namespace")
	if isRelation(f) || f.Class.IsWarning() || isIdentity {
		traits |= problem.FineInPatch
	}
	if placeholder.IsMarked(text) {
		traits |= problem.Placeholder
	}
	if placeholder.IsInCapitals(text) {
		traits |= problem.Capitals
	}
	if f.Class == schema.WrongType && f.Hint == schema.QuoteHint {
		traits |= problem.NeedsQuotes
	}
	return traits
}

func isTemplate(n document.Node) bool {
	return bytes.Contains(n.Bytes(), []byte("{{")) && bytes.Contains(n.Bytes(), []byte("}}"))
}
