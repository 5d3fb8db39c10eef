package syntax

import (
	"bytes"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// This file cuts the items of a large List into runs that can be read side by
// side. It does not parse, so a quote or a bracket that is open across a cut
// can fool it. The run before that cut then fails with NeedsRest.

// LongestEnvelope bounds the text of a List around its items.
const LongestEnvelope = 64 << 10

// Run is a stretch of a document's text.
type Run struct {
	From, To int
	depth    int // the collections around it
}

// CutItems finds a top-level "items" sequence. It returns the document's content above
// and below those items, and their runs, each of about size bytes. There may be none.
func CutItems(p *split.Piece, size int) (above, below []byte, runs []Run) {
	if p.Directive >= 0 || p.Inherited != nil || p.ContentOnMarker() || !hasValidFrame(p) {
		return nil, nil, nil
	}
	if p.JSON {
		runs = cutJSON(p, size)
	} else {
		runs = cutYAML(p.Text[:p.End], p.Start, size)
	}
	if len(runs) == 0 {
		return nil, nil, nil
	}
	start, _ := p.ContentLine()
	above, below = p.Text[start:runs[0].From], p.Text[runs[len(runs)-1].To:p.End]
	if len(above)+len(below) > LongestEnvelope || !p.JSON && mayCloseSomething(below) {
		return nil, nil, nil
	}
	return above, below, runs
}

// mayCloseSomething reports whether text could validly end a quote or a bracket that the items left
// open. What looks like the List's last keys would then be part of an item.
func mayCloseSomething(text []byte) bool {
	for _, empty := range []string{"''", "{}", "[]"} {
		text = bytes.ReplaceAll(text, []byte(empty), nil)
	}
	if bytes.ContainsAny(text, `]}'\`) {
		return true
	}
	// After a closing quote, the next thing on the line can only be a comment or punctuation.
	_, rest, found := bytes.Cut(text, []byte(`"`))
	return found && (isCommentOrBlank(rest) || bytes.IndexByte([]byte(",:"), bytes.TrimLeft(rest, " \t")[0]) >= 0)
}

// ReadItems fills the tree with a run, as a sequence.
func (t *Tree) ReadItems(origin *problem.Origin, run Run) *problem.Problem {
	t.reset(origin, run)
	chars := surveyText(t.Src, run.From)
	if chars.invalid >= 0 {
		return t.badCharacter(chars.invalid)
	}
	var prob *problem.Problem
	if t.JSON {
		t.NeedsRest = !t.scanJSONItems()
	} else {
		prob = t.readYAML(chars)
		t.NeedsRest = t.NeedsRest || prob != nil && chars.unusual >= 0 || prob == nil && t.Nodes[0].Kind != Sequence
		// A document with such a form must be valid YAML 1.2 throughout.
		t.NeedsRest = t.NeedsRest || len(t.Forms) > 0
	}
	if t.NeedsRest && prob == nil {
		prob = t.SyntaxProblem(run.From, "these items cannot be read apart from their List", "use --keep-lists")
	}
	return prob
}

func cutYAML(text []byte, start, size int) (runs []Run) {
	from := itemsLine(text[:min(len(text), start+LongestEnvelope)], start)
	if from < 0 {
		return nil
	}
	dash := from
	for dash < len(text) && isCommentOrBlank(text[dash:]) {
		dash = lineAfter(text, dash)
	}
	indent := bytescan.SkipSpaces(text, dash) - dash
	if !opensItem(text[dash+indent:]) || hasLoneCR(text) {
		return nil
	}
	end := itemsEnd(text, dash, indent)
	opening := append([]byte("\n"), text[dash:dash+indent+1]...)
	for next := runEnd(text, dash, size); next < end; {
		k := bytes.Index(text[next:end], opening)
		if k < 0 {
			break
		}
		next += k + 1
		if opensItem(text[next+indent:]) {
			cut := aboveComments(text, next, indent)
			runs = append(runs, Run{from, cut, 1})
			from, next = cut, runEnd(text, next, size)
		}
	}
	return append(runs, Run{from, end, 1})
}

// mostItems bounds a run of tiny items, each of which takes a hundred times its size once it is an object.
const mostItems = 8 << 10

// runEnd returns the offset from which to look for the end of a run.
func runEnd(text []byte, from, size int) int {
	for bytes.Count(text[from:min(len(text), from+size)], []byte("\n")) > mostItems {
		size /= 8
	}
	return from + size
}

// itemsLine returns the offset after the line "items:", or -1.
func itemsLine(text []byte, start int) int {
	for i := split.LineStart(text, start); i < len(text); i = nextUnindented(text, i) {
		rest, found := bytes.CutPrefix(bytes.TrimPrefix(text[i:], []byte(split.BOM)), []byte("items:"))
		if found && bytes.Contains(rest, []byte("\n")) && rest[0] <= ' ' && isCommentOrBlank(rest) {
			return lineAfter(text, i)
		}
	}
	return -1
}

// itemsEnd returns the offset of the next key after the items, or of the comments above it.
func itemsEnd(text []byte, i, indent int) int {
	for i = nextUnindented(text, i); i < len(text); i = nextUnindented(text, i) {
		if !isCommentOrBlank(text[i:]) && (indent > 0 || !opensItem(text[i:])) {
			return aboveComments(text, i, indent)
		}
	}
	return len(text)
}

// nextUnindented returns the offset of the first line after offset i that does not begin with a space.
func nextUnindented(text []byte, i int) int {
	const ones = bytescan.Ones
	starts := func(w []byte, k int) uint64 {
		lineFeed, space := bytescan.Word(w, k)^'\n'*ones, bytescan.Word(w, k+1)^' '*ones
		return (lineFeed - ones) &^ lineFeed & ((space + 0x7F*ones) | space)
	}
	for rest := text[i:]; len(rest) > 32; rest = rest[32:] {
		if (starts(rest, 0)|starts(rest, 8)|starts(rest, 16)|starts(rest, 24))&bytescan.Tops != 0 {
			break
		}
		i += 32
	}
	for ; i+1 < len(text); i++ {
		if text[i] == '\n' && text[i+1] != ' ' {
			return i + 1
		}
	}
	return len(text)
}

// aboveComments returns where the comments begin that stand, no deeper than a column, right above a line.
func aboveComments(text []byte, line, column int) int {
	for {
		above := bytes.LastIndexByte(text[:line-1], '\n') + 1
		first := bytescan.SkipSpaces(text, above)
		if text[first] != '#' || first-above > column {
			return line
		}
		line = above
	}
}

// hasLoneCR reports whether some line ends in CR alone, which could hide a key from the search.
func hasLoneCR(text []byte) bool {
	return bytes.IndexByte(text, '\r') >= 0 && bytes.Count(text, []byte("\r")) > bytes.Count(text, []byte("\r\n"))
}

func opensItem(text []byte) bool { return len(text) > 1 && text[0] == '-' && text[1] <= ' ' }

func isCommentOrBlank(text []byte) bool {
	text = bytes.TrimLeft(text, " \t")
	return len(text) == 0 || endsLine(text[0])
}

// lineAfter is bytescan.LineAfter for text whose last line may not be ended.
func lineAfter(text []byte, i int) int {
	if k := bytes.IndexByte(text[i:], '\n'); k >= 0 {
		return i + k + 1
	}
	return len(text)
}

// cutJSON makes runs of the commas that the splitter noted.
func cutJSON(p *split.Piece, size int) (runs []Run) {
	if len(p.Items) < 2 {
		return nil
	}
	from, end := p.Items[0]+1, p.Items[len(p.Items)-1]
	if len(bytes.TrimSpace(p.Text[from:end])) == 0 {
		return nil
	}
	last, commas := from, 0
	for _, comma := range p.Items[1 : len(p.Items)-1] {
		commas += bytes.Count(p.Text[last:comma], []byte(","))
		last = comma
		if comma-from >= size || commas > mostItems/2 {
			runs = append(runs, Run{from, comma, 1})
			from, commas = comma+1, 0
		}
	}
	return append(runs, Run{from, end, 1})
}
