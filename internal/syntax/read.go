// Package syntax owns the step from a piece of text to an untyped tree, and the
// explanation of text that has none. Three readers fill the same tree: the JSON
// reader, the fast scanner and, for whatever those decline, yaml.v3.
package syntax

import (
	"yamlsplit/internal/memory"
	"yamlsplit/internal/problem"
)

// Read fills the tree with a document, reusing the tree's memory. It leaves the
// tree empty for a piece that YAML does not count as a document.
func (t *Tree) Read(origin *problem.Origin) *problem.Problem {
	t.reset(origin)
	chars := surveyText(t.Text)
	if fault := t.checkFrame(chars); fault != nil || !t.IsDocument() {
		return fault
	}
	return t.read(chars)
}

func (t *Tree) reset(origin *problem.Origin) {
	// Room for dense manifests, so that a large array is not copied as it grows.
	// The pages that stay unused cost nothing.
	const bytesPerNode = 10
	if need := len(origin.Text) / bytesPerNode; need > cap(t.Nodes) {
		t.Nodes = memory.Allocate[Node](need + need/4)
		t.Arena = memory.Allocate[byte](len(origin.Text))
	}
	*t = Tree{Origin: origin, Src: origin.Text[:origin.End], Nodes: t.Nodes[:0], Arena: t.Arena[:0]}
}

// MaxSize bounds a document, so that offsets into it and its decoded text fit 32 bits.
const MaxSize = 1 << 30

// MaxDepth is how deeply collections may nest.
const MaxDepth = 1000

// read fills the tree with the first reader that takes the document.
func (t *Tree) read(chars survey) *problem.Problem {
	if t.Start == t.End {
		t.addEmpty(t.Start)
		return nil
	}
	if t.JSON && t.scanJSON() {
		return nil
	}
	if chars.unprintable >= 0 {
		return t.badCharacter(chars.unprintable)
	}
	t.endLastLine()
	t.Indivisible = chars.unusual
	if chars.unusual || !t.scanYAML() {
		if fault := t.parseWithYAMLv3(); fault != nil {
			return fault
		}
	}
	if chars.oddSpace {
		return t.checkSpaces()
	}
	return nil
}

// endLastLine has the last line read as if it were ended, as kubectl does.
func (t *Tree) endLastLine() {
	if last := t.Src[len(t.Src)-1]; last != '\n' && last != '\r' {
		t.Src = append(t.Src[:len(t.Src):len(t.Src)], '\n')
	}
}
