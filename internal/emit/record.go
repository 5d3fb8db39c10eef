package emit

import "strconv"

// Record is a flat JSON object being written as one line. Unlike encoding/json,
// it escapes every character that a terminal would obey.
type Record struct {
	text []byte
}

func (r *Record) key(name string) {
	separator := byte(',')
	if len(r.text) == 0 {
		separator = '{'
	}
	r.text = append(String(append(r.text, separator), []byte(name)), ':')
}

// String adds a field, unless its value is empty.
func (r *Record) String(name, value string) {
	if value != "" {
		r.key(name)
		r.text = String(r.text, []byte(value))
	}
}

// Number adds a field.
func (r *Record) Number(name string, value int) {
	r.key(name)
	r.text = strconv.AppendInt(r.text, int64(value), 10)
}

// Line returns the object and a line feed.
func (r *Record) Line() []byte {
	if len(r.text) == 0 {
		return []byte("{}\n")
	}
	return append(r.text, "}\n"...)
}
