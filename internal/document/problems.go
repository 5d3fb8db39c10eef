package document

import (
	"bytes"

	"yamlsplit/internal/problem"
)

// Place returns where the node begins.
func (n Node) Place() problem.Place { return n.Document().Place(n.Offset()) }

// MayBeSecret reports whether the node, or anything below it, must stay out of messages.
func (n Node) MayBeSecret() bool {
	if n.t.HasAliases { // its text may come from anywhere in the document
		return n.t.MayHoldSecret()
	}
	last := &n.t.Nodes[n.i+n.node().Span()-1]
	return n.t.MayBeSecret(n.Offset(), max(n.Offset(), int(last.Pos)+int(last.Size)))
}

// Problem returns an error-level problem at the node.
func (n Node) Problem(message, hint string) *problem.Problem {
	p := n.Document().Problem(n.Offset(), message, hint)
	if p.Excerpt == (problem.Excerpt{}) {
		p.Excerpt = n.maskedExcerpt()
	}
	return p
}

// PublicProblem is like Problem, for a mapping's key or value that is known to be no secret. If its
// line holds only the key, or only the key and the value, the rest of the document need not be read.
func (n Node) PublicProblem(message, hint string) *problem.Problem {
	d := n.Document()
	l := d.LineAt(n.Offset())
	before := bytes.TrimLeft(l.Before, " -")
	key, hasColon := bytes.CutSuffix(before, []byte(": "))
	isLoneValue := hasColon && bytes.Equal(key, n.Key().Bytes()) && bytes.Equal(l.After, n.Bytes())
	key, hasColon = bytes.CutSuffix(l.After, []byte(":"))
	isLoneKey := hasColon && len(before) == 0 && bytes.Equal(key, n.Bytes())
	if !isLoneValue && !isLoneKey {
		return n.Problem(message, hint)
	}
	p := problem.New(n.Place(), message, hint)
	p.Source = d.Source()
	p.Excerpt = l.Excerpt()
	return p
}

// MaskedProblem is like Problem, but its excerpt shows no value, whatever the document.
func (n Node) MaskedProblem(message, hint string) *problem.Problem {
	p := n.Document().Problem(n.Offset(), message, hint)
	p.Excerpt = n.maskedExcerpt()
	return p
}

// Shown returns a scalar's text for a message, or "the value" if it could be part of a Secret.
func (n Node) Shown() string {
	switch {
	case n.MayBeSecret():
		return "the value"
	case n.Kind() == String:
		return problem.Quote(n.Text())
	}
	return n.Text()
}

// maskedExcerpt shows only the key that opens the node's line, if the tree confirms that it is one.
func (n Node) maskedExcerpt() problem.Excerpt {
	const hidden = "<hidden>"
	l := n.Document().LineAt(n.Offset())
	indent := len(l.Before) - len(bytes.TrimLeft(l.Before, " -"))
	start := n.Offset() - len(l.Before) + indent
	for i := max(0, n.i-1); i < min(n.i+2, len(n.t.Nodes)); i++ {
		key := Node{n.t, i}
		if key.Offset() != start || key.Kind() != String || !bytes.HasPrefix(n.t.Src[start:], []byte(key.Text()+":")) {
			continue
		}
		if n.Document().MayBeCredential(start, start+len(key.Bytes())) { // a colon in a password makes a key of it
			break
		}
		if start == n.Offset() {
			return problem.Excerpt{Before: string(l.Before), After: key.Text() + ": " + hidden}
		}
		return problem.Excerpt{Before: string(l.Before[:indent]) + key.Text() + ": ", After: hidden}
	}
	return problem.Excerpt{}
}
