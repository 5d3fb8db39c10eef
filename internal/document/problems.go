package document

import (
	"bytes"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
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
	if p.IsSecret {
		n.mask(p)
	}
	return p
}

// ProblemWithin is like Problem, for a line of a string. Only a literal block has its lines in its file.
func (n Node) ProblemWithin(line int, message, hint string) *problem.Problem {
	if offset, isBlock := n.OffsetOfLine(line); isBlock && !n.MayBeSecret() {
		return n.Document().Problem(offset, message, hint)
	} else if isBlock {
		p := problem.New(n.Document().Place(offset), message, hint)
		p.IsSecret = true
		return p
	}
	p := n.Problem(message, hint)
	p.LineInValue = line
	return p
}

// OffsetOfLine returns where the text of a line of a literal block begins. Lines count from 1.
func (n Node) OffsetOfLine(line int) (offset int, isBlock bool) {
	if n.Kind() != String || !bytes.HasPrefix(n.Document().Text[n.Offset():], []byte("|")) {
		return 0, false
	}
	d := n.Document()
	line = min(line, 1+bytes.Count(bytes.TrimRight(n.Bytes(), "\n"), []byte("\n")))
	rest := d.Text[d.Offset(problem.Place{Line: n.Place().Line + line, Column: 1}):]
	return len(d.Text) - len(bytes.TrimLeft(rest, " ")), true
}

// Site returns the place of a mapping's key or value that is known to be no secret. If its line
// holds only the key, or only the key and the value, the rest of the document need not be read.
func (n Node) Site() problem.Site {
	d := n.Document()
	l := d.LineAt(n.Offset())
	l.After, _, _ = bytes.Cut(l.After, []byte(" #")) // a comment may hold a secret
	if d.IsPrivate || !n.isAloneOn(l) {
		return problem.SiteOf(n.Problem("", ""))
	}
	return d.Site(n.Offset(), l)
}

// isAloneOn takes no account of quotes, JSON's comma and the bracket that opens a key's value.
func (n Node) isAloneOn(l problem.Line) bool {
	isKey := func(text []byte, key Node) bool {
		text, hasColon := bytes.CutSuffix(text, []byte(":"))
		return hasColon && bytes.Equal(bytes.TrimSuffix(text, []byte(`"`)), key.Bytes())
	}
	before := bytes.Trim(l.Before[bytescan.SkipSpaces(l.Before, 0):], ` -"`)
	after := bytes.Trim(l.After, `"',`)
	if len(before) > 0 {
		return isKey(before, n.Key()) && bytes.Equal(after, n.Bytes())
	}
	return bytes.Equal(after, n.Bytes()) || isKey(bytes.TrimRight(after, " {["), n)
}

// MaskedProblem is like Problem, for a place that is known to be secret whatever its document says.
func (n Node) MaskedProblem(message, hint string) *problem.Problem {
	p := n.Document().Problem(n.Offset(), message, hint)
	n.mask(p)
	return p
}

// Shown returns a scalar's text for a message, or problem.Hidden if it could be part of a Secret.
func (n Node) Shown() string {
	switch {
	case n.MayBeSecret():
		return problem.Hidden
	case n.Kind() == String:
		return problem.Quote(n.Text())
	}
	return n.Text()
}

// identityKeys are those whose values a message may need, even in a Secret.
var identityKeys = []string{"apiVersion", "kind", "name", "namespace", "type"}

// mask hides a problem's place. A message that quotes the value there loses it when it is printed.
func (n Node) mask(p *problem.Problem) {
	p.IsSecret = true
	p.Excerpt = n.maskedExcerpt()
	value := n
	if n.isKey() {
		value = n.Value()
	}
	if value.Kind() == String && value.i > 0 && !value.Key().IsOneOf(identityKeys) {
		values := &secret.Values{}
		values.AddSuspect(value.Text())
		values.AddPublic(value.Key().Text())
		p.Secrets = append(p.Secrets, values)
	}
}

// isKey goes by the text, since a node does not know its parent.
func (n Node) isKey() bool {
	after := bytes.TrimLeft(n.Document().LineAt(n.Offset()).After, `"'`)
	rest, isWritten := bytes.CutPrefix(after, n.Bytes())
	return isWritten && bytes.HasPrefix(bytes.TrimLeft(rest, `"' `), []byte(":"))
}

// maskedExcerpt shows only the key that opens the node's line, if the tree confirms that it is one.
func (n Node) maskedExcerpt() problem.Excerpt {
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
			return problem.Excerpt{Before: string(l.Before), After: key.Text() + ": " + problem.Hidden}
		}
		return problem.Excerpt{Before: string(l.Before[:indent]) + key.Text() + ": ", After: problem.Hidden}
	}
	return problem.Excerpt{}
}
