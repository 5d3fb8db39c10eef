// Package document owns one document as a tree: parsing, scalar typing, aliases,
// merges and repeated keys, and writing the tree as JSON or YAML.
//
// Parsing has two steps. A reader fills a flat array of untyped nodes: the JSON
// reader, the fast scanner or, for whatever those decline, yaml.v3. Then resolve
// types the scalars and settles the keys. What comes out is JSON's data model,
// with a source position on every node.
package document

import (
	"sync"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// MaxSize bounds a document, so that offsets into it and its decoded text fit 32 bits.
const MaxSize = 1 << 30

// MaxDepth is how deeply collections may nest.
const MaxDepth = 1000

// Options says how documents are read.
type Options struct {
	Schema Schema
	// LastKeyWins makes a key repeated with another value a Repeat, not a Conflict.
	LastKeyWins bool
}

// Input is a piece of a named stream.
type Input struct {
	split.Piece
	File string
	// LastObject is the text of the nearest earlier piece that has a kind. If
	// that is a Secret, a stray "---" may have cut this piece off its value.
	LastObject []byte
}

// Document is a parsed document.
type Document struct {
	Input
	Root Node
	// Remarks are what parsing noticed and did not fail on, in source order.
	Remarks []Remark
	// NotJSON is the first thing in the document that JSON cannot express, if any.
	NotJSON *problem.Problem

	entangled bool // a part of the text may not mean the same when cut from the rest

	indexOnce   sync.Once
	checkpoints []checkpoint
	secretOnce  sync.Once
	secret      bool
	sourceOnce  sync.Once
	source      string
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
// nodes are valid until the next call to Parse; Node.Clone keeps one longer.
type Parser struct {
	Options
	tree   tree
	hashes []uint64
}

// Parse reads a piece. It returns a nil Document for one that YAML does not count as a document.
func (p *Parser) Parse(in Input) (*Document, *problem.Problem) {
	d := &Document{Input: in}
	t := p.reset(d)
	chars := surveyText(d.Text)
	if fault := d.checkFrame(chars); fault != nil || !d.IsDocument() {
		return nil, fault
	}
	if fault := t.read(chars); fault != nil {
		return nil, fault
	}
	r := resolver{tree: t, parser: p}
	if fault := r.resolve(); fault != nil {
		return nil, fault
	}
	d.Root = Node{t, 0}
	return d, nil
}

func (p *Parser) reset(d *Document) *tree {
	// Room for dense manifests, so that a large array is not copied as it grows.
	// The pages that stay unused cost nothing.
	const bytesPerNode = 10
	t := &p.tree
	if need := len(d.Text) / bytesPerNode; need > cap(t.nodes) {
		t.nodes = split.Allocate[node](need + need/4)
		t.arena = split.Allocate[byte](len(d.Text))
	}
	*t = tree{doc: d, src: d.Text[:d.End], nodes: t.nodes[:0], arena: t.arena[:0]}
	return t
}

// read fills the tree with the first reader that takes the document.
func (t *tree) read(chars survey) *problem.Problem {
	d := t.doc
	if d.Start == d.End {
		t.addEmpty(d.Start)
		return nil
	}
	if d.JSON && t.scanJSON() {
		return nil
	}
	if chars.unprintable >= 0 {
		return d.badCharacter(chars.unprintable)
	}
	t.endLastLine()
	d.entangled = chars.unusual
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
func (t *tree) endLastLine() {
	if last := t.src[len(t.src)-1]; last != '\n' && last != '\r' {
		t.src = append(t.src[:len(t.src):len(t.src)], '\n')
	}
}

func (d *Document) remark(kind RemarkKind, offset int, message, hint string) {
	d.Remarks = append(d.Remarks, Remark{Kind: kind, Offset: offset, Message: message, Hint: hint})
}
