package crd

import (
	"github.com/google/cel-go/common/types/ref"

	"yamlsplit/internal/schema"
)

// mostDefaults bounds the values that defaults add to one object. Defaults within defaults
// multiply, and an object of this many values is already too large for etcd.
const mostDefaults = 1_000_000

// celDefault is a default as the rules see it, with the defaults within it filled in.
type celDefault struct {
	value ref.Val
	size  int // in values
	flaws int
}

func (m *model) buildDefault() celDefault {
	e := evaluation{inDefault: true}
	value := e.visit(visit{Value: schema.Value{Node: m.k.def, Type: m.Type}, model: m, wanted: true})
	return celDefault{value, e.defaults, min(e.flaws, 1)}
}

// fill counts a default against the limit, and returns its value.
func (e *evaluation) fill(d celDefault) ref.Val {
	e.defaults += d.size
	e.flaws += d.flaws
	if e.defaults > mostDefaults {
		e.flaws++
	}
	return d.value
}
