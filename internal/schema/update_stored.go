package schema

import (
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"yamlsplit/internal/document"
)

// stored is a value as the server holds it once it is decoded. Nil stands for one that is absent,
// and the methods accept that.
type stored struct {
	*Type
	node   document.Node // where it is written, if it is
	text   string        // of a scalar
	fields map[string]*stored
	items  []*stored

	isServers bool // the server filled it in
	isUnknown bool // there is no telling what the server makes of it, so it counts as unchanged
}

func readStored(n document.Node, t *Type) *stored {
	s := &stored{Type: t, node: n}
	switch {
	case !n.IsNull() && !(Value{Node: n, Type: t}).fits():
		s.isUnknown = true
	case t.Shape == Struct:
		s.readStruct()
	case t.Shape == Map:
		s.fields = make(map[string]*stored, n.Len())
		for key, value := range n.Pairs() {
			s.fields[key.Text()] = readStored(value, t.Elem)
		}
	case t.Shape == List:
		for item := range n.Items() {
			s.items = append(s.items, readStored(item, t.Elem))
		}
	default:
		s.text = storedText(n, t.Shape)
	}
	return s
}

func (s *stored) readStruct() {
	s.fields = map[string]*stored{}
	hasIgnoredField := false
	for key, value := range s.node.Pairs() {
		field, known := s.Fields[string(key.Bytes())]
		hasIgnoredField = hasIgnoredField || field.isIgnored()
		if known && !value.IsNull() && !field.isZero(value) {
			s.fields[key.Text()] = readStored(value, field.Type)
		}
	}
	// When the server drops the only field of a struct, it may drop the struct too.
	s.isUnknown = hasIgnoredField && len(s.fields) == 0
	// A map, or a struct that is no pointer, is the same whether it is empty or absent.
	for name, field := range s.Fields {
		if s.fields[name] == nil && field.zeroIsAbsent && (field.Shape == Struct || field.Shape == Map) {
			var null document.Node
			if written := s.node.Get(name); written.IsNull() {
				null = written
			}
			s.fields[name] = readStored(null, field.Type)
		}
	}
}

// storedText gives one spelling to the values that the server decodes alike. Quantities are left to equals.
func storedText(n document.Node, shape Shape) string {
	switch {
	case shape == Bytes:
		data, _ := DecodeBytes(n) // it fits its type
		return string(data)
	case shape == Any:
		return strconv.FormatUint(n.Digest(), 16)
	case shape == Time:
		moment, _ := time.Parse(time.RFC3339, n.Text()) // it fits its type
		return moment.UTC().Format(time.RFC3339Nano)
	case shape == IntOrString && n.Kind() == document.String:
		return strconv.Quote(n.Text())
	}
	return n.Text()
}

// equals compares two scalars.
func (s *stored) equals(other *stored) bool {
	return s.text == other.text || s.Shape == Quantity && s.amount().Cmp(*other.amount()) == 0
}

func (s *stored) get(path ...string) *stored {
	for _, name := range path {
		if s == nil {
			return nil
		}
		s = s.fields[name]
	}
	return s
}

// value returns a scalar's text, or "".
func (s *stored) value() string {
	if s == nil {
		return ""
	}
	return s.text
}

func (s *stored) list() []*stored {
	if s == nil {
		return nil
	}
	return s.items
}

func (s *stored) entries() map[string]*stored {
	if s == nil {
		return nil
	}
	return s.fields
}

func (s *stored) amount() *resource.Quantity {
	q, _ := parseQuantity(strings.TrimSpace(s.value())) // what is no quantity counts as zero
	if s != nil && s.Name == ResourceAmount {
		q.RoundUp(resource.Milli)
	}
	return &q
}

// byName indexes a list's items by their "name".
func (s *stored) byName() map[string]*stored {
	index := make(map[string]*stored, len(s.list()))
	for _, item := range s.list() {
		index[item.get("name").value()] = item
	}
	return index
}

func (s *stored) remove(name string) { delete(s.entries(), name) }

// setDefault fills in a field that is absent. A list gets the text as its one item, and a struct is left empty.
func (s *stored) setDefault(name, text string) {
	if s.entries() == nil || s.fields[name] != nil {
		return
	}
	t := s.Elem
	if s.Shape == Struct {
		t = s.Fields[name].Type
	}
	value := readStored(document.Node{}, t)
	value.isServers = true
	switch t.Shape {
	case List:
		value.items = []*stored{{Type: t.Elem, text: text}}
	case Struct:
	default:
		value.text = text
	}
	s.fields[name] = value
}
