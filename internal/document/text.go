package document

import (
	"bytes"

	"yamlsplit/internal/split"
)

// ParseText reads the first document of a text that the program holds, where there is no place to report a
// fault at. It returns nil if there is a fault, or no document.
func ParseText(text []byte, options Options) *Document {
	piece, err := split.New(bytes.NewReader(text), len(text)).Next()
	if err != nil {
		return nil
	}
	parser := Parser{Options: options}
	doc, _ := parser.Parse(Input{Piece: piece})
	return doc
}
