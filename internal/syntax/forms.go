package syntax

// Form is a piece of valid YAML 1.2 that kubectl and other Go tools refuse or misread.
// Only the scanner takes these, and it notes each in Tree.Forms.
type Form struct {
	Kind     FormKind
	From, To uint32 // offsets
}

// FormKind is a sort of Form.
type FormKind uint8

// The kinds of Form.
const (
	questionInBrackets FormKind = iota
	colonInBrackets
	keyOverLines
	escapedSlash
	anchorName
	tabOpensBlock
	tabAfterDash
	TabOpensLine
	unindentedBlock
	emptyKey
)

var formWords = [...]struct {
	message, hint string
	filler        byte // in place of the form, this makes text of the same shape that yaml.v3 reads
}{
	questionInBrackets: {`inside brackets, kubectl refuses or drops an unquoted "?"`, quoteHint, 'x'},
	colonInBrackets: {
		`inside brackets, kubectl refuses or misreads unquoted text that begins with ":"`, quoteHint, 'x',
	},
	keyOverLines: {
		"inside braces, kubectl refuses a key whose colon is on a later line",
		"write the key and its colon on one line", 'x',
	},
	escapedSlash: {`kubectl does not know the escape "\/"`, `write "/" with no backslash`, 'x'},
	anchorName: {
		"kubectl refuses an anchor's name that has punctuation, or cuts it short",
		`use only letters, digits, "-" and "_" in the name, here and in its aliases`, 'x',
	},
	tabOpensBlock: {
		"kubectl refuses a tab that opens the first line of a block of text",
		`say how far the block is indented, as in "|2", or write the text in double quotes with "\t"`, 'x',
	},
	tabAfterDash: {`kubectl refuses a tab after the "-", "?" or ":" of an entry`, "replace it with a space", ' '},
	TabOpensLine: {"kubectl refuses a tab at the start of a line", "delete the tab, or replace it with a space", ' '},
	unindentedBlock: {
		"kubectl refuses a block of text that is not indented", "indent all its lines by two spaces", 0,
	},
	emptyKey: {"kubectl refuses a colon with no key before it", `write the key, or "" for an empty one`, '?'},
}

// Words returns what is wrong with the form, and a remedy that keeps the value.
func (f Form) Words() (message, hint string) {
	return formWords[f.Kind].message, formWords[f.Kind].hint
}

// note records a form.
func (s *scanner) note(kind FormKind, from, to int) {
	s.Forms = append(s.Forms, Form{kind, uint32(from), uint32(to)})
}
