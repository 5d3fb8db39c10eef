package emit

import (
	"bytes"

	"yamlsplit/internal/document"
	"yamlsplit/internal/syntax"
)

// Edited appends a document's text with the least change that makes it say what edited does. Lines are
// removed, added or rewritten an entry at a time, and the others stay byte for byte. The result is read
// back, and if it does not equal edited, as when a removed anchor is missed, the document is written anew.
func Edited(dst, text []byte, edited document.Node) []byte {
	options := edited.Document().Options
	doc := document.ParseText(text, options)
	if doc == nil {
		return YAML(dst, edited)
	}
	s := splicer{src: doc.Text, out: dst, lineEnd: firstLineEnd(doc.Text)}
	if s.collection(doc.Root, edited, doc.End) {
		s.keep(len(s.src))
		s.out = append(s.out, text[len(doc.Text):]...)
		back := document.ParseText(s.out[len(dst):], options)
		if back != nil && back.Root.Digest() == edited.Digest() {
			return s.out
		}
	}
	start, onMarker := doc.ContentLine()
	s.out = append(s.out[:len(dst)], doc.Text[:start]...)
	if onMarker {
		s.out = append(s.out, "---"+s.lineEnd...)
	}
	s.write(YAML(nil, edited), 0)
	return s.out
}

// collection splices the entries of a block mapping or sequence, whose text ends by limit.
// It reports false, with nothing done, if the text is not of that form.
func (s *splicer) collection(old, edited document.Node, limit int) bool {
	t, i := old.Raw()
	node := t.Nodes[i]
	if node.Style != syntax.Plain || node.Flags&syntax.Aliased != 0 || old.Len() == 0 || edited.Len() == 0 ||
		old.Kind() != edited.Kind() {
		return false
	}
	entries, ok := s.locate(pairsOf(old), limit)
	if !ok {
		return false
	}
	// Edits keep the order, so one pass pairs the entries up.
	wanted := pairsOf(edited)
	for i, e := range entries {
		if len(wanted) == 0 || !e.becomes(wanted[0], len(entries)-i > len(wanted)) {
			s.remove(e)
			continue
		}
		if e.value.Digest() != wanted[0].value.Digest() && !s.collection(e.value, wanted[0].value, e.end) {
			s.replace(e, wanted[0])
		}
		wanted = wanted[1:]
	}
	for _, p := range wanted {
		s.addAfter(entries[len(entries)-1], p)
	}
	return true
}

// pair is an entry of a mapping or, with no key, an item of a sequence.
type pair struct {
	key, value document.Node
}

func pairsOf(n document.Node) []pair {
	pairs := make([]pair, 0, n.Len())
	for key, value := range n.Pairs() {
		pairs = append(pairs, pair{key, value})
	}
	for item := range n.Items() {
		pairs = append(pairs, pair{value: item})
	}
	return pairs
}

func (p pair) isItem() bool { return p.key.Kind() == document.Missing }

// becomes reports whether edited is this entry, changed or not. An item has
// no name, so while some are yet to be removed, it must be equal to count.
func (p pair) becomes(edited pair, tooMany bool) bool {
	if p.isItem() {
		return !tooMany || p.value.Digest() == edited.value.Digest()
	}
	return bytes.Equal(p.key.Bytes(), edited.key.Bytes())
}

// text returns the entry as YAML at the margin.
func (p pair) text() []byte {
	b := document.NewBuilder(p.value)
	if p.isItem() {
		b.Open(document.Sequence)
	} else {
		b.Open(document.Mapping)
		b.Copy(p.key)
	}
	b.Copy(p.value)
	b.Close()
	return YAML(nil, b.Root())
}
