package kube

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// AppendObjects appends the document as an object or, if it is a List and expand is set, its items.
func AppendObjects(objects []Object, doc *document.Document, expand bool) []Object {
	first := len(objects)
	whole := Object{ID: Identify(doc.Root), Root: doc.Root}
	if expand {
		objects = appendExpanded(objects, whole)
	} else {
		objects = append(objects, whole)
	}
	from := 0
	for i := first; i < len(objects); i++ {
		o := &objects[i]
		o.From, o.To = from, len(doc.Text)+1
		if i+1 < len(objects) {
			o.To = max(from, objects[i+1].Root.Offset())
		}
		from = o.To
	}
	return objects
}

func appendExpanded(objects []Object, o Object) []Object {
	if !o.IsList() {
		return append(objects, o)
	}
	items := o.Root.Get("items")
	objects = slices.Grow(objects, items.Len())
	for root := range items.Items() {
		if root.IsNull() {
			continue
		}
		item := Object{ID: Identify(root), Root: root, InList: true}
		if o.Kind != "List" && item.Kind == "" && item.APIVersion == "" {
			item.Edit(withType(root, o.APIVersion, strings.TrimSuffix(o.Kind, "List")))
			item.ID = Identify(item.Root)
		}
		objects = appendExpanded(objects, item)
	}
	return objects
}

// IsList reports whether the object only wraps others. A custom resource such
// as an AllowList, whose items are not objects, does not: expanding it would lose it.
func (o *Object) IsList() bool {
	if !strings.HasSuffix(o.Kind, "List") {
		return false
	}
	items := o.Root.Get("items")
	if items.Kind() != document.Sequence && items.Kind() != document.Null {
		return false
	}
	if o.Kind == "List" {
		return true
	}
	for item := range items.Items() {
		if item.Get("kind").IsNull() && item.Get("metadata").IsNull() {
			return false
		}
	}
	return items.Len() > 0 || o.Name == ""
}

// withType gives an item of a typed List the type that it inherits.
func withType(item document.Node, apiVersion, kind string) document.Node {
	b := document.NewBuilder(item)
	b.Open(document.Mapping)
	if apiVersion != "" {
		b.Strings("apiVersion", apiVersion)
	}
	b.Strings("kind", kind)
	for key, value := range item.Pairs() {
		if !key.Is("apiVersion") && !key.Is("kind") {
			b.Copy(key, value)
		}
	}
	b.Close()
	return b.Root()
}
