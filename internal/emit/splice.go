package emit

import (
	"bytes"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/split"
)

// splicer copies a text from start to end, and on the way removes, replaces and adds the lines of entries.
type splicer struct {
	src, out []byte
	at       int // how much of src is dealt with
	lineEnd  string
	comments func() []comment // of src, found when first needed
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

// removeRepeat removes a key that a later one repeats. No edit asked for that, so its comments stay.
func (s *splicer) removeRepeat(e entry) {
	comments := s.commentsIn(e.start, e.end)
	if len(comments) == 0 {
		s.remove(e)
		return
	}
	s.keep(e.start)
	s.writeComments(comments, e.column)
	s.at = e.end
}

func (s *splicer) replace(e entry, edited pair) {
	s.keep(e.start)
	s.at = e.end
	s.write(s.rewriteEntry(e, edited), e.column)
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

// writeComments appends comments, each on a line of its own at a column.
func (s *splicer) writeComments(comments []comment, column int) {
	for _, c := range comments {
		s.indent(column)
		s.out = append(s.out, c.text...)
		s.out = append(s.out, s.lineEnd...)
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
