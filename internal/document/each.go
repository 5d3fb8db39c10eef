package document

import (
	"bytes"
	"iter"
	"sync"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// Each yields, for each document of a text that the program holds, its tree or why it cannot be read.
// A tree is valid until the next is yielded.
func Each(text []byte) iter.Seq2[*Document, *problem.Problem] {
	return func(yield func(*Document, *problem.Problem) bool) {
		parser, _ := parsers.Get().(*Parser)
		defer parsers.Put(parser)
		splitter := split.New(bytes.NewReader(text), MaxSize)
		splitter.Expect(int64(len(text)))
		for piece, err := splitter.Next(); err == nil; piece, err = splitter.Next() {
			if doc, prob := parser.Parse(Input{Piece: piece}); (doc != nil || prob != nil) && !yield(doc, prob) {
				return
			}
		}
	}
}

var parsers = sync.Pool{New: func() any { return new(Parser) }}

// First returns the root of a text's first document, or the zero Node. It stays valid, unlike those of Each.
func First(text []byte) Node {
	if doc := ParseText(text, Options{}); doc != nil {
		return doc.Root
	}
	return Node{}
}
