package cluster

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// applyOne records the object once the server has it.
func (s *Set) applyOne(ctx context.Context, o *Object, planned Changes) error {
	ctx = context.WithValue(ctx, serverWarnings{}, func(text string) { s.warn(ServerWarned, o.Key, text) })
	patience := func(err error) time.Duration {
		if o.HasCRD { // the server takes a moment to go by a changed CRD
			return max(patienceToWrite(err), 3*time.Second)
		}
		return patienceToWrite(err)
	}
	err := retry(ctx, patience, func() error {
		defer s.history.lockObject(o.Ref)()
		c, err := s.change(ctx, o)
		if err != nil {
			return err
		}
		s.history.touch(c.Ref, c.live)
		live, err := s.write(ctx, c, planned.of(o))
		if c.live != nil && apierrors.IsNotFound(err) { // another run is replacing it
			return apierrors.NewConflict(schema.GroupResource{Resource: o.Kind}, o.Name, err)
		} else if err != nil {
			return err
		}
		if found, _ := s.history.atStart(c.Ref, c.live); s.adopts(c, found) && planned.of(o) == "" {
			s.warn(AdoptedUnplanned, o.Key, "it existed already")
		}
		s.recordWritten(c, live)
		return nil
	})
	return failure(o, "was not applied", err)
}

// recordWritten takes nil for a Job that has expired.
func (s *Set) recordWritten(c change, live *unstructured.Unstructured) {
	o := c.object
	o.Ref = c.Ref
	if c.previous != nil {
		o.FirstToken = c.previous.FirstToken
		o.Digest = c.previous.Digest
	}
	o.NotSoleOwner = live == nil || c.owners.isShared() || s.leavesAlone(c)
	if live != nil {
		o.keepValuesOf(live.Object)
		o.Digest = o.digest(live)
		o.MustRun = s.awaitsCompletion(o) && !hasCompleted(live)
		o.resourceVersion = live.GetResourceVersion()
	}
	s.record(o)
}

// write returns the live object afterwards, or nil for a Job that has expired.
func (s *Set) write(ctx context.Context, c change, planned Action) (*unstructured.Unstructured, error) {
	switch {
	case c.live == nil && c.hasExpired():
		return nil, nil
	case c.live == nil:
		return c.create(ctx)
	case c.live.GetDeletionTimestamp() != nil:
		return nil, stillThere(c.live)
	}
	updated, reason, err := s.updateOrExplain(ctx, c)
	if reason == "" {
		return updated, err
	}
	if err := s.checkReplacement(ctx, c, reason); err != nil {
		return nil, err
	}
	if planned != Replace {
		return nil, publicErrorf("%s, and the plan did not name its replacement; plan again", reason)
	}
	return s.replace(ctx, c)
}

func (c change) hasExpired() bool {
	return !c.object.isDue && c.object.hasManifestOf(c.previous) && c.previous.isExpiredJob()
}

func (s *Set) leavesAlone(c change) bool {
	return c.object.IfMissing && c.live != nil && !s.isOwner(c.Ref, c.previous, ownersOf(c.live))
}

// updateOrExplain updates the live object, or else says why it must be replaced.
func (s *Set) updateOrExplain(
	ctx context.Context, c change, dryRun ...string,
) (updated *unstructured.Unstructured, reason string, err error) {
	o := c.object
	if reason := s.reasonToRunAgain(c); reason != "" {
		return nil, reason, nil
	}
	isAsApplied := o.isUnchangedSince(c.previous) && c.previous.Digest == o.digest(c.live)
	if s.leavesAlone(c) || isAsApplied && c.owners.equal(ownersOf(c.live)) {
		return c.live, "", nil
	}
	updated, field, err := c.tryUpdate(ctx, dryRun...)
	isChanged := field != "" || err == nil && !c.is("Namespace") && differsInContent(c.live, updated)
	if c.owners.isShared() && isChanged && !o.IsUnknown {
		s.warn(ContentDiffers, o.Key, fmt.Sprintf("it is also declared by %s. Give each the same content, "+
			"or they will undo each other's changes.", s.otherOwners(c.Ref, c.previous, c.owners)))
	}
	if field != "" {
		return nil, field + " cannot be updated", nil
	}
	return updated, "", err
}
