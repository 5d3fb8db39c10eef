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
	collection, children := s.enter(kind, Flow), 0
	for s.flowSkip(1); !s.declined && s.Src[s.pos] != closing; children++ {
		if kind == Mapping {
			s.flowKey()
			children++
		}
		if c := s.Src[s.pos]; c == '[' || c == '{' {
			s.flowCollection()
		} else {
			s.flowScalar()
		}
		if s.flowSkip(0); s.Src[s.pos] == ',' {
			s.flowSkip(1)
		} else if s.Src[s.pos] != closing {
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
	for i := s.pos + n; i < len(s.Src); i = bytescan.LineAfter(s.Src, i) {
		i = bytescan.SkipSpaces(s.Src, i)
		if c := s.Src[i]; !endsLine(c) || c == '#' && s.Src[i-1] > ' ' {
			s.pos = i
			return
		}
	}
	s.decline()
}

func (s *scanner) flowKey() {
	start := s.pos
	s.flowScalar()
	colon := bytescan.SkipSpaces(s.Src, s.pos)
	if s.Src[colon] != ':' || colon-start > LongestKey || bytes.IndexByte(s.Src[start:colon], '\n') >= 0 {
		s.decline()
		return
	}
	s.pos = colon
	s.flowSkip(1)
}

var flowStops = bytescan.Set("\t\n\r,?[]{}:#")

func (s *scanner) flowScalar() {
	src, start := s.Src, s.pos
	if c := src[start]; c == '"' || c == '\'' {
		s.pos = s.quotedScalar(start)
		return
	}
	if !s.startsPlain(start) || src[start] == ':' || src[start] == '?' {
		s.decline()
		return
	}
	from := len(s.Arena)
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
			s.Arena, line = append(s.Arena, text...), next
			s.fold(breaks)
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
