package terraform

import (
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Object is one object as the yamlsplit provider takes it.
type Object struct {
	kube.ID
	Place problem.Place
	// JSON is normalised, but keeps the empty and zero values that its author wrote.
	JSON []byte
	// Defines is the "Kind.group" that a CRD defines.
	Defines string
	// Autoscaled is set if an autoscaler in the input scales the object.
	Autoscaled bool

	scales scaleTarget
}

// Objects converts the input for the provider, sorted by key. It refuses what cannot be applied.
func (t Options) Objects(in *pipeline.Options) ([]Object, error) {
	results, err := collect(in, func(o *kube.Object) (Object, int, error) {
		if t.leavesOut(o) {
			return Object{}, 0, pipeline.ErrSkip
		}
		if fault := unfit(o, in.ClusterScoped); fault != nil {
			return Object{}, 0, fault
		}
		object := Object{ID: o.ID, Place: o.Root.Place(), scales: scaleTargetOf(o)}
		if o.IsCRD() {
			object.Defines = o.DefinedKind()
		}
		if fault := normalise(o, keepZeros); fault != nil {
			return Object{}, 0, fault
		}
		object.JSON = emit.JSON(nil, o.Root)
		return object, len(object.JSON), nil
	}, nil)

	autoscaled := map[scaleTarget]bool{}
	for _, r := range results {
		autoscaled[r.result.scales] = true
	}
	objects := make([]Object, len(results))
	for i, r := range results {
		o := r.result
		o.Autoscaled = autoscaled[scaleTarget{o.Kind, o.Namespace, o.Name}]
		objects[i] = o
	}
	return objects, err
}
