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

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// parseWithYAMLv3 is the general reader, and the judge of what is valid.
func (t *Tree) parseWithYAMLv3() *problem.Problem {
	in := newYAMLInput(t)
	decoder := yaml.NewDecoder(in.reader())
	var root, extra yaml.Node
	err := decoder.Decode(&root)
	if err == nil {
		// yaml.v3 stops after the root node, and would ignore what follows it.
		if err = decoder.Decode(&extra); errors.Is(err, io.EOF) {
			c := converter{Tree: t, in: in, anchors: map[*yaml.Node]anchor{}}
			c.convert(root.Content[0], 0)
			return c.fault
		}
	}
	if err == nil {
		return t.SyntaxProblem(in.offset(extra.Line, extra.Column), `"---" follows a Unicode line separator, which only YAML 1.1 takes for a line break`,
			"use an ordinary line break")
	}
	return t.explain(in.syntaxError(decoder, err))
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

func newYAMLInput(t *Tree) *yamlInput {
	start, onMarker := t.ContentLine()
	in := &yamlInput{src: t.Src, start: start}
	for offset, line := range t.directives() {
		if bytes.HasPrefix(line, []byte("%TAG")) {
			in.preface, in.lines = append(append(in.preface, line...), '\n'), append(in.lines, offset)
		}
	}
	if !onMarker {
		in.preface, in.lines = append(in.preface, "---\n"...), append(in.lines, start)
	}
	for i := start; i < len(in.src); i = afterYAML11Line(in.src, i) {
		in.lines = append(in.lines, i)
	}
	if bytes.Contains(in.src[start:], []byte(split.BOM)) {
		in.bomStandIn = unusedCharacter(in.src)
	}
	return in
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
		if !bytes.ContainsRune(text, r) && !bytes.Contains(upper, fmt.Appendf(nil, "00%X", r)) && !bytes.Contains(upper, fmt.Appendf(nil, `\U%X`, r)) {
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
