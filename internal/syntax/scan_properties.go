package syntax

import (
	"bytes"

	"yamlsplit/internal/bytescan"
)

const wordBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

var (
	inWord         = bytescan.Set(wordBytes) // all that yaml.v3 takes in an anchor's name
	inTag          = bytescan.Set(wordBytes + ";/?:@&=+$.~*'()")
	inVerbatimTag  = bytescan.Set(wordBytes + ";/?:@&=+$.~*'()!,[]")
	flowIndicators = bytescan.Set(",[]{}")
)

func skipSet(src []byte, i int, set *[256]bool) int {
	for set[src[i]] {
		i++
	}
	return i
}

// nameEnd returns where the name of an anchor or alias ends, by YAML 1.2.
func nameEnd(src []byte, i int) int {
	for src[i] > ' ' && !flowIndicators[src[i]] {
		i++
	}
	return i
}

// readProperties reads an anchor and a tag on one line, in either order, and
// changes nothing. It returns the offset after them and their blanks, or -1.
func (s *scanner) readProperties(i int) (p properties, next int) {
	src := s.Src
	p.pos = i
	for {
		end := -1
		switch {
		case src[i] == '&' && p.anchor == nil:
			end = nameEnd(src, i+1)
			p.anchor, p.anchorPos = src[i+1:end], i+1
		case src[i] == '!' && p.tag == "":
			p.tag, end = s.readTag(i)
		case src[i] != '&' && src[i] != '!' && src[i] != '*':
			return p, i
		}
		if end <= i+1 || src[end] > ' ' {
			return p, -1
		}
		i = skipBlanks(src, end)
	}
}

// readTag returns the name of the tag at offset i and the offset after it, or -1.
func (s *scanner) readTag(i int) (name string, end int) {
	src := s.Src
	if src[i+1] == '<' {
		end = skipSet(src, i+2, &inVerbatimTag)
		if src[end] != '>' || end < i+4 || src[i+2] == '!' && src[i+3] == '!' {
			return "", -1
		}
		return shortTag(string(src[i+2 : end])), end + 1
	}
	suffix := i + 1
	if k := skipSet(src, suffix, &inWord); src[k] == '!' {
		suffix = k + 1
	}
	end = skipSet(src, suffix, &inTag)
	prefix, isDeclared := s.prefixes[string(src[i:suffix])]
	switch {
	case end == suffix:
		return "", -1
	case isDeclared:
		return shortTag(prefix + string(src[suffix:end])), end
	case suffix > i+len("!!"):
		return "", -1
	}
	return string(src[i:end]), end
}

// open begins the node that has these properties, and returns its index.
func (s *scanner) open(p *properties) int {
	s.noteName(p.anchorPos, p.anchorPos+len(p.anchor))
	index := s.begin(p)
	if s.prob != nil {
		s.decline()
	}
	return index
}

// noteName notes a name that yaml.v3 would not read to its end.
func (s *scanner) noteName(from, to int) {
	if from < to && skipSet(s.Src, from, &inWord) < to {
		s.note(anchorName, from, to)
	}
}

// decorate gives the node at an index its properties. An alias can have none.
func (s *scanner) decorate(p *properties, index int) {
	if s.declined || s.Nodes[index].Flags&Aliased != 0 {
		s.decline()
		return
	}
	s.finish(p, index)
}

// decoratedEntry is entry for properties on the indicator's line.
func (s *scanner) decoratedEntry(col int, indicator byte) {
	if indicator != ':' && s.atDecoratedKey() {
		s.block(col)
	} else {
		s.decoratedValue(col, indicator)
	}
}

// decoratedValue scans properties and their node, which may be on the lines below.
func (s *scanner) decoratedValue(parent int, indicator byte) {
	p, next := s.readProperties(s.pos)
	if next < 0 || s.awaited == len(s.Nodes) {
		s.decline()
		return
	}
	index := s.open(&p)
	switch {
	case s.declined:
	case endsLine(s.Src[next]):
		s.nextLine(bytescan.LineAfter(s.Src, next))
		s.awaited = index
		s.below(parent, indicator, p.pos)
	default:
		s.pos = next
		s.value(parent)
	}
	s.decorate(&p, index)
}

// findAnchor returns the anchor that the alias at the next token names, and the offset after the name.
func (s *scanner) findAnchor() (a anchor, end int, found bool) {
	end = nameEnd(s.Src, s.pos+1)
	name := s.Src[s.pos+1 : end]
	a, found = s.anchors[string(name)]
	if found || !bytes.HasSuffix(name, []byte(":")) {
		return a, end, found
	}
	// To yaml.v3, "*name:" is an alias as a key. To YAML 1.2 the colon is part of the name.
	a, found = s.anchors[string(name[:len(name)-1])]
	s.lenient = true
	return a, end - 1, found
}

// alias scans an alias to the end of its name.
func (s *scanner) alias() {
	a, end, found := s.findAnchor()
	if !found {
		s.decline()
		return
	}
	s.noteName(s.pos+1, end)
	s.addAlias(a, s.pos, s.depth)
	s.pos = end
	if s.prob != nil {
		s.decline()
	}
}
