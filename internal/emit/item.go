package emit

import (
	"bytes"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/document"
	"yamlsplit/internal/split"
	"yamlsplit/internal/syntax"
)

// Item appends an item of a sequence as a document of its own. It moves
// the item's text to the margin, which keeps its comments and styles, or writes
// the item anew if its text cannot stand alone.
func Item(dst []byte, n document.Node) []byte {
	if moved, ok := appendDedented(dst, n); ok {
		return moved
	}
	return YAML(dst, n)
}

func appendDedented(dst []byte, n document.Node) ([]byte, bool) {
	t, i := n.Raw()
	pos := n.Offset()
	if t.Indivisible || i == 0 || n.Kind() != document.Mapping || t.Nodes[i].Style != syntax.Plain ||
		int(t.Nodes[i+1].Pos) != pos {
		return nil, false
	}
	line := split.LineStart(t.Src, pos)
	if string(bytes.Trim(t.Src[line:pos], " ")) != "-" {
		return nil, false
	}
	margin, dash := pos-line, bytescan.SkipSpaces(t.Src, line)-line
	end := len(t.Src)
	if next := i + t.Nodes[i].Span(); next < len(t.Nodes) {
		// The next node must be another item on its dash's line, or a key further out.
		at := int(t.Nodes[next].Pos)
		end = split.LineStart(t.Src, at)
		if lead := bytes.Trim(t.Src[end:at], " "); string(lead) != "-" && (len(lead) > 0 || at-end > dash) {
			return nil, false
		}
		end = commentsAbove(t, next, end, dash)
	}

	dst, _ = appendDedentedLines(dst, t.Src[commentsAbove(t, i, line, dash):line], margin)
	second := bytescan.LineAfter(t.Src, pos)
	return appendDedentedLines(append(dst, t.Src[pos:second]...), t.Src[second:end], margin)
}

// commentsAbove returns where the comments begin that stand, no deeper than
// column col, directly above the line of node i.
func commentsAbove(t *syntax.Tree, i, line, col int) int {
	for line > 0 {
		above := split.LineStart(t.Src, line-1)
		if above == line-1 && above > 0 && t.Src[above-1] == '\r' {
			above = split.LineStart(t.Src, above-1)
		}
		text := bytescan.SkipSpaces(t.Src, above)
		mayEndQuote := t.Nodes[i-1].Style == syntax.Quoted && t.Nodes[i-1].Flags&syntax.InArena != 0 &&
			bytes.ContainsAny(t.Src[text:line], `"'`)
		if t.Src[text] != '#' || text-above > col || mayEndQuote {
			break
		}
		line = above
	}
	return line
}

// appendDedentedLines takes up to margin spaces off each line. It fails if that makes a marker or a directive.
func appendDedentedLines(dst, lines []byte, margin int) ([]byte, bool) {
	for i := 0; i < len(lines); {
		i = min(bytescan.SkipSpaces(lines, i), i+margin)
		line := lines[i:bytescan.LineAfter(lines, i)]
		if c := line[0]; c == '%' || (c == '-' || c == '.') && line[1] == c {
			return nil, false
		}
		dst, i = append(dst, line...), i+len(line)
	}
	return dst, true
}
