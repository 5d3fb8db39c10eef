// Package document owns the typed tree: it types the scalars that a reader
// found, applies merges and resolves repeated keys. What comes out is JSON's
// data model, with a source position on every node.
package document

import (
	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// MaxSize bounds a document.
const MaxSize = syntax.MaxSize

const nodeSize = 16 // bytes

// Input is a piece of a named stream.
type Input = problem.Input

// Options says how documents are read.
type Options struct {
	Typing Typing
	// LastKeyWins makes a key repeated with another value a Repeat, not a Conflict.
	LastKeyWins bool
	// DropTags forgets every application's tag, such as !Ref.
	DropTags bool
	// Lint asks for the deferred problems that only check reports: Repeat, Ambiguity and Misread.
	Lint bool
}

// Document is a parsed document, or a run of a large List's items.
type Document struct {
	*problem.Origin
	Options Options // what it was read with
	Root    Node
	// From and To are the part of the text that Root stands for. To may be one past its end.
	From, To int
	// IsItem is set for an item of a top-level sequence that ParseArray took apart.
	IsItem bool
	// AsKubectl is set if the document is typed as kubectl types it.
	AsKubectl bool
	// Deferred holds the problems that parsing went past, in source order.
	Deferred []DeferredProblem
	// NotJSON is the first thing in the document that JSON cannot express, if any.
	NotJSON *problem.Problem

	tree       tree
	keysDigest uint64 // of the keys that were lists or mappings
}

// HasCollectionKey reports whether a key is a list or a mapping. The tree has only a stand-in for such a key.
func (d *Document) HasCollectionKey() bool { return d.keysDigest != 0 }

// Expansion returns about how many bytes of memory aliases have added to the document.
func (d *Document) Expansion() int { return nodeSize*d.tree.Growth.Nodes + d.tree.Growth.Bytes }

// Parser parses documents one after another, reusing its memory. A Document's
// nodes are valid until the Parser is used again or released, and panic if they
// are used after that. Node.Clone keeps one longer.
type Parser struct {
	Options
	// KeepsAll leaves every Document valid until the Parser is released.
	KeepsAll bool

	last     *tree
	spare    syntax.Tree // the memory of the released tree
	earlier  shelf
	resolver resolver
	merger   merger
	hashes   []uint64
}

// Parse reads a piece. It returns a nil Document for one that YAML does not count as a document.
func (p *Parser) Parse(in Input) (*Document, *problem.Problem) {
	d, prob := p.read(in)
	if d == nil {
		return nil, prob
	}
	return p.resolve(d, d.tree.isKubernetes())
}

// read returns a Document whose tree is yet to be typed.
func (p *Parser) read(in Input) (*Document, *problem.Problem) {
	d := p.next(&problem.Origin{Input: in})
	if prob := d.tree.Read(d.Origin); prob != nil || len(d.tree.Nodes) == 0 {
		return nil, prob
	}
	d.To = len(d.Text) + 1
	return d, nil
}

// next returns an empty Document that has the memory of the last.
func (p *Parser) next(origin *problem.Origin) *Document {
	if p.KeepsAll && p.last != nil {
		p.spare = p.last.Spare()
		p.earlier.add(p.last, &p.spare)
	} else {
		p.Release()
	}
	d := &Document{Origin: origin, Options: p.Options}
	d.tree = tree{Tree: p.spare, doc: d}
	p.last = &d.tree
	return d
}

func (p *Parser) resolve(d *Document, isKubernetes bool) (*Document, *problem.Problem) {
	d.AsKubectl = p.Typing == Kubernetes || p.Typing != Core && isKubernetes
	// kubectl drops an application's tag, so the JSON of its objects does too. YAML keeps them all.
	d.tree.ShowsTags = !d.AsKubectl || !isKubernetes
	p.resolver = resolver{tree: &d.tree, parser: p, kubernetes: d.AsKubectl}
	if prob := p.resolver.resolve(); prob != nil {
		return nil, prob
	}
	d.sortDeferred()
	d.Root = Node{&d.tree, 0}
	return d, nil
}

// Kept returns the bytes of the trees that Release would take back. Those of refused documents count too.
func (p *Parser) Kept() int {
	if p.last == nil {
		return 0
	}
	return p.earlier.size + sizeOf(&p.last.Tree)
}

// Release takes its memory back from its Documents.
func (p *Parser) Release() {
	p.earlier.empty()
	if p.last != nil {
		p.spare = p.last.Spare()
		p.last = nil
		p.resolver = resolver{}
	}
}
