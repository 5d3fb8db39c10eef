package syntax

import "yamlsplit/internal/bytescan"

// undecided is the indentation of a block scalar that leaves it to its first line.
const undecided = -1

// blockHeader reads the indicators after "|" or ">".
func (s *scanner) blockHeader(parent int) (chomp byte, indent, nextLine int) {
	i := s.pos + 1
	for indent = undecided; ; i++ {
		if c := s.Src[i]; chomp == 0 && (c == '+' || c == '-') {
			chomp = c
		} else if indent == undecided && c >= '1' && c <= '9' {
			indent = max(parent, 0) + int(c-'0')
			s.lenient = s.lenient || parent < 0 // YAML 1.2 counts from -1 there
		} else {
			break
		}
	}
	j := skipBlanks(s.Src, i)
	if !endsLine(s.Src[j]) || s.Src[j] == '#' && j == i {
		s.decline()
	}
	return chomp, indent, bytescan.LineAfter(s.Src, j)
}

// firstIndent returns a block scalar's indentation, given its first line that is
// not empty, where that line's text begins, and the widest line so far.
func (s *scanner) firstIndent(parent, line, text, widest int) int {
	indent := text - line
	switch c := s.Src[text]; {
	case indent <= parent:
		return max(widest, parent+1)
	case indent < widest:
		s.lenient = true
		return widest
	case indent == 0 && c == '#': // to yaml.v3 this is a comment after an empty scalar
		s.decline()
	case c == '\t':
		s.note(tabOpensBlock, text, text+1)
	case indent == 0:
		s.note(unindentedBlock, text, text)
	}
	return indent
}

func (s *scanner) blockScalar(parent int) {
	src, start, from := s.Src, s.pos, len(s.Arena)
	folded := src[start] == '>'
	chomp, indent, i := s.blockHeader(parent)
	breaks, widest := 0, 0 // line breaks not yet added; the widest indentation so far
	hasText, joinable := false, false
	for ; i < len(src); breaks++ {
		text := bytescan.SkipSpaces(src, i)
		if indent != undecided {
			text = min(text, i+indent)
		}
		widest = max(widest, text-i)
		c := src[text]
		if c == '\n' || c == '\r' {
			i = bytescan.LineAfter(src, text)
			continue
		}
		if indent == undecided {
			indent = s.firstIndent(parent, i, text, widest)
		}
		if text-i < indent {
			if c == '\t' {
				s.pos = text
				s.decline()
			}
			break
		}
		// Folding joins two lines unless either is indented further.
		indented := c == ' ' || c == '\t'
		if joinable && !indented {
			s.fold(breaks)
		} else {
			s.lineFeeds(breaks)
		}
		hasText, joinable, breaks = true, folded && !indented, 0
		i = bytescan.LineAfter(src, text)
		end := i - 1
		if src[end-1] == '\r' {
			end--
		}
		s.Arena = append(s.Arena, src[text:end]...)
	}
	if chomp == '+' {
		s.lineFeeds(breaks)
	} else if chomp == 0 && hasText {
		s.lineFeeds(1)
	}
	s.AddDecoded(Block, start, from)
	if !s.declined {
		s.nextLine(i)
	}
}
