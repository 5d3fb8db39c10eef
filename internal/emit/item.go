package emit

import (
	"bytes"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/document"
	"yamlsplit/internal/split"
	"yamlsplit/internal/syntax"
)

// Item appends an item of a sequence as a document of its own. It moves the item's text to the margin,
// which keeps its comments and styles, and reads that back. If the text does not say the same alone, as
// when it uses another item's anchor, the item is written anew below the comments that stood above it.
func Item(dst []byte, n document.Node) []byte {
	t, i := n.Raw()
	pos := n.Offset()
	dash := dashBefore(t.Src, pos)
	if dash < 0 {
		return YAML(dst, n)
	}
	start, column := len(dst), columnOf(t.Src, dash)
	content, _ := t.ContentLine() // the comments above that are the whole document's
	dst = appendComments(dst, t.Src[max(content, commentsAbove(t, i, dash-column, column)):pos])
	if n.Kind() != document.Mapping || t.Nodes[i].Style != syntax.Plain {
		return YAML(dst, n)
	}
	second, end := bytescan.LineAfter(t.Src, pos), itemEnd(t, i, column)
	moved := append(dst, t.Src[pos:second]...) //nolint:gocritic // dst stays as it is, for the other way out
	moved = appendDedented(moved, t.Src[second:max(second, end)], columnOf(t.Src, firstEntry(t.Src, pos)))
	switch {
	case document.ReadsAs(moved[start:], n):
		return moved
	case document.ReadsAs(YAML(bytes.Clone(dst[start:]), n), n):
		return YAML(dst, n)
	}
	return YAML(dst[:start], n)
}

var mayPrecedeItem = bytescan.Set("-\r\n")

// dashBefore returns the offset of the dash of the item at pos, or -1 if no such dash opens a line.
func dashBefore(src []byte, pos int) int {
	// Items in brackets may all be on one line, which must not be read again for each.
	if before := bytes.TrimRight(src[:pos], " \t"); len(before) == 0 || !mayPrecedeItem[before[len(before)-1]] {
		return -1
	}
	l := lineAt(src[:pos], split.LineStart(src, pos))
	for !l.hasContent() && l.start > 0 {
		l = lineAbove(src, l.start)
	}
	if !l.opens('-') {
		return -1
	}
	if rest := bytes.TrimLeft(l.text[1:], " \t"); len(rest) > 0 && rest[0] != '#' {
		return -1
	}
	return l.start + l.indent
}

// itemEnd returns where the text of the item at index i ends. Its dash stands at this column.
func itemEnd(t *syntax.Tree, i, column int) int {
	next := i + t.Nodes[i].Span()
	var last uint32
	for _, n := range t.Nodes[i:next] {
		last = max(last, n.Pos)
	}
	for offset := lineAt(t.Src, int(last)).end; offset < len(t.Src); {
		l := lineAt(t.Src, offset)
		if l.hasContent() && l.indent <= column {
			return commentsAbove(t, next, offset, column)
		}
		offset = l.end
	}
	return len(t.Src)
}

// commentsAbove returns where the comments begin that stand, no deeper than a column, directly above
// the line at an offset. The nodes before index i lie above that line.
func commentsAbove(t *syntax.Tree, i, offset, column int) int {
	afterLongQuote := i > 0 && t.Nodes[i-1].Style == syntax.Quoted && t.Nodes[i-1].Flags&syntax.InArena != 0
	for offset > 0 {
		l := lineAbove(t.Src, offset)
		if !l.isComment() || l.indent > column || afterLongQuote && bytes.ContainsAny(l.text, `"'`) {
			break
		}
		offset = l.start
	}
	return offset
}

// appendComments appends, at the margin, the comments in lines that hold nothing else but a dash.
func appendComments(dst, lines []byte) []byte {
	for line := range bytes.Lines(lines) {
		if start := bytes.IndexByte(line, '#'); start >= 0 {
			dst = append(dst, line[start:]...)
		}
	}
	return dst
}

// appendDedented takes up to margin spaces off each line.
func appendDedented(dst, lines []byte, margin int) []byte {
	for line := range bytes.Lines(lines) {
		dst = append(dst, line[min(margin, bytescan.SkipSpaces(line, 0)):]...)
	}
	return dst
}
