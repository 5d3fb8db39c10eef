package document

import "bytes"

// flowCollection scans from an opening bracket to just after its partner.
func (s *scanner) flowCollection() {
	kind, closing := Sequence, byte(']')
	if s.src[s.pos] == '{' {
		kind, closing = Mapping, '}'
	}
	collection, children := s.enter(kind, flow), 0
	for s.flowSkip(1); !s.declined && s.src[s.pos] != closing; children++ {
		if kind == Mapping {
			s.flowKey()
			children++
		}
		if c := s.src[s.pos]; c == '[' || c == '{' {
			s.flowCollection()
		} else {
			s.flowScalar()
		}
		if s.flowSkip(0); s.src[s.pos] == ',' {
			s.flowSkip(1)
		} else if s.src[s.pos] != closing {
			s.decline()
		}
	}
	if !s.declined {
		s.pos++
	}
	s.leave(collection, children)
}

// flowSkip passes over n bytes, then over whitespace and comments.
func (s *scanner) flowSkip(n int) {
	for i := s.pos + n; i < len(s.src); i = lineAfter(s.src, i) {
		i = skipSpaces(s.src, i)
		if c := s.src[i]; !endsLine(c) || c == '#' && s.src[i-1] > ' ' {
			s.pos = i
			return
		}
	}
	s.decline()
}

func (s *scanner) flowKey() {
	start := s.pos
	s.flowScalar()
	colon := skipSpaces(s.src, s.pos)
	if s.src[colon] != ':' || colon-start > longestKey || bytes.IndexByte(s.src[start:colon], '\n') >= 0 {
		s.decline()
		return
	}
	s.pos = colon
	s.flowSkip(1)
}

var flowStops = byteSet("\t\n\r,?[]{}:#")

func (s *scanner) flowScalar() {
	src, start := s.src, s.pos
	if c := src[start]; c == '"' || c == '\'' {
		s.pos = s.quotedScalar(start)
		return
	}
	if !s.startsPlain(start) || src[start] == ':' || src[start] == '?' {
		s.decline()
		return
	}
	from := len(s.arena)
	for line := start; ; {
		i := line
		for !flowStops[src[i]] || src[i] == ':' && src[i+1] > ' ' || src[i] == '#' && src[i-1] > ' ' {
			i++
		}
		text := bytes.TrimRight(src[line:i], " ")
		s.pos = line + len(text)
		next, breaks := skipWhitespace(src, i)
		continues := breaks > 0 && next < len(src) && !flowStops[src[next]]
		switch {
		case src[s.pos-1] == ':', continues && bytes.IndexByte(src[i:next], '\t') >= 0:
			s.decline()
		case continues:
			s.arena, line = append(s.arena, text...), next
			s.fold(breaks)
			continue
		case line == start:
			s.addView(plain, start, start, s.pos)
		default:
			s.arena = append(s.arena, text...)
			s.addDecoded(plain, start, from)
		}
		return
	}
}
