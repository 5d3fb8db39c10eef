package document

import (
	"bytes"
	"sync"

	"yamlsplit/internal/split"
)

// ParseText reads the first document of a text that the program holds, where there is no place to report a
// problem at. It returns nil if there is a problem, or no document.
func ParseText(text []byte, options Options) *Document {
	parser := Parser{Options: options}
	doc, _ := parser.Parse(Input{Piece: split.First(bytes.Clone(text))})
	return doc
}

var proofreaders = sync.Pool{New: func() any { return new(Parser) }}

// ReadsAs reports whether a text is one document that, read as n's document was, has n's value and tags.
func ReadsAs(text []byte, n Node) bool {
	parser := proofreaders.Get().(*Parser) //nolint:errcheck // the pool holds nothing else
	defer proofreaders.Put(parser)
	defer parser.Release()
	parser.Options = n.Document().Options
	piece := split.First(text)
	doc, _ := parser.Parse(Input{Piece: piece})
	if doc == nil || doc.Root.Digest() != n.Digest() {
		return false
	}
	rest := split.First(text[len(piece.Text):])
	return !rest.IsDocument()
}
