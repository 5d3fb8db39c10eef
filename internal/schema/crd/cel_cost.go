package crd

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

const (
	// estimateBudget is the most that a rule may cost at worst, over all the values that it could be run on.
	estimateBudget = 10_000_000
	// requestBytes bounds whatever the schema does not.
	requestBytes = 3 << 20
	// unbounded stands for a number of values on which the schema sets no bound.
	unbounded = -1
)

// excess returns how many times over its budget the server would reckon a rule to be. Where
// the server knows more than we do, we count nothing, so the figure is low.
// values is the most that the rule can be run on.
func excess(env *cel.Env, ast *cel.Ast, self *model, values float64) float64 {
	estimate, err := env.EstimateCost(ast, sizer{self})
	if err != nil || estimate.Max >= 1<<56 { // a size that cel-go could not tell
		return 0
	}
	if values == unbounded {
		values = float64(requestBytes / (self.fewestBytes() + 1))
	}
	return float64(estimate.Max) * values / estimateBudget
}

// sizer tells cel-go how large the values that a rule reads can be.
type sizer struct{ self *model }

func (sizer) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}

func (s sizer) EstimateSize(n checker.AstNode) *checker.SizeEstimate {
	path := n.Path()
	if len(path) == 0 || path[0] != "self" && path[0] != "oldSelf" {
		return &checker.SizeEstimate{}
	}
	m := s.self
	for _, step := range path[1:] {
		if step == "@items" || step == "@values" {
			m = m.elem
		} else {
			m = m.fields[unescape(step)]
		}
		if m == nil {
			return &checker.SizeEstimate{}
		}
	}
	return &checker.SizeEstimate{Max: uint64(max(0, m.mostElements()))}
}

// mostElements bounds a string's bytes, a list's items or a map's keys.
func (m *model) mostElements() float64 {
	orElse := func(limit document.Node, otherwise int) float64 {
		if limit.IsNull() {
			return float64(otherwise)
		}
		return number(limit)
	}
	const bytesPerRune, keyBytes = 4, 6
	switch {
	case m.Shape == schema.List:
		return orElse(m.k.maxItems, requestBytes/(m.elem.fewestBytes()+1))
	case m.Shape == schema.Map:
		return orElse(m.k.maxProperties, requestBytes/(m.elem.fewestBytes()+keyBytes))
	case m.Shape != schema.String && m.Shape != schema.IntOrString, stringType(m.k.format.Text()) != cel.StringType:
		return 0
	case m.k.enum.Len() > 0:
		return 0
	}
	return orElse(m.k.maxLength, requestBytes/bytesPerRune) * bytesPerRune
}

// fewestBytes is the length of the shortest JSON that a value can have.
func (m *model) fewestBytes() int {
	switch {
	case m.Shape == schema.Bool:
		return len("true")
	case m.Shape == schema.String && stringType(m.k.format.Text()) != cel.StringType:
		return len(`"2025-01-31T12:00:00"`)
	case m.Shape != schema.String && m.Shape < schema.List:
		return 1
	}
	size := len("{}")
	for _, name := range m.Required {
		if field := m.fields[name]; field != nil && field.k.def.IsNull() {
			size += len(name) + len(`"":,`) + field.fewestBytes()
		}
	}
	return size
}
