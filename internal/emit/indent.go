package emit

import (
	"bufio"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/document"
)

// Indent writes what JSON returned with two spaces for each level, and margin before each line but
// the first. It writes as it goes, since deep nesting makes the text a thousand times longer.
func Indent(w *bufio.Writer, compact []byte, margin string) error {
	indent(compact, margin, func(text, space []byte) {
		w.Write(text)
		w.Write(space)
	})
	_, err := w.Write(nil) // the writer keeps its first error
	return err
}

// Pretty appends the node as indented JSON. The text stays in memory, so no line is indented past deepestIndent.
func Pretty(dst []byte, n document.Node) []byte {
	indent(JSON(nil, n), "", func(text, space []byte) {
		dst = append(dst, text...)
		dst = append(dst, space[:min(len(space), 1+deepestIndent)]...)
	})
	return dst
}

// OnLines appends compact JSON with a line for each value, and no indentation.
func OnLines(dst, compact []byte) []byte {
	indent(compact, "", func(text, space []byte) {
		dst = append(append(dst, text...), space[:min(len(space), 1)]...)
	})
	return dst
}

// indent calls write with each stretch of compact JSON, and the whitespace that is to follow it.
func indent(compact []byte, margin string, write func(text, space []byte)) {
	line, space := []byte("\n"+margin), []byte(" ")
	from := 0 // of what is yet to be written
	writeTo := func(end int, then []byte) {
		write(compact[from:end], then)
		from = end
	}
	for i := 0; i < len(compact); i++ {
		switch compact[i] {
		case '"':
			i = closingQuote(compact, i)
		case '{', '[':
			if next := compact[i+1]; next == '}' || next == ']' {
				i++
				continue
			}
			line = append(line, "  "...)
			writeTo(i+1, line)
		case '}', ']':
			line = line[:len(line)-len("  ")]
			writeTo(i, line)
		case ',':
			writeTo(i+1, line)
		case ':':
			writeTo(i+1, space)
		}
	}
	writeTo(len(compact), nil)
}

func closingQuote(text []byte, opening int) int {
	i := bytescan.IndexStop(text, opening+1, '"', '\\')
	for text[i] != '"' {
		i = bytescan.IndexStop(text, i+2, '"', '\\')
	}
	return i
}
