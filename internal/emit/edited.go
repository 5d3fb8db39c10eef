package emit

import (
	"slices"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/syntax"
)

// Edited appends a document's text with the least change that makes it say what edited does. Lines are
// removed, added, moved or rewritten an entry at a time, and the others stay byte for byte.
//
// The result is read back. If it does not equal edited, as when an anchor has changed under its alias,
// a second try writes out all aliases and merges. If that fails too, the document is written anew.
// Whatever is rewritten keeps its comments.
func Edited(dst, text []byte, edited document.Node) []byte {
	doc := document.ParseText(text, edited.Document().Options)
	if doc == nil {
		return YAML(dst, edited)
	}
	comments := sync.OnceValue(func() []comment { return findComments(doc) })
	var s splicer
	for _, expands := range []bool{false, true} {
		s = splicer{
			src: doc.Text, out: dst, lineEnd: firstLineEnd(doc.Text), comments: comments, expandsAliases: expands,
		}
		if !s.collection(doc.Root, edited, doc.End) {
			break
		}
		s.keep(len(s.src))
		s.out = append(s.out, text[len(doc.Text):]...)
		if document.ReadsAs(s.out[len(dst):], edited) {
			return s.out
		}
	}
	start, onMarker := doc.ContentLine()
	s.out = append(s.out[:len(dst)], doc.Text[:start]...)
	if onMarker {
		s.out = append(s.out, "---"+s.lineEnd...)
	}
	s.write(s.rewriteDocument(doc.Root, edited, start), 0)
	return s.out
}

// collection splices the entries of a mapping or sequence, whose text ends by limit.
// It reports false, with nothing done, unless the entries stand one below another.
func (s *splicer) collection(old, edited document.Node, limit int) bool {
	t, i := old.Raw()
	node := t.Nodes[i]
	if node.Flags&syntax.Aliased != 0 || old.Len() == 0 || edited.Len() == 0 || old.Kind() != edited.Kind() {
		return false
	}
	entries := s.locate(old, limit)
	switch {
	case len(entries) == 0:
		return false
	case node.Style == syntax.Flow:
		return s.flowMapping(entries, old, edited)
	case old.Kind() == document.Sequence:
		s.sequence(entries, pairsOf(edited))
	case keepsOrder(old, edited) && s.keepsMerges(entries, old, edited):
		s.mapping(entries, old, edited)
	default:
		s.reorder(entries, edited)
	}
	return true
}

// sequence pairs the items up in one pass, since edits keep their order.
func (s *splicer) sequence(entries []entry, wanted []pair) {
	for i, e := range entries {
		tooMany := len(entries)-i > len(wanted)
		if len(wanted) == 0 || tooMany && !isLeftOf(wanted[0].value, e.value) {
			s.remove(e)
			continue
		}
		s.update(e, wanted[0])
		wanted = wanted[1:]
	}
	for _, p := range wanted {
		s.addAfter(entries[len(entries)-1], p)
	}
}

// keepsMerges reports whether a mapping's "<<" entries, if it has any, still bring in what edited has.
func (s *splicer) keepsMerges(entries []entry, old, edited document.Node) bool {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.isMerge }) {
		return true
	}
	wanted, merged := pairsByKey(edited), pairsByKey(old)
	for _, e := range entries {
		delete(merged, e.key.Text())
	}
	for key, p := range merged {
		if !p.value.IsIdentical(wanted[key].value) {
			return false
		}
	}
	return !s.expandsAliases
}

// mapping removes and updates entries where they stand, and adds the new ones last.
func (s *splicer) mapping(entries []entry, old, edited document.Node) {
	wanted := pairsByKey(edited)
	for _, e := range entries {
		p, isWanted := wanted[e.key.Text()]
		switch {
		case e.isMerge:
		case e.value.Kind() == document.Missing:
			s.removeRepeat(e)
		case !isWanted:
			s.remove(e)
		default:
			s.update(e, p)
		}
	}
	existing := pairsByKey(old)
	for _, p := range pairsOf(edited) {
		if _, exists := existing[p.key.Text()]; !exists {
			s.addAfter(entries[len(entries)-1], p)
		}
	}
}

// flowMapping can only remove lines, from a mapping in braces and from those within it.
func (s *splicer) flowMapping(entries []entry, old, edited document.Node) bool {
	if s.expandsAliases || len(entries) != old.Len() || !keepsOrder(old, edited) || !isLeftOf(edited, old) {
		return false
	}
	before, wanted := *s, pairsByKey(edited)
	for _, e := range entries {
		if p, isWanted := wanted[e.key.Text()]; !isWanted {
			s.remove(e)
		} else if !e.value.IsIdentical(p.value) && !s.collection(e.value, p.value, e.end) {
			*s = before
			return false
		}
	}
	return true
}

// reorder writes a mapping's entries in edited's order, each with the comments above it.
// Merges are written out, and the blank lines between entries go.
func (s *splicer) reorder(entries []entry, edited document.Node) {
	first, last := entries[0], entries[len(entries)-1]
	from := s.firstComment(first)
	s.keep(from)
	located := map[string]entry{}
	var orphans []comment // of merges and repeated keys
	for _, e := range entries {
		if e.value.Kind() == document.Missing {
			orphans = append(orphans, s.commentsIn(from, e.end)...)
		} else {
			e.comments = s.commentsIn(from, e.start)
			located[e.key.Text()] = e
		}
		from = e.end
	}
	for _, p := range pairsOf(edited) {
		e, isLocated := located[p.key.Text()]
		if !isLocated {
			e.comments = orphans
			orphans = nil
		}
		s.writeComments(e.comments, first.column)
		s.indent(first.column)
		if !isLocated {
			s.write(p.text(), first.column)
			continue
		}
		s.at = e.start
		s.update(e, p)
		s.keep(e.end)
	}
	s.writeComments(orphans, first.column)
	s.at = last.end
}

// update makes an entry say what edited does.
func (s *splicer) update(e entry, edited pair) {
	isSame := e.value.IsIdentical(edited.value) && (!s.expandsAliases || !s.mayHoldAlias(e))
	if !isSame && !s.collection(e.value, edited.value, e.end) {
		s.replace(e, edited)
	}
}
