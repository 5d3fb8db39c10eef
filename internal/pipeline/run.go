package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/split"
)

// Run takes every object of the sources through the stage. A fault in the input
// is returned as a *problem.Problem. The outcome does not depend on the number of workers.
func Run[T any](options *Options, stage *Stage[T]) error {
	c := consumer[T]{
		worker:      &worker[T]{Options: options, stage: stage},
		holding:     options.SortByKind || options.CreateNamespace,
		definitions: map[string]*kube.Definition{},
		generated:   map[string]int{},
	}
	err := c.consumeAll()
	if err == nil {
		err = c.release()
	}
	if err == nil && c.outputs == 0 && stage.NeedsInput && !options.AllowEmpty {
		err = c.fail(c.nothing())
	}
	// Even after a fault, what was emitted is written out.
	if flushErr := c.flush(); flushErr != nil {
		return flushErr
	}
	return err
}

// consumer is the part of a run that happens in order.
type consumer[T any] struct {
	*worker[T]
	documents, outputs int
	// Once holding is set, results wait in held until the input ends.
	holding     bool
	held        []*result[T]
	definitions map[string]*kube.Definition
	generated   map[string]int // how often each generated name's key has come
	keys        Register
}

func (c *consumer[T]) consumeAll() error {
	for b := range inOrder(c.Workers, c.jobs) {
		for {
			for i := range b.results {
				if err := c.consume(&b.results[i]); err != nil {
					return err
				}
			}
			rest := b.rest
			if c.recycle(b); len(rest) == 0 {
				break
			}
			b = c.parseBatch(rest)
		}
		if err := c.flush(); err != nil {
			return err
		}
		c.Progress(c.documents)
	}
	return nil
}

func (c *consumer[T]) flush() error {
	if c.stage.Flush == nil {
		return nil
	}
	return c.stage.Flush()
}

func (c *consumer[T]) consume(r *result[T]) error {
	c.documents++
	r.Number = c.documents
	if r.defines != nil {
		c.definitions[r.defines.GroupKind] = r.defines
	}
	if c.holding = c.holding || r.waiting != nil; !c.holding || r.err != nil {
		return c.emit(r)
	}
	kept := *r
	kept.Text = bytes.Clone(r.Text)
	c.held = append(c.held, &kept)
	return nil
}

// release finishes and emits what was held, now that the whole input is known.
func (c *consumer[T]) release() error {
	c.ended = true
	for _, r := range c.held {
		if o := r.waiting; o != nil {
			o.Definition, r.waiting = c.definitions[o.GroupKind()], nil
			c.settle(nil, o, r)
		}
	}
	if c.CreateNamespace && slices.ContainsFunc(c.held, func(r *result[T]) bool { return r.selected }) &&
		!slices.ContainsFunc(c.held, func(r *result[T]) bool { return r.selected && r.Is("", "Namespace") && r.Name == c.Namespace }) {
		c.held = slices.Insert(c.held, 0, c.namespace())
	}
	if c.SortByKind {
		slices.SortFunc(c.held, func(a, b *result[T]) int {
			if order := kube.CompareKinds(a.Kind, b.Kind); order != 0 {
				return order
			}
			return a.Number - b.Number
		})
	}
	for _, r := range c.held {
		if err := c.emit(r); err != nil {
			return err
		}
	}
	return nil
}

// namespace makes the object that --create-namespace adds.
func (c *consumer[T]) namespace() *result[T] {
	text := fmt.Sprintf(`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":%q}}`, c.Namespace)
	piece, err := split.New(strings.NewReader(text), len(text)).Next()
	r := &result[T]{err: err}
	objects, _ := c.parse(new(document.Parser), document.Input{Piece: piece, File: "--create-namespace"}, nil)
	c.finish(nil, &objects[0], r)
	return r
}

func (c *consumer[T]) emit(r *result[T]) error {
	for _, note := range r.notes {
		c.Warn(note)
	}
	if r.err != nil {
		c.outputs++
		return c.fail(r.err)
	}
	if fault := c.Editor.Record(r.edits); fault != nil {
		return c.fail(fault)
	}
	if !r.selected {
		return nil
	}
	if isRepeat, err := c.settleKey(r); isRepeat || err != nil {
		return err
	}
	c.outputs++
	return c.stage.Emit(&r.Item)
}

// settleKey numbers a document that needs it, and holds the stage to unique keys if it asks.
func (c *consumer[T]) settleKey(r *result[T]) (isRepeat bool, err error) {
	if r.Key == "" {
		r.Key = naming.Numbered(r.Number)
	}
	if r.Generated {
		if c.generated[r.Key]++; c.generated[r.Key] > 1 {
			r.Key = fmt.Sprintf("%s#%d", r.Key, c.generated[r.Key])
		}
	}
	if !c.stage.Unique {
		return false, nil
	}
	earlier := c.keys.Add(r.Key, r.Place, r.digest)
	if earlier == nil || earlier.Identical {
		return earlier != nil, nil
	}
	return false, problem.New(r.Place, fmt.Sprintf("%s is also at %s, with different content", r.Key, earlier.Place),
		"delete or rename one of the two, or tell them apart with --key")
}

// fail returns err, unless the stage takes the input's faults itself.
func (c *consumer[T]) fail(err error) error {
	if p, ok := errors.AsType[*problem.Problem](err); ok && c.stage.Broken != nil {
		c.stage.Broken(p)
		return nil
	}
	return err
}

func (c *consumer[T]) nothing() *problem.Problem {
	p := problem.New(problem.Place{File: "<input>"}, "there are no documents in the input",
		"check that the command or file that feeds this one worked; --allow-empty accepts it")
	if len(c.Sources) > 0 {
		p.Place = problem.Place{File: c.Sources[0].Name, Line: 1, Column: 1}
	}
	if c.documents > 0 {
		p.Message = fmt.Sprintf("no documents are left of the %d in the input", c.documents)
		p.Hint = "check the selection flags; --allow-empty accepts it"
	}
	p.Rule = problem.EmptyInput
	return p
}
