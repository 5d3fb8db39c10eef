package document

import (
	"bytes"

	"yamlsplit/internal/split"
)

// AppendItem appends an item of a sequence as a document of its own. It moves
// the item's text to the margin, which keeps its comments and styles, or writes
// the item anew if its text cannot stand alone.
func (n Node) AppendItem(dst []byte) []byte {
	if moved, ok := n.appendDedented(dst); ok {
		return moved
	}
	return n.AppendYAML(dst)
}

func (n Node) appendDedented(dst []byte) ([]byte, bool) {
	t, pos := n.t, n.Offset()
	if t.doc.entangled || n.i == 0 || n.Kind() != Mapping || n.node().style != plain || int(t.nodes[n.i+1].pos) != pos {
		return nil, false
	}
	line := split.LineStart(t.src, pos)
	if string(bytes.Trim(t.src[line:pos], " ")) != "-" {
		return nil, false
	}
	margin, dash := pos-line, skipSpaces(t.src, line)-line
	end := len(t.src)
	if next := n.i + n.node().span(); next < len(t.nodes) {
		// The next node must be another item on its dash's line, or a key further out.
		at := int(t.nodes[next].pos)
		end = split.LineStart(t.src, at)
		if lead := bytes.Trim(t.src[end:at], " "); string(lead) != "-" && (len(lead) > 0 || at-end > dash) {
			return nil, false
		}
		end = t.commentsAbove(next, end, dash)
	}

	dst, _ = appendDedentedLines(dst, t.src[t.commentsAbove(n.i, line, dash):line], margin)
	second := lineAfter(t.src, pos)
	return appendDedentedLines(append(dst, t.src[pos:second]...), t.src[second:end], margin)
}

// commentsAbove returns where the comments begin that stand, no deeper than
// column col, directly above the line of node i.
func (t *tree) commentsAbove(i, line, col int) int {
	for line > 0 {
		above := split.LineStart(t.src, line-1)
		if above == line-1 && above > 0 && t.src[above-1] == '\r' {
			above = split.LineStart(t.src, above-1)
		}
		text := skipSpaces(t.src, above)
		mayEndQuote := t.nodes[i-1].style == quoted && t.nodes[i-1].flags&inArena != 0 && bytes.ContainsAny(t.src[text:line], `"'`)
		if t.src[text] != '#' || text-above > col || mayEndQuote {
			break
		}
		line = above
	}
	return line
}

// appendDedentedLines takes up to margin spaces off each line. It fails if that makes a marker or a directive.
func appendDedentedLines(dst, lines []byte, margin int) ([]byte, bool) {
	for i := 0; i < len(lines); {
		i = min(skipSpaces(lines, i), i+margin)
		line := lines[i:lineAfter(lines, i)]
		if c := line[0]; c == '%' || (c == '-' || c == '.') && line[1] == c {
			return nil, false
		}
		dst, i = append(dst, line...), i+len(line)
	}
	return dst, true
}
