package emit

import (
	"bytes"
	"sort"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
	"yamlsplit/internal/syntax"
)

// entry is the lines of one key or item. Its pair is empty for a merge, and for a key that a later one repeats.
type entry struct {
	pair
	start    int // of its key or its dash
	column   int
	end      int // of its last line
	isMerge  bool
	comments []comment // those above it, once they are needed
}

// locate finds the text of a collection's entries. It returns none unless they stand one below another.
func (s *splicer) locate(collection document.Node, limit int) []entry {
	entries, limit := s.entryStarts(collection, limit)
	pairs := pairsOf(collection)
	if len(entries) == 0 || collection.Kind() == document.Sequence && len(entries) != len(pairs) {
		return nil
	}
	for i, p := range pairs {
		if collection.Kind() == document.Mapping {
			i = sort.Search(len(entries), func(i int) bool { return entries[i].start > p.key.Offset() }) - 1
		}
		// A pair that a merge brought in stands elsewhere, or within the entry that has the anchor.
		if i < 0 || entries[i].isMerge {
			continue
		}
		if e := &entries[i]; e.value.Kind() == document.Missing || p.key.Offset() < e.key.Offset() {
			e.pair = p
		}
	}
	for i := len(entries) - 1; i >= 0; i-- {
		entries[i].end = s.endOf(entries[i], limit)
		limit = entries[i].start - entries[i].column
	}
	return entries
}

// entryStarts finds the lines that begin at the first entry's column. It also returns where the last entry must end.
func (s *splicer) entryStarts(collection document.Node, limit int) (entries []entry, end int) {
	t, i := collection.Raw()
	isFlow, isSequence := t.Nodes[i].Style == syntax.Flow, collection.Kind() == document.Sequence
	first := firstEntry(s.src[:limit], collection.Offset())
	column := columnOf(s.src, first)
	lead := bytes.Trim(s.src[first-column:first], " -") // the collection may be an item
	if first < s.at || first >= limit || len(lead) > 0 || isFlow && (isSequence || s.src[first] == '{') {
		return nil, 0
	}
	add := func(start int) {
		isMerge := !isSequence && bytes.HasPrefix(s.src[start:], []byte("<<:"))
		entries = append(entries, entry{start: start, column: column, isMerge: isMerge})
	}
	add(first)
	for offset := lineAt(s.src, first).end; offset < limit; {
		l := lineAt(s.src, offset)
		switch {
		case !l.hasContent(), l.indent > column:
		case l.indent < column && isFlow && l.text[0] == '}':
			return entries, offset
		case l.indent < column, l.text[0] == '}', l.text[0] == ']':
		case isSequence, !l.opens('-') && !l.opens(':'):
			add(offset + column)
		}
		offset = l.end
	}
	if isFlow { // the closing brace shares a line with an entry
		return nil, 0
	}
	return entries, limit
}

// endOf goes back from limit over the blank lines and comments that are not the entry's own.
func (s *splicer) endOf(e entry, limit int) int {
	var isBlock, isQuoted, keepsBlankLines bool
	if e.value.Kind() != document.Missing {
		t, i := e.value.Raw()
		last := &t.Nodes[i+t.Nodes[i].Span()-1]
		isBlock = last.Style == syntax.Block
		isQuoted = last.Style == syntax.Quoted
		keepsBlankLines = isBlock && bytes.HasSuffix(t.Bytes(last), []byte("\n\n"))
	}
	end := limit
	for {
		l := lineAbove(s.src, end)
		mayEndQuote := isQuoted && bytes.ContainsAny(l.text, `"'`)
		isInside := (isBlock || mayEndQuote || e.value.Len() > 0) && l.indent > e.column
		if l.start <= e.start || l.hasContent() || l.isComment() && isInside {
			break
		}
		end = l.start
	}
	for keepsBlankLines && end < limit && lineAt(s.src, end).isBlank() {
		end = lineAt(s.src, end).end
	}
	return end
}

// fileComments are about the whole document, though they may stand directly above its first key.
var fileComments = []string{problem.SourceComment, "# yaml-language-server:", "#!", "#cloud-config", "# SPDX-"}

// firstComment returns where the comments of a mapping's first entry begin or, if it follows a dash, the entry.
func (s *splicer) firstComment(e entry) int {
	offset := split.LineStart(s.src, e.start)
	if lineAt(s.src, offset).indent < e.column {
		return e.start
	}
	for offset > s.at {
		l := lineAbove(s.src, offset)
		for _, prefix := range fileComments {
			if bytes.HasPrefix(l.text, []byte(prefix)) {
				return offset
			}
		}
		if !l.isComment() {
			break
		}
		offset = l.start
	}
	return offset
}

// mayHoldAlias reports whether an entry's text may have an alias or a merge in it.
func (s *splicer) mayHoldAlias(e entry) bool {
	t, i := e.value.Raw()
	return t.Nodes[i].Flags&syntax.Aliased != 0 || e.value.Len() > 0 && bytes.ContainsRune(s.src[e.start:e.end], '*')
}
