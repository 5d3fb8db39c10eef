package pipeline

import (
	"bytes"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/split"
)

// looseComments carries the documents that have only comments, such as an object
// that is commented out, to the next document with content, in whichever source.
type looseComments struct {
	pieces []split.Piece
	size   int
}

// keepsComments reports whether the run is to write every comment. With a selection it is not: loose comments
// belong to no object, and may be a commented-out one of the very kind that the user excludes.
func (w *worker[T]) keepsComments() bool { return w.stage.Footer != nil && w.Selector.TakesAll() }

// carry takes in a piece that has only comments, and hands those that it has to a piece with content.
func (l *looseComments) carry(p *split.Piece) {
	if p.Start < p.End {
		p.Header = l.pieces
		*l = looseComments{}
	} else if bytes.ContainsRune(emit.Header(nil, []split.Piece{*p}), '#') {
		l.pieces = append(l.pieces, *p)
		l.size += len(p.Text)
	}
}
