package emit

import (
	"bytes"
	"strings"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/split"
)

// splicer copies a text from start to end, and on the way removes, replaces and adds the lines of entries.
type splicer struct {
	src, out []byte
	at       int // how much of src is dealt with
	lineEnd  string
	// expandsAliases has every alias and merge written out, changed or not.
	expandsAliases bool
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
	followsDash := s.at == e.start && e.column > 0 || lineAt(s.src, line).indent < e.column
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
	s.indent(last.column)
	s.write(added.text(), last.column)
}

// indent moves to a column, unless a dash or indentation has already done so.
func (s *splicer) indent(column int) {
	if split.LineStart(s.out, len(s.out)) == len(s.out) {
		s.out = appendSpaces(s.out, column)
	}
}

// writeComments appends the comments among some lines, each at a column.
func (s *splicer) writeComments(lines []byte, column int) {
	for offset := 0; offset < len(lines); {
		l := lineAt(lines, offset)
		if l.isComment() {
			s.indent(column)
			s.out = append(append(s.out, l.text...), s.lineEnd...)
		}
		offset = l.end
	}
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
