package syntax

import (
	"bytes"

	"yamlsplit/internal/bytescan"
)

// flowCollection scans from an opening bracket to just after its partner.
func (s *scanner) flowCollection() {
	kind, closing := Sequence, byte(']')
	if s.Src[s.pos] == '{' {
		kind, closing = Mapping, '}'
	}
	collection, children := s.Open(kind, Flow, s.pos), 0
	s.descend(collection)
	s.flowSkip(1)
	read := span{s.pos, s.pos}
	for !s.declined && s.Src[s.pos] != closing {
		read.to = s.pos
		if kind == Mapping {
			s.flowPair()
			children += 2
		} else {
			s.flowItem()
			children++
		}
		if s.Src[s.pos] == ',' {
			s.flowSkip(1)
		} else if s.Src[s.pos] != closing {
			s.decline()
		}
		s.checkSize()
	}
	if !s.declined {
		s.pos++
	}
	s.leave(collection, children, read)
}

// flowSkip passes over n bytes, then over whitespace and comments.
func (s *scanner) flowSkip(n int) {
	if s.declined {
		return
	}
	for src, i := s.Src, s.pos+n; i < len(src); {
		i = skipBlanks(src, i)
		if c := src[i]; !endsLine(c) || c == '#' && src[i-1] > ' ' {
			s.pos = i
			return
		}
		i = s.indentation(bytescan.LineAfter(src, i), true)
	}
	s.decline()
}

// indentation passes over the spaces that open a further line of brackets or
// quotes. YAML 1.2 wants more of them than the parent has, and yaml.v3 does not.
func (s *scanner) indentation(line int, mayBeComment bool) int {
	i := bytescan.SkipSpaces(s.Src, line)
	if i-line <= s.parent && i < len(s.Src) {
		isBlank := s.Src[i] == '\n' || s.Src[i] == '\r' || mayBeComment && endsLine(s.Src[skipBlanks(s.Src, i)])
		s.lenient = s.lenient || !isBlank
	}
	return i
}

// flowPair scans an entry of a mapping, up to the token after it.
func (s *scanner) flowPair() {
	start, key := s.pos, len(s.Nodes)
	s.flowKey()
	if s.Src[s.pos] != ':' {
		s.addEmpty(s.pos)
		return
	}
	if bytes.IndexByte(s.Src[start:s.pos], '\n') >= 0 {
		s.note(keyOverLines, start, s.pos)
	}
	s.flowColon(start, key)
	if c := s.Src[s.pos]; c == ',' || c == '}' {
		s.addEmpty(s.pos)
	} else {
		s.flowNode()
	}
}

// flowItem scans an item of a sequence, up to the token after it. It may be one pair with no braces.
func (s *scanner) flowItem() {
	start, item := s.pos, len(s.Nodes)
	s.flowKey()
	if s.Src[s.pos] != ':' {
		return
	}
	key := s.Nodes[item]
	if c := s.Src[start]; key.IsCollection() || c == '&' || bytes.IndexByte(s.Src[start:s.pos], '\n') >= 0 ||
		c == '!' { // an anchor would point at the wrong index
		s.decline()
		return
	}
	s.Nodes = s.Nodes[:item]
	s.descend(s.Open(Mapping, Flow, start))
	s.Nodes = append(s.Nodes, key)
	s.flowColon(start, item+1)
	s.flowNode()
	s.leave(item, 2, span{start, start})
}

// flowKey is flowNode where a colon may follow.
func (s *scanner) flowKey() {
	if s.at(':') {
		s.addEmptyKey()
	} else {
		s.flowNode()
	}
}

// flowColon passes over the colon of a key. A value may touch it only after quotes or brackets.
func (s *scanner) flowColon(start, key int) {
	if s.declined {
		return
	}
	n := &s.Nodes[key]
	mayTouch := n.Style != Plain && n.Flags&Aliased == 0
	if s.pos-start > LongestKey || s.Src[s.pos+1] > ' ' && !mayTouch {
		s.decline()
	}
	s.flowSkip(1)
}

// flowNode scans a node, up to the token after it.
func (s *scanner) flowNode() {
	switch s.Src[s.pos] {
	case '[', '{':
		s.flowCollection()
	case '"', '\'':
		s.pos = s.quotedScalar(s.pos)
	case '*':
		s.alias()
	case '&', '!':
		s.decoratedFlowNode()
	default:
		s.flowPlain()
	}
	s.flowSkip(0)
}

func (s *scanner) decoratedFlowNode() {
	p, next := s.readProperties(s.pos)
	if next < 0 {
		s.decline()
		return
	}
	index := s.open(&p)
	s.flowSkip(next - p.pos)
	switch s.Src[s.pos] {
	case ',', ']', '}':
		s.addEmpty(p.pos)
	case '&', '!':
		s.decline()
	default:
		s.flowNode()
	}
	s.decorate(&p, index)
}

var flowStops = bytescan.Set("\n\r,?[]{}:#")

// startsFlowPlain is startsPlain inside brackets.
func (s *scanner) startsFlowPlain(i int) bool {
	if !s.startsPlain(i) {
		return false
	}
	switch next := s.Src[i+1]; s.Src[i] {
	case '?': // before an indicator, yaml.v3 finds an explicit key
		return !Indicators[next]
	case ':':
		s.note(colonInBrackets, i, i+1)
		return !flowIndicators[next]
	case '-':
		s.lenient = s.lenient || flowIndicators[next]
	}
	return true
}

// flowLine scans one line of a plain scalar inside brackets, and returns what stopped it.
func (s *scanner) flowLine(i int) int {
	for src := s.Src; ; i++ {
		for !flowStops[src[i]] {
			i++
		}
		switch c := src[i]; {
		case c == '?':
			s.note(questionInBrackets, i, i+1)
		case c == ':' && src[i+1] > ' ', c == '#' && src[i-1] > ' ':
		default:
			return i
		}
	}
}

func (s *scanner) flowPlain() {
	src, start, from := s.Src, s.pos, len(s.Arena)
	if !s.startsFlowPlain(start) {
		s.decline()
		return
	}
	for line := start; ; {
		stop := s.flowLine(line)
		s.pos = trimBlanks(src, line, stop)
		text := src[line:s.pos]
		next, breaks := s.nextFlowLine(stop)
		continues := breaks > 0 && next < len(src) && !flowIndicators[src[next]] && src[next] != '#' &&
			(src[next] != ':' || src[next+1] > ' ')
		switch {
		case s.declined, text[len(text)-1] == ':' && flowIndicators[src[stop]]: // YAML 1.2 ends a key there
			s.decline()
		case continues:
			s.Arena = append(s.Arena, text...)
			s.fold(breaks)
			line = next
			continue
		case line == start:
			s.addView(Plain, start, start, s.pos)
		default:
			s.Arena = append(s.Arena, text...)
			s.AddDecoded(Plain, start, from)
		}
		return
	}
}

// nextFlowLine is skipWhitespace after a plain scalar, where yaml.v3 refuses a tab in the indentation.
func (s *scanner) nextFlowLine(i int) (next, breaks int) {
	src := s.Src
	for i < len(src) && (src[i] == '\n' || src[i] == '\r') {
		line := bytescan.LineAfter(src, i)
		i = s.indentation(line, true)
		breaks++
		if i == len(src) {
			break
		}
		if src[i] == '\t' && i-line <= s.parent {
			s.decline()
		}
		i = skipBlanks(src, i)
	}
	return i, breaks
}
