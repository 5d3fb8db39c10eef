package emit

import (
	"bytes"
	"sort"

	"yamlsplit/internal/document"
	"yamlsplit/internal/split"
	"yamlsplit/internal/syntax"
)

// This file finds the comments of a document. A tree has none, but it tells which "#" is part of a scalar.

// comment is a "#" and the rest of its line.
type comment struct {
	start, lineStart int
	text             []byte
	// gap is the blanks between it and what it stands beside. It is empty if the comment has a line of its own.
	gap []byte
}

// commentsIn returns the comments that begin between two offsets.
func (s *splicer) commentsIn(from, to int) []comment {
	if from >= to || !bytes.ContainsRune(s.src[from:to], '#') {
		return nil
	}
	all := s.comments()
	index := func(offset int) int {
		return sort.Search(len(all), func(i int) bool { return all[i].start >= offset })
	}
	return all[index(from):index(to)]
}

// findComments returns a document's comments in order.
func findComments(doc *document.Document) (comments []comment) {
	// The document's own tree lacks the values that a merge or a repeated key has replaced.
	var t syntax.Tree
	if t.Read(doc.Origin) != nil {
		return nil
	}
	src, at := doc.Text, 0
	for i := 0; i < len(t.Nodes); i++ {
		n := &t.Nodes[i]
		if n.Flags&syntax.Aliased != 0 {
			i += n.Span() - 1
			continue
		}
		if !n.IsCollection() && (n.Style != syntax.Plain || bytes.ContainsRune(t.Bytes(n), '#')) {
			from, to := scalarText(src, contentStart(src, max(at, int(n.Pos))), n.Style, t.Bytes(n))
			comments = appendCommentsBetween(comments, src, at, from)
			at = to
		}
	}
	return appendCommentsBetween(comments, src, at, len(src))
}

// appendCommentsBetween reads text in which no "#" is a scalar's. kubectl needs no blank before a comment.
func appendCommentsBetween(comments []comment, src []byte, from, to int) []comment {
	for i := from; i < to; i++ {
		if src[i] != '#' {
			continue
		}
		c := comment{start: i, lineStart: split.LineStart(src, i)}
		c.text, _ = split.CutLine(src[i:])
		if content := bytes.TrimRight(src[c.lineStart:i], " \t"); len(content) > 0 {
			c.gap = src[c.lineStart+len(content) : i]
			if len(c.gap) == 0 {
				c.gap = []byte(" ")
			}
		}
		comments = append(comments, c)
		i += len(c.text)
	}
	return comments
}

// contentStart passes over the anchor, the tag and the comments with which a node begins.
func contentStart(src []byte, offset int) int {
	for offset < len(src) {
		switch c := src[offset]; {
		case c <= ' ':
			offset++
		case c == '#':
			offset = lineAt(src, offset).end
		case c == '&', c == '!':
			for offset < len(src) && src[offset] > ' ' {
				offset++
			}
		default:
			return offset
		}
	}
	return offset
}

// scalarText returns the part of a scalar's text that may hold a "#" of its own.
func scalarText(src []byte, start int, style syntax.Style, value []byte) (from, to int) {
	switch {
	case start == len(src):
		return start, start
	case style == syntax.Quoted:
		return start, quoteEnd(src, start)
	case style == syntax.Block:
		body := lineAt(src, start).end
		return body, blockEnd(src, body, value)
	}
	end := start
	for range bytes.Count(value, []byte("#")) {
		end += bytes.IndexByte(src[end:], '#') + 1
	}
	return start, end
}

// quoteEnd returns the offset after the quote that closes the one at an offset.
func quoteEnd(src []byte, opening int) int {
	quote := src[opening]
	for i := opening + 1; i < len(src); i++ {
		switch {
		case quote == '"' && src[i] == '\\', quote == '\'' && bytes.HasPrefix(src[i:], []byte("''")):
			i++
		case src[i] == quote:
			return i + 1
		}
	}
	return len(src)
}

// blockEnd returns where the lines of a block scalar end. Their margin is the part of the first one's
// indentation that the value lacks.
func blockEnd(src []byte, body int, value []byte) int {
	blanks := len(value) - len(bytes.TrimLeft(value, " \n"))
	if blanks == len(value) {
		return body
	}
	valueIndent, margin := columnOf(value, blanks), -1
	for offset := body; offset < len(src); {
		l := lineAt(src, offset)
		content, _ := split.CutLine(src[offset+l.indent:])
		switch {
		case len(content) == 0:
		case margin < 0:
			margin = l.indent - valueIndent
		case l.indent < margin:
			return offset
		}
		offset = l.end
	}
	return len(src)
}
