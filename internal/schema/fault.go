package schema

import (
	"fmt"

	"yamlsplit/internal/document"
)

// Class is the sort of a Fault.
type Class uint8

// The classes.
const (
	BadValue     Class = iota // a value outside its choices, range, size or format
	BadName                   // the same, of the name of an object, a container or a data key
	BadLabel                  // the same, of a label or an annotation's key
	BadBase64                 // the same, of a Secret's data
	WrongType                 // a value that the server cannot decode
	UnknownField              // a key that its struct does not have
	Missing                   // a field that is needed, or something that the object refers to and lacks
	Conflict                  // values that cannot stand together
	Immutable                 // a change that the server refuses in an object that it already has
	Unwise                    // the server takes it with a warning
	DoubtfulName              // the same, of a name that only some servers refuse
	RepeatedItem              // only server-side apply refuses it
	RepeatedEnv               // the same, of a variable that is set twice
)

// IsWarning reports whether the server takes an object with such a fault.
func (c Class) IsWarning() bool { return c >= Unwise }

// QuoteHint is the hint for a value that is no string only because it has no quotes.
const QuoteHint = "put the value in quotes"

// Fault is one thing that the server would refuse, or warn of.
type Fault struct {
	Class Class
	// Node is what the fault is about: a value, an unknown key, the mapping that
	// lacks a field or, for a Conflict, a node that holds the values compared.
	Node document.Node
	// At is where to point, which for a list or mapping is its key.
	At            document.Node
	Message, Hint string // neither shows a Secret's value
	// Suggestion is the known name or value that is one typo away from what is written, if there is one.
	Suggestion string
	// Lacks names the fields of which any one would fix a Missing fault. It is empty for a reference.
	Lacks []string
}

// Suggesting returns the fault with a suggestion, which its hint then offers. An empty one changes nothing.
func (f Fault) Suggesting(name string) Fault {
	if name != "" {
		f.Suggestion, f.Hint = name, fmt.Sprintf("did you mean %q?", name)
	}
	return f
}
