// Package terraform owns what Terraform's providers need of an object. It
// returns values and writes nothing.
package terraform

import (
	"cmp"
	"slices"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

// Options says what becomes of the input.
type Options struct {
	KeepHooks bool
	// Form is the form of Documents. It may be empty.
	Form Form
	// Disabled names the rules that Check leaves out.
	Disabled []string
	// Release is the cluster's, or 0 if it is not known.
	Release lifecycle.Release
}

// converter turns an object into a result, and says how many bytes that holds.
type converter[T any] func(o *kube.Object) (result T, size int, err error)

// keyed is a result and its object's key.
type keyed[T any] struct {
	key    string
	result T
}

// collect converts every object, and returns the results sorted by key. define, if set, sees each CRD first.
func collect[T any](in *pipeline.Options, convert converter[T], define func(*kube.Object)) ([]keyed[T], error) {
	var results []keyed[T]
	var memory budget
	err := pipeline.Run(in, &pipeline.Stage[T]{
		NeedsJSON: true, NeedsInput: true, Unique: true, WaitsForCRDs: true, ForServer: true,
		Define: define,
		Work: func(dst []byte, o *kube.Object) ([]byte, T, error) {
			if memory.isSpent() {
				var none T
				return dst, none, memory.fault(in)
			}
			result, size, err := convert(o)
			memory.spend(o, size)
			return dst, result, err
		},
		Emit: func(item *pipeline.Item[T]) error {
			results = append(results, keyed[T]{item.Key, item.Value})
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	if memory.isSpent() {
		return nil, memory.fault(in)
	}
	slices.SortFunc(results, func(a, b keyed[T]) int { return cmp.Compare(a.key, b.key) })
	return results, nil
}

// leavesOut reports whether the object is a Helm hook that must not be applied, and notes that.
func (t Options) leavesOut(o *kube.Object) bool {
	events := idleHook(o)
	if events == "" || t.KeepHooks {
		return false
	}
	name := cmp.Or(o.Key(), "this document")
	o.Warn(o.Root.Problem("left out "+name+", a Helm hook that runs only on "+problem.Quote(events),
		"--keep-hooks keeps it"))
	return true
}
