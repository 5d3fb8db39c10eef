package cluster

import (
	"context"
	"reflect"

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
	if err := s.checkCluster(ctx); err != nil {
		return nil, err
	}
	s.recordNamespaces(ctx, s.sorted())
	if err := s.addUnrecorded(ctx, nil); err != nil {
		return nil, err
	}
	drifted := map[string]*Drift{}
	return drifted, inParallel(s.sorted(), func(o *Object) error {
		return failure(o, "cannot be read", retry(ctx, patienceWithConflicts, func() error {
			drift, err := s.drift(ctx, o)
			o.IsDrifted = drift != nil
			if drift != nil {
				s.lock.Lock()
				defer s.lock.Unlock()
				drifted[o.Key] = drift
			}
			return err
		}))
	})
}

func (s *Set) drift(ctx context.Context, o *Object) (*Drift, error) {
	e, live, err := s.find(ctx, o.Ref)
	if err != nil {
		return nil, err
	}
	current := ownersOf(live)
	isOwner := s.isOwner(e.Ref, o, current)
	o.NotSoleOwner = !isOwner || current.isShared()
	if isOwner && o.runsToCompletion() && !o.IsSkipped {
		s.recordOutcome(o, live)
	}
	isGone := live == nil || live.GetDeletionTimestamp() != nil
	switch isUnwanted := o.Manifest == nil || o.IsLeaving; {
	case isUnwanted && !isOwner:
		s.forget(o)
		return nil, nil
	case isUnwanted:
		return &Drift{}, nil
	case o.isIdleHook(), isGone && o.isExpiredJob():
		return nil, nil
	case isGone:
		return &Drift{IsMissing: true}, nil
	case o.MustRun && hasFailed(live):
		return &Drift{Fields: []Path{{"status"}}}, nil
	case o.IfMissing:
		return nil, nil
	case !isOwner || current.isLeaving:
		return &Drift{Fields: []Path{{"metadata", "labels", ownerLabel}}}, nil
	case o.digest(live) == o.Digest:
		return nil, nil
	case e.APIVersion != o.APIVersion:
		return &Drift{Fields: []Path{{"apiVersion"}}}, nil
	}
	return change{e, o, o, live, current, s.validation()}.driftByDryRun(ctx)
}

// driftByDryRun takes the live object for the applied one from now on, if a patch would not change it.
func (c change) driftByDryRun(ctx context.Context) (*Drift, error) {
	o, live := c.object, c.live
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
	o.keepValuesOf(live.Object)
	o.Digest = o.digest(live)
	return nil, nil
}

// differsInContent reports whether an update has changed more than the owners.
func differsInContent(before, after *unstructured.Unstructured) bool {
	return after != nil && !reflect.DeepEqual(essence(before), essence(after))
}

// essence returns an object without its owners, and without what any patch changes.
func essence(o *unstructured.Unstructured) map[string]any {
	o = o.DeepCopy()
	addMetadata(o, "annotations", map[string]any{corev1.LastAppliedConfigAnnotation: nil})
	addMetadata(o, "annotations", owners{}.annotations())
	addMetadata(o, "labels", owners{}.labels())
	for _, field := range []string{"generation", "managedFields", "resourceVersion"} {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	delete(o.Object, "status")
	return o.Object
}
