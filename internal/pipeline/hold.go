package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// This file keeps results until the input has ended, for the options and stages that need all of it.

// maxExcess bounds what runaway aliases may add to all the documents that are held.
const maxExcess = 128 << 20

func (c *consumer[T]) hold(r *result[T]) {
	kept := *r
	kept.Text = bytes.Clone(r.Text)
	c.held = append(c.held, &kept)
}

// countExcess ends the run, whatever the stage, once too much is held.
func (c *consumer[T]) countExcess(r *result[T]) error {
	c.excess += r.excess
	if c.excess <= maxExcess {
		return nil
	}
	place := r.Place
	if r.waiting != nil {
		place = r.waiting.Root.Place()
	}
	return problem.New(place,
		"alias expansion in the documents that wait for the end of the input "+
			"is over the limit of "+problem.Size(maxExcess),
		"look for aliases that repeat other aliases, or divide the input")
}

// resume finishes an object that a worker left waiting.
func (c *consumer[T]) resume(r *result[T]) {
	o := r.waiting
	r.waiting = nil
	o.Number = r.Number
	c.finishIfSelected(nil, o, r)
}

// release finishes and emits what was held, now that the whole input is known.
func (c *consumer[T]) release() error {
	c.resumeCustomResources()
	if c.lacksNamespace() {
		c.held = slices.Insert(c.held, 0, c.namespace())
	}
	if c.SortByKind {
		slices.SortFunc(c.held, func(a, b *result[T]) int {
			return cmp.Or(kube.CompareKinds(a.Kind, b.Kind), a.Number-b.Number)
		})
	}
	for _, r := range c.held {
		if err := c.emit(r); err != nil {
			return err
		}
	}
	return nil
}

// resumeCustomResources shares the objects that waited for their CRDs among the workers.
func (c *consumer[T]) resumeCustomResources() {
	waiting := slices.DeleteFunc(slices.Clone(c.held), func(r *result[T]) bool { return !r.needsCRD })
	InParallel(len(waiting), func(i int) {
		waiting[i].waiting.Definition = c.definitions[waiting[i].GroupKind()]
		c.resume(waiting[i])
	})
}

// lacksNamespace reports whether --create-namespace has something to add.
func (c *consumer[T]) lacksNamespace() bool {
	isSelected := func(r *result[T]) bool { return r.selected }
	isTheNamespace := func(r *result[T]) bool { return r.selected && r.Is("", "Namespace") && r.Name == c.Namespace }
	return c.CreateNamespace && slices.ContainsFunc(c.held, isSelected) && !slices.ContainsFunc(c.held, isTheNamespace)
}

// namespace makes the object that --create-namespace adds.
func (c *consumer[T]) namespace() *result[T] {
	text := fmt.Appendf(nil, `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":%q}}`, c.Namespace)
	doc := document.ParseText(text, c.parsing)
	doc.File = "--create-namespace"
	r := &result[T]{}
	c.finish(nil, &kube.Object{ID: kube.Identify(doc.Root), Root: doc.Root, To: doc.To}, r)
	return r
}
