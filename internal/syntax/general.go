package syntax

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
)

// This file decides what yaml.v3 is given. It takes some 300 bytes for each
// node, so it reads a document only up to a size. Past that, it sees just the
// text around the place where the scanner stopped, to explain what is wrong there.

const (
	maxGeneralBytes = 32 << 20
	maxGeneralMarks = 600_000 // each makes at most two nodes, or a comment
	heavyMarks      = 30_000
	longestExcerpt  = 256 << 10
)

var marks = bytescan.Set(",:-?[{#")

// heavy lets only one worker at a time give yaml.v3 a large document.
var heavy sync.Mutex

// stop is where the scanner gave up, and what it had seen.
type stop struct {
	at        int
	isUnusual bool   // it never began, because of the character there
	read      []span // of each open collection, the entries that were sound; the innermost first
	forms     []Form
}

type span struct{ from, to int }

// readWithYAMLv3 is the general reader, and the judge of all that the scanner declines.
func (t *Tree) readWithYAMLv3(stopped *stop) *problem.Problem {
	count := countMarks(t.Src[t.content.From:])
	if count > maxGeneralMarks {
		return t.refuseLarge(stopped)
	}
	if count > heavyMarks {
		heavy.Lock()
		defer heavy.Unlock()
	}
	in := newYAMLInput(t, t.Src)
	root, failure := in.parse()
	if failure == nil {
		c := converter{Tree: t, in: in}
		c.convert(root, t.content.depth)
		if t.fault == nil {
			return nil
		}
	}
	// yaml.v3 may have stumbled over a form that is valid. The real error is then where the scanner stopped.
	if len(stopped.forms) > 0 {
		failure = cmp.Or(t.errorAt(stopped), failure)
	}
	if failure == nil {
		return t.fault
	}
	return t.explain(*failure)
}

// countMarks bounds the nodes in text. It stops counting past the limit.
func countMarks(text []byte) (count int) {
	if len(text) > maxGeneralBytes {
		return maxGeneralMarks + 1
	}
	for i := 0; i < len(text) && count <= maxGeneralMarks; i++ {
		if marks[text[i]] && (text[i] != '-' || text[i+1] <= ' ') {
			count++
		}
	}
	return count
}

func (t *Tree) refuseLarge(stopped *stop) *problem.Problem {
	limit := fmt.Sprintf("up to the limit of %s or about %d entries in a document",
		problem.Size(maxGeneralBytes), maxGeneralMarks)
	if stopped.isUnusual {
		return t.SyntaxProblem(stopped.at,
			"a line break other than LF or CRLF, or a byte order mark, is read only "+limit,
			"save the file with LF line ends; inside double quotes, write the character as an escape")
	}
	if failure := t.errorAt(stopped); failure != nil {
		return t.explain(*failure)
	}
	return t.SyntaxProblem(stopped.at, "this rare form of YAML is read only "+limit,
		`write this part more plainly, or divide the document with "---" lines`)
}

// errorAt asks yaml.v3 about the place where the scanner stopped. It returns nil if all is well there.
func (t *Tree) errorAt(stopped *stop) *syntaxError {
	e := t.excerpt(stopped)
	_, failure := newYAMLInput(t, e.text).parse()
	if failure == nil || e.isCut && failure.at >= len(e.text) && stopped.at < e.end {
		return nil
	}
	failure.at, failure.token = e.original(failure.at), e.original(failure.token)
	if failure.collection >= 0 {
		failure.collection = e.original(failure.collection)
	}
	if failure.text == unknownAnchor && failure.at != stopped.at { // it is in the text that was left out
		return nil
	}
	return failure
}

// excerpt is a document less the entries that were sound, with its forms made plain.
type excerpt struct {
	text  []byte
	gaps  []span // what was left out of the source, in order
	end   int    // where it ends in the source
	isCut bool   // the source goes on after that
}

func (t *Tree) excerpt(stopped *stop) excerpt {
	e := excerpt{gaps: slices.Clone(stopped.read)}
	slices.Reverse(e.gaps)
	from := 0
	add := func(to int) {
		first := len(e.text)
		e.text = append(e.text, t.Src[from:to]...)
		makePlain(e.text[first:], from, stopped.forms)
	}
	for _, gap := range e.gaps {
		add(gap.from)
		from = gap.to
	}
	e.end = min(len(t.Src), max(from, t.content.From)+longestExcerpt)
	e.isCut = e.end < len(t.Src)
	add(e.end)
	if e.isCut {
		e.text = append(bytes.ToValidUTF8(e.text, nil), '\n')
	}
	return e
}

// makePlain overwrites the forms in text, which was copied from the source at an offset.
func makePlain(text []byte, offset int, forms []Form) {
	for _, f := range forms {
		for i := max(int(f.From), offset); i < min(int(f.To), offset+len(text)); i++ {
			text[i-offset] = formWords[f.Kind].filler
		}
	}
}

// original maps an offset in the excerpt to one in the source.
func (e *excerpt) original(offset int) int {
	for _, gap := range e.gaps {
		if offset >= gap.from {
			offset += gap.to - gap.from
		}
	}
	return offset
}
