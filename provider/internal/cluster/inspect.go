package cluster

import (
	"context"
	"errors"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// verdict is what a plan finds out about one wanted object.
type verdict struct {
	isAdopted, isReplaced, isRecent bool
	// isUnread is set if the object could not be read, so that the apply may yet adopt it.
	isUnread bool
	// refusal is that of a dry run.
	refusal error
}

func (s *Set) inspect(ctx context.Context, o *Object) (v verdict, _ error) {
	c, err := s.change(ctx, o)
	if err != nil { // its CRD, or the right to read it, may come in this run
		return verdict{isUnread: true, refusal: err}, nil //nolint:nilerr // the apply asks again
	}
	o.Ref = c.Ref
	found, isTouched := s.history.atStart(c.Ref, c.live)
	v.isRecent = isTouched || c.live != nil && !c.live.GetCreationTimestamp().Time.Before(runStart)
	v.isAdopted = s.adopts(c, found)
	switch {
	case o.isHookRun() && !o.isDue:
	case found.exists && s.history.isReplaced(c.Ref): // by another of its owners
		v.isReplaced = true
	case c.live == nil && !c.hasExpired():
		_, v.refusal = c.create(ctx, metav1.DryRunAll)
	case c.live != nil && found.exists:
		var reason string
		_, reason, v.refusal = s.updateOrExplain(ctx, c, metav1.DryRunAll)
		if v.refusal != nil && isNotAuthorized(v.refusal) && c.changesJobTemplate() {
			reason = "spec.template cannot be updated"
		}
		if reason == "" {
			return v, nil
		}
		v.isReplaced = true
		// If the guard cannot tell, the apply asks again.
		if err := s.checkReplacement(ctx, c, reason); err != nil && !errors.Is(err, errCannotTell) {
			// Nothing tells a provider that an ordinary plan is the first step of a destroy.
			return v, failure(o, "cannot be updated in place",
				publicErrorf("%s. If this stops terraform destroy, add -refresh=false", err))
		}
		s.warn(WillBeReplaced, o.Key, reason)
	}
	return v, nil
}

// adopts reports whether the object was there when the run began, and was not the set's.
func (s *Set) adopts(c change, found sighting) bool {
	return found.exists && !c.object.IfMissing && !s.isOwner(c.Ref, c.previous, found.owners)
}

// changesJobTemplate finds the commonest replacement without a dry run, which read-only credentials cannot make.
func (c change) changesJobTemplate() bool {
	template := func(o *Object) any { return Child(o.Content()["spec"], "template") }
	return c.is(jobKind) && c.previous != nil && !reflect.DeepEqual(template(c.object), template(c.previous))
}

// isNotAuthorized tells the refusal of an authorizer from that of a policy.
func isNotAuthorized(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), ` cannot `) &&
		strings.Contains(err.Error(), ` in API group "`)
}

// warnOfRefusal passes over a refusal that only says that an earlier step of the apply has not happened yet.
func (s *Set) warnOfRefusal(o *Object, refusal error) {
	if !errors.Is(refusal, errNotServed) && !apierrors.IsNotFound(refusal) && !apierrors.IsConflict(refusal) &&
		!apierrors.IsAlreadyExists(refusal) && !isPassingRefusal(refusal) {
		s.warn(DryRunRefused, o.Key, Reason(refusal))
	}
}
