package terraform

import (
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
)

// value is a JSON value that can be edited in place, which a document.Node
// cannot. The methods that only read accept nil, so look-ups can be chained.
type value struct {
	kind     document.Kind
	key      string // its name, in a mapping
	text     string // a string's content, or another scalar's JSON form
	children []*value
}

func valueOf(n document.Node) *value {
	v := &value{kind: n.Kind(), text: n.Text(), children: make([]*value, 0, n.Len())}
	for key, child := range n.Pairs() {
		v.add(key.Text(), valueOf(child))
	}
	for item := range n.Items() {
		v.add("", valueOf(item))
	}
	return v
}

// parseValue reads YAML that is part of the program.
func parseValue(text string) *value {
	return valueOf(document.ParseText([]byte(text), document.Options{}).Root)
}

func stringValue(text string) *value { return &value{kind: document.String, text: text} }

func listOf(items ...*value) *value { return &value{kind: document.Sequence, children: items} }

func emptyMapping() *value { return &value{kind: document.Mapping} }

func (v *value) isMapping() bool { return v != nil && v.kind == document.Mapping }

func (v *value) isCollection() bool { return v.kind == document.Mapping || v.kind == document.Sequence }

func (v *value) isNull() bool { return v.kind == document.Null }

// get follows a path of keys through mappings.
func (v *value) get(path ...string) *value {
	for _, key := range path {
		if !v.isMapping() {
			return nil
		}
		i := slices.IndexFunc(v.children, func(child *value) bool { return child.key == key })
		if i < 0 {
			return nil
		}
		v = v.children[i]
	}
	return v
}

// textAt returns the text of the scalar at a path, or "".
func (v *value) textAt(path ...string) string {
	if found := v.get(path...); found != nil {
		return found.text
	}
	return ""
}

// all returns a list's items or a mapping's values.
func (v *value) all() []*value {
	if v == nil {
		return nil
	}
	return v.children
}

// byKey indexes a mapping, for many look-ups.
func (v *value) byKey() map[string]*value {
	index := make(map[string]*value, len(v.children))
	for _, child := range v.children {
		index[child.key] = child
	}
	return index
}

// add appends a child whose key is known to be new.
func (v *value) add(key string, child *value) {
	child.key = key
	v.children = append(v.children, child)
}

// ensure returns a mapping's field, which it first adds if it is missing. It returns nil for anything but a mapping.
func (v *value) ensure(key string, missing *value) *value {
	if v.isMapping() && v.get(key) == nil {
		v.add(key, missing)
	}
	return v.get(key)
}

func (v *value) remove(key string) {
	v.children = slices.DeleteFunc(v.children, func(child *value) bool { return child.key == key })
}

func (v *value) clone() *value {
	copied := &value{kind: v.kind, text: v.text}
	for _, child := range v.children {
		copied.add(child.key, child.clone())
	}
	return copied
}

// size returns about how many bytes the value takes as JSON.
func (v *value) size() int {
	size := len(v.key) + len(v.text) + len(`"":,`)
	for _, child := range v.children {
		size += child.size()
	}
	return size
}

func (v *value) appendJSON(dst []byte) []byte {
	switch v.kind {
	case document.Null:
		return append(dst, "null"...)
	case document.String:
		return emit.String(dst, []byte(v.text))
	case document.Sequence:
		return append(v.appendChildren(append(dst, '[')), ']')
	case document.Mapping:
		return append(v.appendChildren(append(dst, '{')), '}')
	default:
		return append(dst, v.text...)
	}
}

func (v *value) appendChildren(dst []byte) []byte {
	for i, child := range v.children {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.isMapping() {
			dst = append(emit.String(dst, []byte(child.key)), ':')
		}
		dst = child.appendJSON(dst)
	}
	return dst
}
