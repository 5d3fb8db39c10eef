// Package document owns the typed tree: it types the scalars that a reader
// found, applies merges and settles repeated keys. What comes out is JSON's
// data model, with a source position on every node.
package document

import (
	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// MaxSize bounds a document.
const MaxSize = syntax.MaxSize

// Input is a piece of a named stream.
type Input = problem.Input

// Options says how documents are read.
type Options struct {
	Typing Typing
	// LastKeyWins makes a key repeated with another value a Repeat, not a Conflict.
	LastKeyWins bool
}

// Document is a parsed document.
type Document struct {
	*problem.Origin
	Root Node
	// Remarks are what parsing noticed and did not fail on, in source order.
	Remarks []Remark
	// NotJSON is the first thing in the document that JSON cannot express, if any.
	NotJSON *problem.Problem

	tree tree
}

// Remark is something in a document that a command may want to report.
type Remark struct {
	Kind          RemarkKind
	Offset        int
	Field         string // the key whose value it concerns, if any
	Message, Hint string
}

// RemarkKind is what a Remark is about.
type RemarkKind uint8

// The kinds of remark.
const (
	Conflict   RemarkKind = iota // a key repeated with another value; the tree has the last
	Repeat                       // a key repeated harmlessly
	DroppedTag                   // an application's tag
	Ambiguity                    // kubectl and YAML 1.2 read it differently
)

// Parser parses documents one after another, reusing its memory. A Document's
// nodes are valid until the next call to Parse or Release, and panic if they are
// used after that. Node.Clone keeps one longer.
type Parser struct {
	Options
	last   *tree
	spare  syntax.Tree // the memory of the released tree
	hashes []uint64
}

// Parse reads a piece. It returns a nil Document for one that YAML does not count as a document.
func (p *Parser) Parse(in Input) (*Document, *problem.Problem) {
	p.Release()
	d := &Document{Origin: &problem.Origin{Input: in}}
	d.tree = tree{Tree: p.spare, doc: d}
	p.last = &d.tree
	if fault := d.tree.Read(d.Origin); fault != nil || len(d.tree.Nodes) == 0 {
		return nil, fault
	}
	for _, tag := range d.tree.DroppedTags {
		d.remark(DroppedTag, tag.Offset, "the tag "+d.Quote(tag.Offset, []byte(tag.Name), "here")+" is dropped, since JSON has no tags",
			`if the "!" is part of the value, put the value in quotes`)
	}
	r := resolver{tree: &d.tree, parser: p}
	if fault := r.resolve(); fault != nil {
		return nil, fault
	}
	d.Root = Node{&d.tree, 0}
	return d, nil
}

// Release takes its memory back from the last Document.
func (p *Parser) Release() {
	if t := p.last; t != nil {
		p.spare = syntax.Tree{Nodes: t.Nodes, Arena: t.Arena}
		t.Nodes, t.Arena, p.last = nil, nil, nil
	}
}

func (d *Document) remark(kind RemarkKind, offset int, message, hint string) {
	d.Remarks = append(d.Remarks, Remark{Kind: kind, Offset: offset, Message: message, Hint: hint})
}
