package emit

import (
	"bytes"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/split"
)

// This file finds its way through YAML text by lines and columns. Unusual text can mislead it,
// so whatever is built on it is read back before it is used.

// line is one line of a text.
type line struct {
	start, end int    // the end is the next line's start
	indent     int    // in spaces
	text       []byte // without the blanks before it, and the line break
}

// lineAt returns the line that begins at an offset.
func lineAt(src []byte, start int) line {
	text, rest := split.CutLine(src[start:])
	return line{start, len(src) - len(rest), bytescan.SkipSpaces(text, 0), bytes.TrimLeft(text, " \t")}
}

// lineAbove returns the line that ends at an offset.
func lineAbove(src []byte, end int) line {
	text := bytes.TrimSuffix(bytes.TrimSuffix(src[:end], []byte("\n")), []byte("\r"))
	return lineAt(src, split.LineStart(src, len(text)))
}

func (l line) isBlank() bool    { return len(l.text) == 0 }
func (l line) isComment() bool  { return len(l.text) > 0 && l.text[0] == '#' }
func (l line) hasContent() bool { return !l.isBlank() && !l.isComment() }

// opens reports whether the line begins with an indicator, such as a list's dash.
func (l line) opens(indicator byte) bool {
	return len(l.text) > 0 && l.text[0] == indicator && (len(l.text) == 1 || l.text[1] <= ' ')
}

func columnOf(src []byte, offset int) int { return offset - split.LineStart(src, offset) }

// firstEntry returns where the entries of the collection at an offset begin: past any lines that hold
// only its anchor, its tag, its opening brace or comments.
func firstEntry(src []byte, offset int) int {
	for offset < len(src) {
		l := lineAt(src, offset)
		for word := range bytes.FieldsSeq(l.text) {
			if word[0] == '#' {
				break
			}
			if word[0] != '&' && word[0] != '!' && string(word) != "{" {
				return offset + l.indent
			}
		}
		offset = l.end
	}
	return offset
}

func firstLineEnd(text []byte) string {
	line, rest := split.CutLine(text)
	if end := text[len(line) : len(text)-len(rest)]; len(end) > 0 {
		return string(end)
	}
	return "\n"
}
