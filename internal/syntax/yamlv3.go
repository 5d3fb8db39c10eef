package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"yamlsplit/internal/split"
)

// parse runs yaml.v3, and returns the root or where it stopped.
func (in *yamlInput) parse() (*yaml.Node, *syntaxError) {
	decoder := yaml.NewDecoder(in.reader())
	var root, extra yaml.Node
	err := decoder.Decode(&root)
	if err == nil {
		// yaml.v3 stops after the root node, and would ignore what follows it.
		err = decoder.Decode(&extra)
		if errors.Is(err, io.EOF) {
			return root.Content[0], nil
		}
	}
	if err == nil {
		at := in.offset(extra.Line, extra.Column)
		return nil, &syntaxError{text: secondDocument, at: at, token: at, collection: -1}
	}
	return nil, new(in.syntaxError(decoder, err))
}

// yamlInput is what yaml.v3 is given: the %TAG directives, a marker and the
// content. It maps yaml.v3's lines and columns back to offsets.
type yamlInput struct {
	src     []byte
	start   int // offset of the first line of content
	preface []byte
	lines   []int // the offset in src of each line
	// yaml.v3 drops the first character of some lines when U+FEFF happens to
	// begin its buffer, so it is given this unused character instead.
	bomStandIn string
	cursor     struct{ line, column, offset int }
}

// newYAMLInput prepares src, which is the tree's source or differs from it only past the content's start.
func newYAMLInput(t *Tree, src []byte) *yamlInput {
	start, onMarker := t.contentLine()
	in := &yamlInput{src: src, start: start}
	for offset, line := range t.tagDirectives() {
		in.addToPreface(string(line), offset)
	}
	if !onMarker {
		in.addToPreface("---", start)
	}
	for i := start; i < len(in.src); i = afterYAML11Line(in.src, i) {
		in.lines = append(in.lines, i)
	}
	if bytes.Contains(in.src[start:], []byte(split.BOM)) {
		in.bomStandIn = unusedCharacter(in.src[start:])
	}
	return in
}

func (in *yamlInput) addToPreface(line string, offset int) {
	in.preface = append(in.preface, line+"\n"...)
	in.lines = append(in.lines, offset)
}

// afterYAML11Line returns where the next line begins, by yaml.v3's idea of a line break.
func afterYAML11Line(src []byte, i int) int {
	for i < len(src) {
		r, size := utf8.DecodeRune(src[i:])
		i += size
		if r == '\n' || r == 0x85 || r == 0x2028 || r == 0x2029 || r == '\r' && (i == len(src) || src[i] != '\n') {
			break
		}
	}
	return i
}

// unusedCharacter returns a Unicode noncharacter that text holds neither as itself nor as an escape.
func unusedCharacter(text []byte) string {
	upper := bytes.ToUpper(text)
	for r := rune(0xFDD0); r <= 0xFDEF; r++ {
		isEscaped := bytes.Contains(upper, fmt.Appendf(nil, "00%X", r)) ||
			bytes.Contains(upper, fmt.Appendf(nil, `\U%X`, r))
		if !isEscaped && !bytes.ContainsRune(text, r) {
			return string(r)
		}
	}
	return split.BOM
}

func (in *yamlInput) reader() io.Reader {
	content := in.src[in.start:]
	if in.bomStandIn != "" {
		content = bytes.ReplaceAll(content, []byte(split.BOM), []byte(in.bomStandIn))
	}
	return io.MultiReader(bytes.NewReader(in.preface), bytes.NewReader(content))
}

func (in *yamlInput) value(n *yaml.Node) string {
	if in.bomStandIn == "" {
		return n.Value
	}
	return strings.ReplaceAll(n.Value, in.bomStandIn, split.BOM)
}

// offset maps a line and column, both from 1. It carries on from the last call,
// so that the nodes of one long line take linear time.
func (in *yamlInput) offset(line, column int) int {
	if line > len(in.lines) {
		return len(in.src)
	}
	c := &in.cursor
	if line != c.line || column < c.column {
		c.line, c.column, c.offset = line, 1, in.lines[line-1]
	}
	for ; c.column < column && c.offset < len(in.src); c.column++ {
		_, size := utf8.DecodeRune(in.src[c.offset:])
		c.offset += size
	}
	return c.offset
}

// syntaxError reads where a decoder stopped. yaml.v3's message often names the
// wrong line and never a column, but its parser holds the exact marks. They are
// unexported; the version is final, and the tests of error positions cover this.
func (in *yamlInput) syntaxError(decoder *yaml.Decoder, err error) syntaxError {
	offset := func(mark reflect.Value) int {
		return in.offset(int(mark.FieldByName("line").Int())+1, int(mark.FieldByName("column").Int())+1)
	}
	outer := reflect.ValueOf(decoder).Elem().FieldByName("parser").Elem()
	if strings.Contains(err.Error(), unknownAnchor) {
		at := offset(outer.FieldByName("event").FieldByName("start_mark"))
		return syntaxError{text: unknownAnchor, at: at, token: at, collection: -1}
	}
	parser := outer.FieldByName("parser")
	e := syntaxError{
		text:       parser.FieldByName("problem").String(),
		at:         offset(parser.FieldByName("problem_mark")),
		token:      offset(parser.FieldByName("context_mark")),
		collection: -1,
	}
	if marks := parser.FieldByName("marks"); strings.Contains(e.text, "expected ',' or") {
		e.collection = e.token
	} else if marks.Len() > 0 {
		e.collection = offset(marks.Index(marks.Len() - 1))
	}
	return e
}
