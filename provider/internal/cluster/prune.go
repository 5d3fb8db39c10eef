package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Delete deletes all the objects of the set.
func (s *Set) Delete(ctx context.Context) error {
	s.addUnrecorded(ctx)
	return s.prune(ctx, nil)
}

// prune deletes the objects that are not wanted. Custom resources go while their operator still runs.
func (s *Set) prune(ctx context.Context, wanted []*Object) error {
	wantedAs := map[string]string{}
	for _, o := range wanted {
		if other, repeats := wantedAs[o.ID().Key()]; repeats {
			return failure(o, "is in the input twice", errors.New("its kind has no namespaces, so it is "+other+" too"))
		}
		wantedAs[o.ID().Key()] = o.Key
	}
	var custom, builtIn, containers []*Object
	for _, o := range s.sorted() {
		switch key, isWanted := wantedAs[o.ID().Key()]; {
		case isWanted && key != o.Key:
			s.forget(o)
		case isWanted:
		case o.is("Namespace", crdKind):
			containers = append(containers, o)
		case o.ID().IsCustom():
			custom = append(custom, o)
		default:
			builtIn = append(builtIn, o)
		}
	}
	others := sync.OnceValue(func() []labelled { return s.listLabelled(ctx) })
	remove := func(o *Object) error {
		err := retry(ctx, patienceToWrite, func() error { return s.remove(ctx, o, others) })
		return failure(o, "was not deleted", err)
	}
	steps := slices.Concat([][]*Object{containers}, inInstallOrder(builtIn), [][]*Object{custom})
	for _, step := range slices.Backward(steps) {
		if err := inParallel(step, remove); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) forget(o *Object) {
	s.lock.Lock()
	defer s.lock.Unlock()
	delete(s.Objects, o.Key)
}

// remove deletes an object or lets go of it, unless another set has it or is about to take it.
func (s *Set) remove(ctx context.Context, o *Object, others func() []labelled) error {
	s.claims.await(ctx)
	e, live, err := s.find(ctx, o.Ref)
	switch {
	case err != nil:
		return err
	case live == nil, s.claims.has(o.Key):
	case !hasOwner(live):
		if !o.IfMissing {
			s.LetGo(o, "it does not have this resource's labels")
		}
	case s.owns(e.Ref, live.GetLabels()), live.GetLabels()[tokenLabel] == o.FirstToken:
		err = s.removeOwn(ctx, o, e, live, others)
	}
	if err == nil {
		s.forget(o)
	}
	return err
}

func (s *Set) removeOwn(
	ctx context.Context, o *Object, e endpoint, live *unstructured.Unstructured, others func() []labelled,
) (err error) {
	if reason := s.reasonToKeep(e.Ref, live, others); reason != "" {
		err = ignoreNotFound(e.patchLabels(ctx, live, map[string]any{ownerLabel: nil, tokenLabel: nil}))
		if err == nil {
			s.LetGo(o, reason)
		}
		return err
	}
	if !s.DeleteData {
		if err := s.releaseVolumeClaims(ctx, e, live); err != nil {
			return err
		}
	}
	if err := e.delete(ctx, live); err != nil {
		return err
	}
	return e.awaitGone(ctx, live)
}

var systemNamespaces = []string{"default", "kube-node-lease", "kube-public", "kube-system"}

func (s *Set) reasonToKeep(ref Ref, live *unstructured.Unstructured, others func() []labelled) string {
	switch {
	case ref.is("Namespace") && slices.Contains(systemNamespaces, ref.Name):
		return "the cluster needs it"
	case !s.DeleteData && ref.isDataKind():
		return "it may hold data"
	case !s.DeleteData && hasKeepPolicy(live):
		return "its resource policy is keep"
	case !ref.is("Namespace", crdKind):
		return ""
	}
	spec := live.Object["spec"]
	defined := fmt.Sprint(Child(Child(spec, "names"), "kind"), ".", Child(spec, "group"))
	for _, other := range others() {
		isInside := other.is(defined) || ref.is("Namespace") && other.Namespace == ref.Name
		key, owner := other.ID().Key(), other.labels[ownerLabel]
		if isInside && (owner != s.Name || s.claims.has(key)) {
			return fmt.Sprintf("%s of %q would go with it", key, owner)
		}
	}
	return ""
}

// delete fails with a conflict if the object has changed since it was read: another set may have taken it.
func (e endpoint) delete(ctx context.Context, live *unstructured.Unstructured) error {
	unchanged := metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())}
	return ignoreNotFound(e.Delete(ctx, e.Name, metav1.DeleteOptions{
		Preconditions:     &unchanged,
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}))
}

func (e endpoint) awaitGone(ctx context.Context, deleted *unstructured.Unstructured) error {
	return retry(ctx, patienceToWrite, func() error {
		live, err := e.live(ctx)
		if live == nil || live.GetUID() != deleted.GetUID() {
			return err
		}
		return stillThere(live)
	})
}

func stillThere(live *unstructured.Unstructured) error {
	if finalizers := live.GetFinalizers(); len(finalizers) > 0 {
		return pending{errors.New("its deletion waits for the finalizer " + strings.Join(finalizers, " and "))}
	}
	return pending{errors.New("it is still being deleted")}
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
