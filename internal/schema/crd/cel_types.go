package crd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"

	"yamlsplit/internal/schema"
)

// typeProvider tells CEL's checker the fields of the objects in one schema.
type typeProvider struct {
	types.Provider
	names   map[*model]string
	objects map[string]*model
}

// typeOf returns nil for a value that CEL cannot reach, which is one whose schema has no type.
func (p *typeProvider) typeOf(m *model) *types.Type {
	if isSet(m.k.intOrString) {
		return types.DynType
	}
	switch m.Shape {
	case schema.Bool:
		return types.BoolType
	case schema.Int32, schema.Int64:
		return types.IntType
	case schema.Float:
		return types.DoubleType
	case schema.String:
		return stringType(m.k.format.Text())
	case schema.List, schema.Map:
		elem := p.typeOf(m.elem)
		if elem == nil {
			return nil
		}
		if m.Shape == schema.List {
			return types.NewListType(elem)
		}
		return types.NewMapType(types.StringType, elem)
	case schema.Struct:
		if p.names[m] == "" {
			p.names[m] = fmt.Sprintf("object#%d", len(p.names))
			p.objects[p.names[m]] = m
		}
		return types.NewObjectType(p.names[m])
	default:
		return nil
	}
}

func stringType(format string) *types.Type {
	switch format {
	case "byte":
		return types.BytesType
	case "duration":
		return types.DurationType
	case "date", "date-time":
		return types.TimestampType
	}
	return types.StringType
}

func (p *typeProvider) FindStructType(name string) (*types.Type, bool) {
	if p.objects[name] != nil {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return p.Provider.FindStructType(name)
}

func (p *typeProvider) FindStructFieldNames(name string) ([]string, bool) {
	if m := p.objects[name]; m != nil {
		return slices.Sorted(maps.Keys(m.fields)), true
	}
	return p.Provider.FindStructFieldNames(name)
}

func (p *typeProvider) FindStructFieldType(name, fieldName string) (*types.FieldType, bool) {
	m := p.objects[name]
	if m == nil {
		return p.Provider.FindStructFieldType(name, fieldName)
	}
	field := m.fields[unescape(fieldName)]
	if field == nil {
		return nil, false
	}
	t := p.typeOf(field)
	return &types.FieldType{Type: t}, t != nil
}

// reserved are CEL's keywords. A rule may write such a field as it is, or between double underscores.
var reserved = strings.Fields(`true false null in as break const continue else for function if import let loop
	package namespace return var void while`)

var (
	escaper   = strings.NewReplacer("__", "__underscores__", ".", "__dot__", "-", "__dash__", "/", "__slash__")
	unescaper = strings.NewReplacer("__underscores__", "__", "__dot__", ".", "__dash__", "-", "__slash__", "/")
)

// escape returns the name by which a rule selects a field.
func escape(name string) string {
	if slices.Contains(reserved, name) {
		return "__" + name + "__"
	}
	return escaper.Replace(name)
}

func unescape(name string) string {
	if word := strings.Trim(name, "_"); slices.Contains(reserved, word) && name == "__"+word+"__" {
		return word
	}
	return unescaper.Replace(name)
}
