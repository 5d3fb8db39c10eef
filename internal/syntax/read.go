// Package syntax owns the step from a piece of text to an untyped tree, and the
// explanation of text that has none. Three readers fill the same tree: the JSON
// reader, the fast scanner and, for whatever those decline, yaml.v3.
package syntax

import (
	"bytes"
	"fmt"

	"yamlsplit/internal/problem"
)

// MaxSize bounds a document, so that offsets into it and its decoded text fit 32 bits.
const MaxSize = 1 << 30

// MaxDepth is how deeply collections may nest.
const MaxDepth = 1000

// A document may have this many nodes, or one for every bytesPerNode of its text if that is more.
const (
	maxNodes     = 25_000_000
	bytesPerNode = 8
)

// Read fills the tree with a document, reusing the tree's memory. It leaves the
// tree empty for a piece that YAML does not count as a document.
func (t *Tree) Read(origin *problem.Origin) *problem.Problem {
	t.reset(origin, Run{From: origin.Start, To: origin.End})
	chars := surveyText(t.Text, 0)
	if prob := t.checkFrame(chars); prob != nil || !t.IsDocument() {
		return prob
	}
	if t.Start == t.End {
		t.addEmpty(t.Start)
		return nil
	}
	if t.JSON && t.scanJSON() {
		return nil
	}
	if prob := t.jsonComment(); prob != nil {
		return prob
	}
	prob := t.readYAML(chars)
	if stray := t.strayText(prob); stray != nil {
		return stray
	}
	return prob
}

func (t *Tree) reset(origin *problem.Origin, content Run) {
	// Room for dense text, so that a large array is not copied as it grows. The pages that stay unused cost nothing.
	size := content.To - content.From
	nodeLimit := max(maxNodes, size/bytesPerNode)
	if need := min(size/4, nodeLimit); need > cap(t.Nodes) {
		t.Nodes = make([]Node, 0, need+need/4)
		t.Arena = make([]byte, 0, size)
	}
	*t = Tree{
		Origin: origin, Src: origin.Text[:content.To], Nodes: t.Nodes[:0], Arena: t.Arena[:0],
		content: content, nodeLimit: nodeLimit, anchors: t.anchors.emptied(),
	}
}

// readYAML fills the tree with the first reader that takes the text.
func (t *Tree) readYAML(chars survey) *problem.Problem {
	if chars.unprintable >= 0 {
		return t.badCharacter(chars.unprintable)
	}
	t.endLastLine()
	if chars.loneCR {
		t.replaceLoneCRs()
	}
	stopped := &stop{at: chars.unusual, isUnusual: true}
	if chars.unusual < 0 {
		stopped = t.scanYAML()
	}
	if stopped != nil && t.prob == nil {
		t.clear()
		t.prob = t.readWithYAMLv3(stopped)
	}
	if t.prob == nil && chars.oddSpace {
		return t.checkSpaces()
	}
	return t.prob
}

// endLastLine has the last line read as if it were ended, as kubectl does.
func (t *Tree) endLastLine() {
	if last := t.Src[len(t.Src)-1]; last != '\n' && last != '\r' {
		t.Src = append(t.Src[:len(t.Src):len(t.Src)], '\n')
	}
}

// replaceLoneCRs has the readers see a line feed in their place, which means the same.
func (t *Tree) replaceLoneCRs() {
	t.Src = bytes.Clone(t.Src)
	for i, c := range t.Src {
		if c == '\r' && (i+1 == len(t.Src) || t.Src[i+1] != '\n') {
			t.Src[i] = '\n'
		}
	}
}

// fail keeps the first problem that no other reader could resolve.
func (t *Tree) fail(offset int, message, hint string) {
	if t.prob == nil {
		t.prob = t.SyntaxProblem(offset, message, hint)
	}
}

func (t *Tree) tooDeep(offset int) *problem.Problem {
	return t.SyntaxProblem(offset, fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxDepth),
		"flatten the document, or look for brackets that are never closed")
}

func (t *Tree) failTooMany(offset int) {
	t.fail(offset, fmt.Sprintf("this document has more than the limit of %d keys and values", t.nodeLimit),
		`divide it with "---" lines`)
}
