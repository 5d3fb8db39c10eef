package syntax

import (
	"bytes"
	"slices"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/split"
)

// Indicators are the bytes that cannot begin a plain scalar, or only before a non-blank.
var Indicators = bytescan.Set("\t\n\r -?:,[]{}#&*!|>'\"%@`")

func (s *scanner) startsPlain(i int) bool {
	c := s.Src[i]
	return !Indicators[c] || (c == '-' || c == ':' || c == '?') && s.Src[i+1] > ' '
}

// plainLine scans one line of a plain scalar outside brackets. It returns where
// the text ends and what stopped it: a colon, a comment or the line's end.
func plainLine(src []byte, start int) (end, stop int) {
	for stop = start; ; stop++ {
		// Nearly every key and value passes through here, so this is IndexStop spelt out with constants.
		for ; stop+8 <= len(src); stop += 8 {
			if stops := bytescan.Stops(bytescan.Word(src, stop), ':', '#'); stops != 0 {
				stop += bytescan.First(stops)
				break
			}
		}
		c := src[stop]
		if c == '\n' || c == ':' && src[stop+1] <= ' ' || c == '#' && src[stop-1] <= ' ' || c == '\r' {
			break
		}
	}
	return trimBlanks(src, start, stop), stop
}

// trimBlanks returns where src[start:end] ends without the blanks at its end.
func trimBlanks(src []byte, start, end int) int {
	for end > start && src[end-1] <= ' ' {
		end--
	}
	return end
}

func (s *scanner) plainScalar(parent int) {
	start := s.pos
	end, stop := plainLine(s.Src, start)
	forms := len(s.Forms)
	s.endLine(stop)
	if len(s.Forms) > forms {
		s.excuseTabs(forms, stop, parent)
	}
	if s.col > parent {
		s.foldedPlain(parent, start, end, stop)
	} else {
		s.addView(Plain, start, start, end)
	}
}

// foldedPlain goes on with a plain scalar whose first line has been scanned.
func (s *scanner) foldedPlain(parent, start, end, stop int) {
	src := s.Src
	from := len(s.Arena)
	s.Arena = append(s.Arena, src[start:end]...)
	for s.col > parent {
		gap := src[stop:s.pos]
		if bytes.IndexByte(gap, '#') >= 0 {
			s.decline()
			return
		}
		s.fold(bytes.Count(gap, []byte("\n")))
		line := skipBlanks(src, s.pos)
		end, stop = plainLine(src, line)
		s.Arena = append(s.Arena, src[line:end]...)
		forms := len(s.Forms)
		s.endLine(stop)
		s.excuseTabs(forms, stop, parent)
	}
	s.AddDecoded(Plain, start, from)
}

// excuseTabs drops the forms, from an index on, that are tabs on blank lines right below a plain
// scalar and deeper than its parent: every reader takes those. No scalar goes on past any other.
func (s *scanner) excuseTabs(first, stop, parent int) {
	allowed := first
	for _, tab := range s.Forms[first:] {
		at := int(tab.From)
		if bytes.IndexByte(s.Src[stop:at], '#') >= 0 || at-split.LineStart(s.Src, at) <= parent {
			break
		}
		stop = at
		allowed++
	}
	if allowed < len(s.Forms) && s.col > parent {
		s.decline()
	}
	s.Forms = slices.Delete(s.Forms, first, allowed)
}

// fold adds what a run of line breaks stands for: one is a space, more are one fewer.
func (s *scanner) fold(breaks int) {
	if breaks == 1 {
		s.Arena = append(s.Arena, ' ')
	}
	s.lineFeeds(breaks - 1)
}

func (s *scanner) lineFeeds(n int) {
	for range n {
		s.Arena = append(s.Arena, '\n')
	}
}
