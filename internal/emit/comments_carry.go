package emit

import (
	"bytes"
	"slices"
	"sort"

	"yamlsplit/internal/document"
	"yamlsplit/internal/syntax"
)

// This file carries comments from the text that is replaced to the text that is written in its place.

// move says where a key or an item stood in the old text, and where it stands in the new one.
type move struct{ from, to int }

// nowhere is the new place of what an edit has removed.
const nowhere = -1

// movesWithin appends the moves of the keys and items below a value.
func movesWithin(moves []move, old, written document.Node) []move {
	if old.Len() == 0 {
		return moves
	}
	if t, i := old.Raw(); t.Nodes[i].Flags&syntax.Aliased != 0 {
		return moves
	}
	byKey := pairsByKey(written)
	for key, value := range old.Pairs() {
		p := byKey[key.Text()]
		moves = append(moves, moveOf(key, p.key))
		moves = movesWithin(moves, value, p.value)
	}
	items, left := slices.Collect(written.Items()), old.Len()
	for item := range old.Items() {
		var counterpart document.Node
		if len(items) > 0 && (len(items) >= left || isLeftOf(items[0], item)) {
			counterpart = items[0]
			items = items[1:]
		}
		moves = append(moves, moveOf(item, counterpart))
		moves = movesWithin(moves, item, counterpart)
		left--
	}
	return moves
}

func moveOf(old, written document.Node) move {
	if written.Kind() == document.Missing {
		return move{old.Offset(), nowhere}
	}
	return move{old.Offset(), written.Offset()}
}

// placedComment is a comment with an offset in the new text, on whose line or above whose line it goes.
type placedComment struct {
	comment
	at int
}

// placeComments gives a comment to the first key or item on its line. One that has a line of its own goes
// to the next, and one that follows a closing bracket or the like to the last.
func placeComments(comments []comment, moves []move, end int) (placed []placedComment) {
	slices.SortStableFunc(moves, func(a, b move) int { return a.from - b.from })
	for _, c := range comments {
		i := sort.Search(len(moves), func(i int) bool { return moves[i].from >= c.lineStart })
		isOnItsLine := i < len(moves) && moves[i].from < c.start
		if len(c.gap) > 0 && !isOnItsLine && i > 0 {
			i--
		}
		switch {
		case i == len(moves):
			placed = append(placed, placedComment{c, end})
		case moves[i].to != nowhere:
			placed = append(placed, placedComment{c, moves[i].to})
		}
	}
	slices.SortStableFunc(placed, func(a, b placedComment) int { return a.at - b.at })
	return placed
}

// withComments returns text that YAML wrote, with comments put in. A line has room for one beside it.
func withComments(text []byte, placed []placedComment) (out []byte) {
	for offset := 0; offset < len(text); {
		l := lineAt(text, offset)
		var beside []byte
		for ; len(placed) > 0 && placed[0].at < l.end; placed = placed[1:] {
			if c := placed[0]; len(c.gap) > 0 && beside == nil {
				beside = slices.Concat(c.gap, c.text)
			} else {
				out = appendSpaces(out, l.indent)
				out = appendLine(out, c.text)
			}
		}
		out = append(out, bytes.TrimSuffix(text[l.start:l.end], []byte("\n"))...)
		out = appendLine(out, beside)
		offset = l.end
	}
	for _, c := range placed {
		out = appendLine(out, c.text)
	}
	return out
}

func appendLine(dst, text []byte) []byte { return append(append(dst, text...), '\n') }

// rewriteEntry returns an entry's new text at the margin, with the comments of its old text.
func (s *splicer) rewriteEntry(e entry, edited pair) []byte {
	text, comments := edited.text(), s.commentsIn(e.start, e.end)
	if len(comments) == 0 {
		return text
	}
	moves := []move{{e.start, 0}}
	if written := document.ParseText(text, edited.value.Document().Options); written != nil {
		moves = movesWithin(moves, e.value, pairsOf(written.Root)[0].value)
	}
	// What a merge brought in stands elsewhere.
	moves = slices.DeleteFunc(moves, func(m move) bool { return m.from < e.start || m.from >= e.end })
	return withComments(text, placeComments(comments, moves, len(text)))
}

// rewriteDocument returns a document's new content, with the comments from an offset on.
func (s *splicer) rewriteDocument(old, edited document.Node, start int) []byte {
	text, comments := YAML(nil, edited), s.commentsIn(start, len(s.src))
	if len(comments) == 0 {
		return text
	}
	var moves []move
	if written := document.ParseText(text, edited.Document().Options); written != nil {
		moves = movesWithin(nil, old, written.Root)
	}
	return withComments(text, placeComments(comments, moves, len(text)))
}
