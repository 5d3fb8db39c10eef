package schema

import "reflect"

// memo remembers a walker's latest lookups, since objects have the same keys and labels over and over.
// A slot is chosen by a few bytes of the text, which costs less than a map's hash.
type memo struct {
	fields [memoSlots]knownField
	valid  [memoSlots]validText
}

const memoSlots = 4096

type knownField struct {
	of   *Type
	name string
	Field
}

type validText struct {
	format *Format
	text   string
}

func slotOf[T string | []byte](text T, salt int) int {
	if len(text) == 0 {
		return 0
	}
	sum := uint32(text[0]) | uint32(text[len(text)/2])<<8 | uint32(text[len(text)-1])<<16 | uint32(len(text))<<24
	return int((sum + uint32(salt)*0x1F35) * 0x9E3779B1 >> 20)
}

// isValid reports whether some text is known to fit a format.
func (m *memo) isValid(f *Format, text []byte) bool {
	slot := &m.valid[slotOf(text, f.Longest)]
	return slot.format == f && slot.text == string(text)
}

func (m *memo) noteValid(f *Format, text string) {
	m.valid[slotOf(text, f.Longest)] = validText{f, text}
}

// fieldOf returns a Struct's field, or one with no Type.
func fieldOf[T string | []byte](m *memo, t *Type, name T) *Field {
	slot := &m.fields[slotOf(name, int(reflect.ValueOf(t).Pointer()))]
	if slot.of != t || slot.name != string(name) {
		*slot = knownField{t, string(name), t.Fields[string(name)]}
	}
	return &slot.Field
}
