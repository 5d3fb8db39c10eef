package kube

import (
	"strings"
	"sync"

	"yamlsplit/internal/document"
)

// Expansion says which Lists are replaced by their items.
type Expansion uint8

// The expansions.
const (
	NoLists   Expansion = iota
	BareLists           // those that hold nothing but their items, so that nothing is lost
	AllLists            // as kubectl does, which ignores a List's other keys
)

// EachObject yields the document as an object or, if it is a List to expand, its items.
// An Object is valid until yield returns. It reports whether there was any.
func EachObject(doc *document.Document, expand Expansion, yield func(*Object) bool) (found bool) {
	e := borrowExpander(doc, expand, yield)
	defer e.release()
	e.add(Object{ID: Identify(doc.Root), Root: doc.Root, InList: doc.IsItem})
	return e.flush(doc.To)
}

// EachItem is EachObject for a run of a List's items, whose root is their sequence.
func EachItem(run *document.Document, list ID, expand Expansion, yield func(*Object) bool) (found bool) {
	e := borrowExpander(run, expand, yield)
	defer e.release()
	e.addItems(list, run.Root)
	return e.flush(run.To)
}

// expander holds each object back until the next one shows where its share of the text ends.
type expander struct {
	expand  Expansion
	yield   func(*Object) bool
	stopped bool
	last    Object
	from    int // where its share begins
}

var expanders = sync.Pool{New: func() any { return new(expander) }}

func borrowExpander(doc *document.Document, expand Expansion, yield func(*Object) bool) *expander {
	e, _ := expanders.Get().(*expander)
	*e = expander{expand: expand, yield: yield, from: doc.From}
	return e
}

func (e *expander) release() {
	*e = expander{}
	expanders.Put(e)
}

func (e *expander) flush(to int) (found bool) {
	found = e.last.Root.Kind() != document.Missing
	if found && !e.stopped {
		e.last.From, e.last.To = e.from, max(e.from, to)
		e.from = e.last.To
		e.stopped = !e.yield(&e.last)
	}
	return found
}

func (e *expander) add(o Object) {
	if e.expand != NoLists && o.IsList() {
		extra := o.extraKey()
		if e.expand == AllLists || extra.Kind() == document.Missing {
			e.addItems(o.ID, o.Root.Get("items"))
			return
		}
		o.Warn(extra.MaskedProblem("this List is kept whole, since its items alone would lose "+extra.Shown(),
			"delete that key to get the items"))
	}
	e.flush(o.Root.Offset())
	e.last = o
}

func (e *expander) addItems(list ID, items document.Node) {
	for root := range items.Items() {
		if e.stopped {
			return
		}
		if root.IsNull() {
			continue
		}
		item := Object{ID: Identify(root), Root: root, InList: true}
		if list.Kind != "List" && item.Kind == "" && item.APIVersion == "" && root.Kind() == document.Mapping {
			item.Edit(withType(root, list.item()))
			item.ID = Identify(item.Root)
		}
		e.add(item)
	}
}

// item returns the type of a typed List's items.
func (id ID) item() ID {
	return ID{APIVersion: id.APIVersion, Group: id.Group, Kind: strings.TrimSuffix(id.Kind, "List")}
}

// isBuiltInList reports whether the type is one of Kubernetes' own Lists, whatever the items are.
func (id ID) isBuiltInList() bool {
	if !id.IsKubernetes() || !strings.HasSuffix(id.Kind, "List") {
		return false
	}
	return id.Kind == "List" && id.APIVersion == "v1" || id.Kind != "List" && !id.item().IsCustom()
}

// IsList reports whether the object is a Kubernetes List. A document such as a
// TodoList, or a custom resource such as an AccessList, is not: expanding it would lose it.
func (o *Object) IsList() bool {
	if !strings.HasSuffix(o.Kind, "List") || o.APIVersion == "" && o.Kind != "List" {
		return false
	}
	items := o.Root.Get("items")
	if items.Kind() != document.Sequence && items.Kind() != document.Null {
		return false
	}
	return o.isBuiltInList() || o.mayHoldAll(items) && o.extraKey().Kind() == document.Missing
}

func (id ID) mayHoldAll(items document.Node) bool {
	for item := range items.Items() {
		if !item.IsNull() && !id.mayHold(item) {
			return false
		}
	}
	return true
}

// HoldsItems reports whether the object is a List that was kept whole, and whose items are objects.
func (o *Object) HoldsItems() bool {
	if o.Kind == "List" && o.APIVersion == "" { // kubectl takes it, whatever other keys it has
		return o.Root.Get("items").Len() > 0 && o.mayHoldAll(o.Root.Get("items"))
	}
	return o.IsList() && o.Root.Get("items").Len() > 0
}

// Items returns the items of a List, each with the type that it inherits. Their nodes are the List's own.
func (o *Object) Items() (items []*Object) {
	for root := range o.Root.Get("items").Items() {
		item := &Object{ID: Identify(root), Root: root}
		if inherited := o.item(); item.Kind == "" && item.APIVersion == "" && inherited.Kind != "" {
			item.APIVersion = inherited.APIVersion
			item.Group = inherited.Group
			item.Kind = inherited.Kind
		}
		items = append(items, item)
	}
	return items
}

// ExpandsWhateverItHolds reports whether a List is replaced by its items, deciding without them.
func (o *Object) ExpandsWhateverItHolds(expand Expansion) bool {
	isBare := o.extraKey().Kind() == document.Missing
	return o.isBuiltInList() && (expand == AllLists || expand == BareLists && isBare)
}

// mayHold reports whether an item is an object, as it would be in a List of this type.
func (id ID) mayHold(item document.Node) bool {
	kind := item.Get("kind")
	if item.Get("metadata").Kind() == document.Mapping {
		return true
	}
	return !kind.IsNull() && (id.Kind == "List" || kind.Is(id.item().Kind) || !item.Get("apiVersion").IsNull())
}

// listMetadata is what a server says of the request that a List answers.
var listMetadata = []string{"resourceVersion", "selfLink", "continue", "remainingItemCount"}

// extraKey returns a List's first key that holds data and that its items would not keep.
func (o *Object) extraKey() document.Node {
	for key, value := range o.Root.Pairs() {
		switch {
		case key.Is("apiVersion"), key.Is("kind"), key.Is("items"), isEmpty(value):
		case key.Is("metadata") && value.Kind() == document.Mapping:
			for key, value := range value.Pairs() {
				if !isEmpty(value) && !key.IsOneOf(listMetadata) {
					return key
				}
			}
		default:
			return key
		}
	}
	return document.Node{}
}

func isEmpty(n document.Node) bool { return n.Len() == 0 && len(n.Bytes()) == 0 }

// withType gives an item of a typed List the type that it inherits.
func withType(item document.Node, id ID) document.Node {
	b := document.NewBuilder(item)
	b.OpenLike(item)
	b.Strings("apiVersion", id.APIVersion, "kind", id.Kind)
	for key, value := range item.Pairs() {
		if !key.Is("apiVersion") && !key.Is("kind") {
			b.Copy(key, value)
		}
	}
	b.Close()
	return b.Root()
}
