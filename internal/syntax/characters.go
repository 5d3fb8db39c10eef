package syntax

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"
	"unicode"
	"unicode/utf8"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// survey is what one pass over a document's characters finds.
type survey struct {
	invalid     int  // offset of a byte that is not UTF-8, or of an ASCII control character; or -1
	unprintable int  // offset of a character that JSON allows and YAML does not; or -1
	unusual     int  // offset of a byte order mark past the start, or a line break of YAML 1.1 only; or -1
	loneCR      bool // some line ends in CR alone
	oddSpace    bool // there is a character that looks like a space, or like nothing
}

// surveyText looks at text from an offset on.
func surveyText(text []byte, from int) survey {
	s := survey{invalid: -1, unprintable: -1, unusual: -1}
	for i := skipASCII(text, from); i < len(text); i = skipASCII(text, i) {
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case r == '\r':
			s.loneCR = s.loneCR || !bytes.HasPrefix(text[i:], []byte("\r\n"))
		case r == '\t':
		case r < ' ', r == utf8.RuneError && size == 1:
			s.invalid = i
			return s
		case r == 0x85, r == 0x2028, r == 0x2029:
			s.unusual = earlier(s.unusual, i)
		case r == 0xFEFF && i == 0:
		case r == 0xFEFF:
			s.unusual, s.oddSpace = earlier(s.unusual, i), true
		case r < 0xA0, r == 0xFFFE, r == 0xFFFF:
			s.unprintable = earlier(s.unprintable, i)
		case IsOddSpace(r):
			s.oddSpace = true
		}
		i += size
	}
	return s
}

// earlier returns the offset that was found before, if there is one.
func earlier(found, i int) int {
	if found >= 0 {
		return found
	}
	return i
}

// skipASCII passes over printable ASCII and LF.
func skipASCII(text []byte, i int) int {
	for rest := text[i:]; len(rest) >= 32; rest, i = rest[32:], i+32 {
		low := notASCII(bytescan.Word(rest, 0)) | notASCII(bytescan.Word(rest, 8))
		high := notASCII(bytescan.Word(rest, 16)) | notASCII(bytescan.Word(rest, 24))
		if (low|high)&bytescan.Tops != 0 {
			break
		}
	}
	for ; i+8 <= len(text); i += 8 {
		if other := notASCII(bytescan.Word(text, i)) & bytescan.Tops; other != 0 {
			return i + bytescan.First(other)
		}
	}
	for i < len(text) && (text[i] >= ' ' && text[i] < 0x7F || text[i] == '\n') {
		i++
	}
	return i
}

// notASCII sets the top bit of the bytes that skipASCII stops at. No sum carries
// out of an ASCII byte, so the test is exact up to the first other one.
func notASCII(w uint64) uint64 {
	printable, notLF := w+(0x80-' ')*bytescan.Ones, (w^'\n'*bytescan.Ones)+0x7F*bytescan.Ones
	return w | (w + bytescan.Ones) | notLF&^printable
}

// IsOddSpace reports whether a character looks like a space, or like nothing, and is neither.
func IsOddSpace(r rune) bool {
	return r == 0xFEFF || r == 0x200B || r > ' ' && unicode.Is(unicode.Zs, r)
}

func (t *Tree) badCharacter(offset int) *problem.Problem {
	r, size := utf8.DecodeRune(t.Text[offset:])
	switch {
	case r == utf8.RuneError && size == 1:
		return t.SyntaxProblem(offset, "the text is not UTF-8",
			"save the file as UTF-8; for Windows-1252 or Latin-1: iconv -f cp1252 -t utf-8")
	case r == 0:
		return t.SyntaxProblem(offset, "a NUL byte: this is binary data, UTF-32, or UTF-16 with no byte order mark",
			"save the file as UTF-8")
	case r == 0x1B:
		return t.SyntaxProblem(offset, "an escape character, as in coloured terminal output",
			"turn colour off in the program that wrote this")
	}
	return t.SyntaxProblem(offset, fmt.Sprintf("YAML does not allow the control character %U", r),
		fmt.Sprintf(`delete it, or write it as \u%04X inside double quotes`, r))
}

// indentation matches text up to where YAML wants an ordinary space: at the
// start of a line, or after a dash or a key's colon.
var indentation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ *(- +)*(-|[\w./-]+:)?$`)
})

// checkSpaces refuses a no-break space, or the like, that stands for a real
// one. YAML takes it as part of a key or value, and the structure changes silently.
func (t *Tree) checkSpaces() *problem.Problem {
	for i := range t.Nodes {
		n := &t.Nodes[i]
		if n.IsCollection() || n.Style != Plain {
			continue
		}
		k := bytes.IndexFunc(t.Bytes(n), IsOddSpace)
		if at := int(n.Pos) + k; k >= 0 && bytes.HasPrefix(t.Src[n.Pos:], t.Bytes(n)[:k+1]) {
			if line := t.LineAt(at); indentation().Match(line.Before) {
				return t.oddSpace(at)
			}
		}
	}
	return nil
}

func (t *Tree) oddSpace(offset int) *problem.Problem {
	if bytes.HasPrefix(t.Text[offset:], []byte(split.BOM)) {
		return t.SyntaxProblem(offset, "a byte order mark inside a document, as when files are joined with cat",
			`put a "---" line between the files, or delete the mark`)
	}
	r, _ := utf8.DecodeRune(t.Text[offset:])
	return t.SyntaxProblem(offset,
		fmt.Sprintf("a no-break or invisible space (%U) stands where YAML needs an ordinary one", r),
		"it comes with text pasted from a web page: retype the spaces, or quote the text if it is meant")
}
