package document

import (
	"iter"
	"sort"
	"strings"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// MayBeArray reports, by its first character, whether a piece's document may be a sequence.
func MayBeArray(in *Input) bool {
	return in.Start < in.End && strings.IndexByte("[-&!", in.Text[in.Start]) >= 0
}

// ParseArray is like Parse but, if the document is a sequence, yields each item as a document. Each is typed
// alone, since some may be Kubernetes objects and others not. A sequence with a tag of its own stays whole.
func (p *Parser) ParseArray(in Input) iter.Seq2[*Document, *problem.Problem] {
	return func(yield func(*Document, *problem.Problem) bool) {
		array, prob := p.read(in)
		if array == nil {
			yield(nil, prob)
			return
		}
		root := Node{&array.tree, 0}
		if root.Kind() != Sequence || root.Tag() != "" && !p.DropTags {
			yield(p.resolve(array, array.tree.isKubernetes()))
			return
		}
		for item := range root.Items() {
			d := itemDocument(item)
			if !yield(p.resolve(d, d.tree.isKubernetes())) {
				return
			}
		}
	}
}

// itemDocument copies an item of an untyped top-level sequence.
func itemDocument(item Node) *Document {
	array := item.Document()
	d := &Document{Origin: array.Origin, Options: array.Options, IsItem: true, To: array.To}
	d.tree = tree{Tree: item.Clone().t.Tree, doc: d}
	if isFirst := item.i == 1; !isFirst {
		d.From = item.Offset()
		d.tree.Growth = syntax.Growth{} // the first item answers for all the aliases
	}
	if next := item.i + item.node().Span(); next < len(array.tree.Nodes) {
		d.To = Node{item.t, next}.Offset()
	}
	forms := array.tree.Forms
	formAt := func(offset int) int {
		return sort.Search(len(forms), func(i int) bool { return int(forms[i].From) >= offset })
	}
	d.tree.Forms = forms[formAt(d.From):formAt(max(d.From, d.To))]
	return d
}
