package cluster

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// delete fails with a conflict if the object has changed since it was read: another set may have taken it.
func (e endpoint) delete(
	ctx context.Context, live *unstructured.Unstructured, propagation metav1.DeletionPropagation,
) error {
	unchanged := metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())}
	return ignoreNotFound(e.Delete(ctx, e.Name, metav1.DeleteOptions{
		Preconditions:     &unchanged,
		PropagationPolicy: &propagation,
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
