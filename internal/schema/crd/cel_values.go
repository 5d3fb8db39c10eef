package crd

import (
	"cmp"
	"encoding/base64"
	"errors"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// untyped is the model of a value that the schema does not describe.
var untyped = &model{Type: &schema.Type{Null: schema.NullIsKept}}

// entry is a key of a mapping as the server has it when it validates.
type entry struct {
	name      string
	node      document.Node
	model     *model
	isDefault bool // the node is the CRD's
}

// entries yields a mapping's keys with the defaults filled in, and without the nulls that the server drops.
func (m *model) entries(mapping document.Node) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for key, value := range mapping.Pairs() {
			e := entry{name: key.Text(), node: value}
			e.model = cmp.Or(m.fields[e.name], m.elem, untyped)
			if value.IsNull() && e.model.Null != schema.NullIsKept {
				e.node = e.model.k.def
				e.isDefault = true
			}
			if e.node.Kind() != document.Missing && !e.model.dropped && !yield(e) {
				return
			}
		}
		for _, name := range m.defaulted {
			field := m.fields[name]
			isAbsent := mapping.Get(name).Kind() == document.Missing
			if isAbsent && !field.dropped && !yield(entry{name, field.k.def, field, true}) {
				return
			}
		}
	}
}

// scalarValue returns what a rule sees of a scalar.
func (m *model) scalarValue(n document.Node) ref.Val {
	text := n.Text()
	switch n.Kind() {
	case document.Bool:
		return types.Bool(text == "true")
	case document.String:
		return stringValue(text, m.k.format.Text())
	case document.Number:
		if i, err := strconv.ParseInt(text, 10, 64); err == nil && m.Shape != schema.Float {
			return types.Int(i)
		}
		if m.Shape == schema.Float || m == untyped {
			return types.Double(number(n))
		}
		return types.Int(number(n))
	default:
		return types.NullValue
	}
}

func stringValue(text, format string) ref.Val {
	var value any
	var err error
	switch format {
	case "byte":
		value, err = base64.StdEncoding.DecodeString(text)
	case "duration":
		value, err = parseDuration(text)
	case "date":
		value, err = time.Parse(time.DateOnly, text)
	case "date-time":
		value, err = time.Parse(time.RFC3339, text)
	default:
		return types.String(text)
	}
	if err != nil {
		return types.WrapErr(err)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// unordered is a list of type set or map, whose order does not count.
type unordered struct {
	traits.Lister
	isSet bool
}

// mostCompared bounds the items of an unordered list that are each compared with all of another's.
const mostCompared = 200

func (u unordered) Equal(other ref.Val) ref.Val {
	items := itemsOf(other)
	if u.Size() != types.Int(len(items)) {
		return types.False
	}
	if u.Lister.Equal(other) == types.True {
		return types.True
	}
	if len(items) > mostCompared {
		return types.WrapErr(errors.ErrUnsupported)
	}
	return types.Bool(!slices.ContainsFunc(items, func(item ref.Val) bool { return u.Contains(item) != types.True }))
}

// Add is a union for a set. For a map it would merge by keys.
func (u unordered) Add(other ref.Val) ref.Val {
	mine, others := itemsOf(u.Lister), itemsOf(other)
	if !u.isSet || len(mine)+len(others) > mostCompared {
		return types.WrapErr(errors.ErrUnsupported)
	}
	for _, item := range others {
		if !slices.ContainsFunc(mine, func(v ref.Val) bool { return v.Equal(item) == types.True }) {
			mine = append(mine, item)
		}
	}
	return unordered{types.NewRefValList(types.DefaultTypeAdapter, mine), true}
}
