package pipeline

import (
	"errors"
	"fmt"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/naming"
	"yamlsplit/internal/problem"
)

// Run takes every object of the sources through the stage. A problem in the input
// is returned as a *problem.Problem. The outcome does not depend on the number of workers.
func Run[T any](options *Options, stage *Stage[T]) error {
	return newWorker(options, stage).run()
}

func (w *worker[T]) run() error {
	c := consumer[T]{
		worker:      w,
		holding:     w.SortByKind || w.CreateNamespace,
		definitions: map[string]*kube.Definition{},
		generated:   map[string]int{},
	}
	err := c.consumeAll()
	if err == nil {
		err = c.release()
	}
	if err == nil && c.outputs == 0 && w.stage.NeedsInput && !w.AllowEmpty {
		err = c.fail(c.nothing())
	}
	// Even after a problem, what was emitted is written out.
	if flushErr := c.flush(); flushErr != nil {
		return flushErr
	}
	return err
}

// consumer is the part of a run that happens in order.
type consumer[T any] struct {
	*worker[T]
	documents, outputs int
	nullItems          int // among the documents
	// Once holding is set, results wait in held until the input ends.
	holding     bool
	held        []*result[T]
	excess      int // of what is held
	definitions map[string]*kube.Definition
	generated   map[string]int // how often each generated name's key has come
	used        Register
}

func (c *consumer[T]) flush() error {
	if c.stage.Flush == nil {
		return nil
	}
	return c.stage.Flush()
}

func (c *consumer[T]) consume(r *result[T]) error {
	c.documents++
	// Null items are numbered apart, because the keys that users have stored do not count them.
	if r.IsNullItem {
		c.nullItems++
		r.Number = c.nullItems
	} else {
		r.Number = c.documents - c.nullItems
	}
	if r.defines != nil {
		c.definitions[r.defines.GroupKind] = r.defines
	}
	if r.waiting != nil && !r.needsCRD {
		c.resume(r)
	}
	c.holding = c.holding || r.needsCRD && !c.stage.CustomResourcesLast
	isHeld := c.holding || r.needsCRD
	if isHeld || c.stage.KeepsAll || c.stage.ForServer { // Terraform's stages keep every object too
		if err := c.countExcess(r); err != nil {
			return err
		}
	}
	if !isHeld || r.err != nil {
		return c.emit(r)
	}
	c.hold(r)
	return nil
}

func (c *consumer[T]) emit(r *result[T]) error {
	for _, warning := range r.warnings {
		c.Warn(warning)
	}
	if r.err != nil {
		c.outputs++
		return c.fail(r.err)
	}
	if prob := c.Editor.Record(r.edits); prob != nil {
		return c.fail(prob)
	}
	if !r.selected {
		return nil
	}
	if isRepeat, err := c.assignKey(r); isRepeat || err != nil {
		return err
	}
	c.outputs++
	return c.stage.Emit(&r.Item)
}

// assignKey numbers a document that needs it, and refuses a repeated key if the stage asks.
func (c *consumer[T]) assignKey(r *result[T]) (isRepeat bool, err error) {
	if c.stage.IgnoresKeys {
		return false, nil
	}
	if r.IsNullItem {
		r.Key = naming.NullItem(r.Number)
	} else if r.Key == "" {
		r.Key = naming.Numbered(r.Number)
	}
	if r.Generated {
		c.generated[r.Key]++
		if c.generated[r.Key] > 1 {
			r.Key = fmt.Sprintf("%s#%d", r.Key, c.generated[r.Key])
		}
	}
	if !c.stage.Unique {
		return false, nil
	}
	key := r.Key
	if c.stage.KeepsFolders && r.Folder != "" {
		key = r.Folder + "\x00" + key
	}
	earlier := c.used.AddHook(key, r.Hook, r.Place, r.digest)
	if earlier == nil || earlier.Identical {
		return earlier != nil, nil
	}
	return false, problem.New(r.Place,
		fmt.Sprintf("%s is also at %s, with different content", r.Key, c.SourceOf(earlier.Place)),
		"delete or rename one of the two, or tell them apart with --key")
}

// fail returns err, unless the stage takes the input's problems itself.
func (c *consumer[T]) fail(err error) error {
	if p, ok := errors.AsType[*problem.Problem](err); ok && c.stage.Report != nil {
		c.stage.Report(p)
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
