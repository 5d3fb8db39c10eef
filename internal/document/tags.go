package document

import (
	"encoding/base64"
	"strings"

	"yamlsplit/internal/syntax"
)

// readTagged types a scalar by its tag, and reports whether the text fits it.
func (r *resolver) readTagged(t syntax.Tag, text string) (scalar, bool) {
	switch s := r.readPlain(text); t {
	case syntax.NullTag:
		return s, s.kind == Null
	case syntax.BoolTag:
		return s, s.kind == Bool
	case syntax.IntTag:
		return s, s.kind == Number && !s.isFloat
	case syntax.FloatTag:
		if r.kubernetes && s.kind == Number && !s.isFloat {
			return kubernetesFloat(s.text)
		}
		return s, s.kind == Number
	case syntax.BinaryTag:
		if r.kubernetes {
			data, err := base64.StdEncoding.DecodeString(text)
			// As in kubectl, each byte that is not UTF-8 becomes U+FFFD.
			return scalar{kind: String, text: strings.Map(func(r rune) rune { return r }, string(data))}, err == nil
		}
	default:
	}
	return scalar{kind: String, text: text}, true
}

// resolveTags drops the application's tags if that is asked for, and reports those that JSON will lack.
func (r *resolver) resolveTags() {
	if r.parser.DropTags {
		r.keepIdentitiesAsText()
	}
	for i := range r.Nodes {
		switch n := &r.Nodes[i]; {
		case n.Tag != syntax.AppTag:
		case r.parser.DropTags && n.Style == syntax.Plain && !r.kubernetes: // to kubectl it stays text
			n.Tag = syntax.NoTag
		case r.parser.DropTags:
			n.Tag = syntax.StrTag
		case !r.ShowsTags && r.wants(DroppedTag):
			name := r.Quote(int(n.Pos), []byte(r.TagName(n)), "here")
			r.report(DroppedTag, int(n.Pos), "the tag "+name+" is dropped, as kubectl drops it",
				`if the "!" is part of the value, put the value in quotes`)
		}
	}
}

// keepIdentitiesAsText drops the tags on the fields that a document's key is made of. They are not typed
// afterwards, since a key that users have stored must never change, as it would from 0x1F to 31.
func (r *resolver) keepIdentitiesAsText() {
	for i := range r.Nodes {
		object := Node{r.tree, i}
		kind := object.Get("kind")
		if kind.Kind() == Missing {
			continue
		}
		metadata := object.Get("metadata")
		for _, n := range []Node{
			kind, object.Get("apiVersion"),
			metadata.Get("name"), metadata.Get("generateName"), metadata.Get("namespace"),
		} {
			if n.Kind() == String && n.node().Tag == syntax.AppTag {
				n.node().Tag = syntax.StrTag
			}
		}
	}
}

// refuseTag records a tag that JSON should show, on a node that gets no place of its own there.
func (r *resolver) refuseTag(n *syntax.Node, what string) {
	if n.Tag == syntax.AppTag && r.ShowsTags {
		r.notJSON(n, "JSON has no place for the tag of "+what, "delete the tag, or leave all tags out with --tags drop")
	}
}

// Tag returns the name of a tag that says more than the value does, such as "!Ref" or "!!set", or "".
func (n Node) Tag() string {
	if n.t == nil {
		return ""
	}
	return n.t.TagName(n.node())
}
