package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// servingKinds cannot be replaced without an outage.
var servingKinds = []string{"Deployment.apps", statefulSetKind, "DaemonSet.apps", "ReplicaSet.apps", "Service"}

// checkReplacement returns an error if the object may not be replaced.
func (s *Set) checkReplacement(ctx context.Context, c change, reason string) error {
	isAllowed := slices.ContainsFunc(c.object.Names(), func(name string) bool {
		return slices.Contains(s.AllowReplace, name)
	})
	if c.is(servingKinds...) && !isAllowed {
		return publicErrorf("%s, so the object would have to be deleted and created again; undo the "+
			"change, give the object a new name, or add %q to allow_replace", reason, c.object.Key)
	}
	claims, err := s.findClaims(ctx, c.Namespace)
	if err != nil {
		return cannotTell(err)
	}
	if claim := claims.byOwner[c.live.GetUID()]; claim != "" {
		return publicErrorf("%s, and replacing the object would delete %s, which it owns", reason, claim)
	}
	if c.is(statefulSetKind) && slices.Contains(c.changedStatefulSetFields(), "spec.volumeClaimTemplates") {
		s.warn(ClaimsStay, c.object.Key, "its new volumeClaimTemplates apply only to new claims. "+
			"To resize an existing claim, edit the claim.")
	}
	return nil
}

// replaceGrace is how long a replacement may go on after a timeout or Ctrl-C, so that no object is left missing.
const replaceGrace = 20 * time.Second

// replace deletes the object and creates it again. If that fails, it puts the old one back.
func (s *Set) replace(ctx context.Context, c change) (*unstructured.Unstructured, error) {
	if err := s.releaseVolumeClaims(ctx, c.endpoint, c.live); err != nil {
		return nil, err
	}
	propagation := metav1.DeletePropagationBackground
	if c.keepsItsPods() {
		propagation = metav1.DeletePropagationOrphan
	}
	ctx, cancel := withGrace(ctx, replaceGrace)
	defer cancel()
	s.history.noteReplaced(c.Ref)
	if err := c.delete(ctx, c.live, propagation); err != nil {
		return nil, err
	}
	if err := c.awaitGone(ctx, c.live); err != nil {
		return nil, err
	}
	var created *unstructured.Unstructured
	briefly := func(err error) time.Duration { return min(patienceToWrite(err), replaceGrace/4) }
	refusal := retry(ctx, briefly, func() (err error) {
		created, err = c.create(ctx)
		return err
	})
	if refusal == nil || apierrors.IsAlreadyExists(refusal) { // another owner may have been quicker
		return created, refusal
	}
	outcome := errors.New("the old object was put back")
	if err := retry(ctx, briefly, func() error { return c.restore(ctx) }); err != nil {
		outcome = fmt.Errorf("the old object is gone, and could not be put back: %s", Reason(err))
	}
	return nil, permanent{fmt.Errorf("%s; %w", Reason(refusal), outcome)}
}

// withGrace returns a context that ends some time after its parent.
func withGrace(parent context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() {
		sleep(ctx, grace)
		cancel(context.Cause(parent))
	})
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// restore creates the deleted object again. A Job that had completed comes back suspended, so that it does not run.
func (c change) restore(ctx context.Context) error {
	old := c.live.DeepCopy()
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"} {
		unstructured.RemoveNestedField(old.Object, "metadata", field)
	}
	delete(old.Object, "status")
	if c.is(jobKind) && Child(old.Object["spec"], "manualSelector") != true { // its selector has the old UID
		unstructured.RemoveNestedField(old.Object, "spec", "selector")
		for _, label := range []string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
			unstructured.RemoveNestedField(old.Object, "spec", "template", "metadata", "labels", label)
		}
	}
	if c.is(jobKind) && hasCompleted(c.live) {
		setChild(old.Object["spec"], "suspend", true)
	}
	_, err := c.Create(ctx, old, metav1.CreateOptions{FieldManager: fieldManager})
	return err
}
