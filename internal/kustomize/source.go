package kustomize

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/split"
)

// source is a text as our own parser reads it, which gives each value its line.
type source struct {
	text    []byte // what kustomize is given
	objects []*kube.Object
	faults  []*problem.Problem // of the documents that cannot be read
}

// parse reads a text that begins after some lines of a file.
func (b *builder) parse(file string, text []byte, linesAbove int, typing document.Typing) *source {
	s := &source{text: text}
	b.parser.Options = document.Options{Typing: typing, Lint: true}
	splitter := split.New(bytes.NewReader(text), document.MaxSize)
	splitter.Expect(int64(len(text)))
	var trail secret.Trail
	for {
		piece, err := splitter.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.faults = append(s.faults, problem.New(problem.Place{File: file, Line: 1, Column: 1}, err.Error(), ""))
			}
			return s
		}
		piece.Line += linesAbove
		doc, fault := b.parser.Parse(document.Input{Piece: piece, File: file, AfterSecret: trail.AfterSecret(&piece)})
		switch {
		case fault != nil:
			s.faults = append(s.faults, fault)
		case doc != nil && !doc.Root.IsNull() && (doc.Root.Kind() < document.Sequence || doc.Root.Len() > 0):
			kube.EachObject(doc, kube.AllLists, func(o *kube.Object) bool {
				kept := *o
				kept.Root = o.Root.Clone()
				s.objects = append(s.objects, &kept)
				return true
			})
		}
	}
}

// parseInline reads YAML that is written as a value, such as a patch.
func (b *builder) parseInline(n document.Node) *source {
	at := b.origin(n)
	rest := at.Document().Text[at.Offset():]
	if at.Text() == n.Text() && bytes.HasPrefix(rest, []byte("|")) {
		_, body := split.CutLine(rest)
		s := b.parse(at.Document().File, indented(n.Bytes(), body), at.Place().Line, document.Core)
		s.text = n.Bytes()
		return s
	}
	s := b.parse(at.Document().File, n.Bytes(), 0, document.Core)
	for _, o := range s.objects {
		b.anchors[o.Document()] = at
	}
	for _, fault := range s.faults {
		fault.Place = at.Place()
	}
	return s
}

// indented gives a block scalar's lines the indentation that they have in its body, so that columns are the file's.
func indented(text, body []byte) (placed []byte) {
	start := len(body) - len(bytes.TrimLeft(body, " \r\n"))
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, []byte("---")) {
			placed = append(placed, body[split.LineStart(body, start):start]...)
		}
		placed = append(placed, line...)
	}
	return placed
}

// decode reads a text with kustomize's own reader, and returns its reading of each of
// the objects that we found there. It returns nil unless it finds as many.
func decode(text []byte, objects []*kube.Object) (resources []*resource.Resource) {
	err := recovering(func() (err error) {
		resources, err = resource.NewFactory(nil).SliceFromBytes(text)
		return err
	})
	if err != nil || len(resources) != len(objects) {
		return nil
	}
	if !slices.ContainsFunc(objects, func(o *kube.Object) bool { return o.InList }) {
		return resources
	}
	// kustomize puts the items of a List after the other documents.
	positions := map[[3]string]int{}
	for i, o := range objects {
		positions[[3]string{o.Kind, o.Namespace, o.Name}] = i
	}
	position := func(r *resource.Resource) int {
		return positions[[3]string{r.GetKind(), r.GetNamespace(), r.GetName()}]
	}
	slices.SortStableFunc(resources, func(a, b *resource.Resource) int { return position(a) - position(b) })
	return resources
}

// decodeEach returns kustomize's reading of each object of a source, or nil for one that it refuses.
// It also reports whether kustomize reads the source as a whole.
func (s *source) decodeEach() (resources []*resource.Resource, isWhole bool) {
	if len(s.faults) == 0 {
		if resources = decode(s.text, s.objects); resources != nil || len(s.objects) == 0 {
			return resources, true
		}
	}
	for rest := s.objects; len(rest) > 0; {
		doc := rest[0].Document()
		count := slices.IndexFunc(rest, func(o *kube.Object) bool { return o.Document() != doc })
		if count < 0 {
			count = len(rest)
		}
		decoded := decode(doc.Text[doc.Start-len(indentBefore(doc)):doc.End], rest[:count])
		if decoded == nil {
			decoded = make([]*resource.Resource, count)
		}
		resources = append(resources, decoded...)
		rest = rest[count:]
	}
	return resources, false
}

func indentBefore(doc *document.Document) []byte {
	return doc.Text[len(bytes.TrimRight(doc.Text[:doc.Start], " ")):doc.Start]
}

// get is Node.Get in any letter case, as kustomize reads its own files.
func get(n document.Node, name string) document.Node {
	for key, value := range n.Pairs() {
		if strings.EqualFold(key.Text(), name) {
			return value
		}
	}
	return document.Node{}
}

// valuesAt follows keys through mappings, and through each item of a list.
func valuesAt(n document.Node, keys ...string) (values []document.Node) {
	switch {
	case n.IsNull():
	case n.Kind() == document.Sequence:
		for item := range n.Items() {
			values = append(values, valuesAt(item, keys...)...)
		}
	case len(keys) == 0 || keys[0] == "":
		return []document.Node{n}
	default:
		return valuesAt(get(n, keys[0]), keys[1:]...)
	}
	return values
}
