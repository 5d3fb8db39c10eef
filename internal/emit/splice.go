package emit

import (
	"bytes"
	"strings"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/split"
	"yamlsplit/internal/syntax"
)

// splicer copies a text from start to end, and on the way removes, replaces and adds the lines of entries.
type splicer struct {
	src, out []byte
	at       int // how much of src is dealt with
	lineEnd  string
}

// entry is a pair, and where its text is.
type entry struct {
	pair
	start  int // of its key or its dash
	column int
	end    int // of its last line
}

// locate finds the text of a collection's entries. It fails unless they stand one below another, which
// those that a merge key brought in do not.
func (s *splicer) locate(pairs []pair, limit int) ([]entry, bool) {
	entries := make([]entry, len(pairs))
	for i := len(pairs) - 1; i >= 0; i-- {
		start := s.startOf(pairs[i])
		if start < s.at || start >= limit {
			return nil, false
		}
		line := split.LineStart(s.src, start)
		e := entry{pair: pairs[i], start: start, column: start - line}
		lead := " "
		if i == 0 {
			lead = " -" // the collection may be an item
		}
		if len(bytes.Trim(s.src[line:start], lead)) > 0 || i+1 < len(entries) && entries[i+1].column != e.column {
			return nil, false
		}
		e.end = s.endOf(e, limit)
		entries[i] = e
		limit = line
	}
	return entries, true
}

// startOf returns -1 for an item whose dash is not directly before it.
func (s *splicer) startOf(p pair) int {
	if !p.isItem() {
		return p.key.Offset()
	}
	before := bytes.TrimRight(s.src[:min(p.value.Offset(), len(s.src))], " \r\n")
	if !bytes.HasSuffix(before, []byte("-")) {
		return -1
	}
	return len(before) - 1
}

// endOf goes back from limit over the blank lines and comments that are not the entry's own.
func (s *splicer) endOf(e entry, limit int) int {
	t, i := e.value.Raw()
	last := &t.Nodes[i+t.Nodes[i].Span()-1]
	hasInside := last.Style == syntax.Block || e.value.Len() > 0
	end := limit
	for {
		line := lineAbove(s.src, end)
		text := bytes.TrimLeft(s.src[line:end], " \t")
		isOutside := !hasInside || end-line-len(text) <= e.column
		if line <= e.start || !isBlank(text) && (text[0] != '#' || !isOutside) {
			break
		}
		end = line
	}
	keepsBlankLines := last.Style == syntax.Block && bytes.HasSuffix(t.Bytes(last), []byte("\n\n"))
	for keepsBlankLines && end < limit {
		line, rest := split.CutLine(s.src[end:limit])
		if !isBlank(line) {
			break
		}
		end = limit - len(rest)
	}
	return end
}

// lineAbove returns the start of the line that ends at end.
func lineAbove(src []byte, end int) int {
	line := bytes.TrimSuffix(bytes.TrimSuffix(src[:end], []byte("\n")), []byte("\r"))
	return split.LineStart(src, len(line))
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " \t\r\n")) == 0 }

func firstLineEnd(text []byte) string {
	line, rest := split.CutLine(text)
	if end := text[len(line) : len(text)-len(rest)]; len(end) > 0 {
		return string(end)
	}
	return "\n"
}

// keep copies the text up to an offset.
func (s *splicer) keep(to int) {
	if to > s.at {
		s.out = append(s.out, s.src[s.at:to]...)
		s.at = to
	}
}

func (s *splicer) remove(e entry) {
	line := e.start - e.column
	followsDash := s.at == e.start && e.column > 0 || !isBlank(s.src[line:e.start])
	if !followsDash {
		s.keep(line)
		s.at = e.end
		return
	}
	// What comes next moves up beside the dash.
	s.keep(e.start)
	s.at = bytescan.SkipSpaces(s.src, e.end)
}

func (s *splicer) replace(e entry, edited pair) {
	s.keep(e.start)
	s.at = e.end
	text := edited.text()
	if comment := s.commentBeside(e); len(comment) > 0 {
		first, rest, _ := bytes.Cut(text, []byte("\n"))
		text = bytes.Join([][]byte{first, comment, []byte("\n"), rest}, nil)
	}
	s.write(text, e.column)
}

// commentBeside returns the comment, with the space before it, that ends the entry's first line.
func (s *splicer) commentBeside(e entry) []byte {
	line, _ := split.CutLine(s.src[e.start:e.end])
	var quote byte
	for i := 0; i < len(line); i++ {
		c := line[i]
		startsWord := i == 0 || strings.IndexByte(" \t[{,:", line[i-1]) >= 0
		switch {
		case quote == '"' && c == '\\', quote == '\'' && bytes.HasPrefix(line[i:], []byte("''")):
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case startsWord && (c == '"' || c == '\''):
			quote = c
		case c == '#' && i > 0 && (line[i-1] == ' ' || line[i-1] == '\t'):
			return line[len(bytes.TrimRight(line[:i], " \t")):]
		}
	}
	return nil
}

func (s *splicer) addAfter(last entry, added pair) {
	s.keep(last.end)
	if split.LineStart(s.out, len(s.out)) == len(s.out) {
		s.out = appendSpaces(s.out, last.column)
	}
	s.write(added.text(), last.column)
}

// write appends lines with the text's own line ends. All but the first are indented to column.
func (s *splicer) write(lines []byte, column int) {
	indent := 0
	for line := range bytes.Lines(lines) {
		if len(line) > 1 {
			s.out = append(appendSpaces(s.out, indent), line[:len(line)-1]...)
		}
		s.out = append(s.out, s.lineEnd...)
		indent = column
	}
}
