package check

import (
	"bytes"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// The rules that report the faults of a schema.
const (
	fieldType     = "field-type"
	unknownField  = "unknown-field"
	missingField  = "missing-field"
	invalidValue  = "invalid-value"
	invalidName   = "invalid-name"
	invalidLabel  = "invalid-label"
	serverWarning = "server-warning"
	duplicateEnv  = "duplicate-env"
	secretBase64  = "secret-base64"
)

var ruleOf = [...]string{
	schema.WrongType:    fieldType,
	schema.UnknownField: unknownField,
	schema.Missing:      missingField,
	schema.BadValue:     invalidValue,
	schema.Conflict:     invalidValue,
	schema.BadName:      invalidName,
	schema.DoubtfulName: invalidName,
	schema.BadLabel:     invalidLabel,
	schema.BadBase64:    secretBase64,
	schema.Unwise:       serverWarning,
	schema.RepeatedEnv:  duplicateEnv,
}

// reportFaults reports what came of holding the object to its schema, for all the rules above.
func (s *subject) reportFaults() {
	// A kind that no CRD could define may put what it likes in its metadata.
	_, isResource := s.nameFormat()
	for _, f := range s.faults {
		if isResource || s.hasSchema || !s.IsCustom() || f.Class == schema.WrongType {
			s.report(f)
		}
	}
}

// report records a fault under the rule for its class. Every finding about a field comes this way.
func (s *subject) report(f schema.Fault) {
	p := f.At.Problem(f.Message, f.Hint)
	p.Rule = ruleOf[f.Class]
	if isTemplate(f.At) {
		p = unrendered(f.At) // that is the real fault
	}
	if f.Class.IsWarning() {
		p.Severity = problem.Warning
	}
	if s.faultOf == nil {
		s.faultOf = map[*problem.Problem]schema.Fault{}
	}
	s.faultOf[p] = f
	s.add(p)
}

// reportAt is like report, for a fault that is shown at the node that it is about.
func (s *subject) reportAt(class schema.Class, n document.Node, message, hint string) {
	s.report(schema.Fault{Class: class, Node: n, At: n, Message: message, Hint: hint})
}

func isTemplate(n document.Node) bool {
	return bytes.Contains(n.Bytes(), []byte("{{")) && bytes.Contains(n.Bytes(), []byte("}}"))
}
