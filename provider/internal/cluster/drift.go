package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Drift is how an object differs from what was applied.
type Drift struct {
	IsMissing bool
	// Fields is empty if they are not known.
	Fields []Path
}

// Refresh reads the objects, and returns by key those that an apply would change.
func (s *Set) Refresh(ctx context.Context) (map[string]*Drift, error) {
	s.addUnrecorded(ctx)
	drifted := map[string]*Drift{}
	refresh := func(o *Object) error {
		return failure(o, "cannot be read", retry(ctx, patienceWithConflicts, func() error {
			drift, err := s.drift(ctx, o)
			if drift != nil {
				s.lock.Lock()
				defer s.lock.Unlock()
				drifted[o.Key] = drift
			}
			return err
		}))
	}
	var jobs, others []*Object
	for _, o := range s.sorted() {
		if o.deletesItself() {
			jobs = append(jobs, o)
		} else {
			others = append(others, o)
		}
	}
	if err := inParallel(others, refresh); err != nil {
		return nil, err
	}
	return drifted, inParallel(jobs, refresh) // which depends on whether others are missing
}

func (s *Set) drift(ctx context.Context, o *Object) (*Drift, error) {
	e, live, err := s.find(ctx, o.Ref)
	isGone := live == nil || live.GetDeletionTimestamp() != nil
	switch {
	case err != nil:
		return nil, err
	case o.Manifest == nil && (live == nil || !s.owns(e.Ref, live.GetLabels())):
		s.forget(o)
		return nil, nil
	case o.Manifest == nil:
		return &Drift{}, nil
	case isGone && o.hasRunItsCourse() && !s.hasLostObjects.Load():
		return nil, nil
	case isGone:
		s.hasLostObjects.Store(true)
		return &Drift{IsMissing: true}, nil
	case o.IfMissing:
		return nil, nil
	case !hasOwner(live) && !o.HoldsData(): // which another set may have shared, and let go of
		return &Drift{Fields: []Path{{"metadata", "labels", ownerLabel}}}, nil
	case o.digest(live) == o.Digest:
		return nil, nil
	case e.APIVersion != o.APIVersion:
		return &Drift{Fields: []Path{{"apiVersion"}}}, nil
	}
	c := change{endpoint: e, object: o, previous: o, live: live, validation: s.validation()}
	if s.owns(e.Ref, live.GetLabels()) {
		c.labels = s.labels(e.Ref)
	}
	if c.stopsBeingHeadless() {
		return &Drift{Fields: []Path{{"spec", "clusterIP"}}}, nil
	}
	// Only the server knows whether a patch changes anything, once it has added its defaults.
	patched, err := c.update(ctx, metav1.DryRunAll)
	if apierrors.IsConflict(err) || ctx.Err() != nil {
		return nil, err
	} else if err != nil {
		return &Drift{}, nil //nolint:nilerr // the apply replaces the object, or reports the refusal
	}
	if fields := differences(essence(live), essence(patched), nil); fields != nil {
		return &Drift{Fields: fields}, nil
	}
	o.KeepValuesOf(live.Object)
	o.Digest = o.digest(live)
	return nil, nil
}

// essence returns an object without what any patch changes.
func essence(o *unstructured.Unstructured) map[string]any {
	o = o.DeepCopy()
	addMetadata(o, "annotations", map[string]any{corev1.LastAppliedConfigAnnotation: nil})
	for _, field := range []string{"generation", "managedFields", "resourceVersion"} {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	delete(o.Object, "status")
	return o.Object
}
