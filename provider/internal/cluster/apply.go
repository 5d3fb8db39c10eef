package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Apply makes the cluster hold the wanted objects, and then deletes the set's others, as far as the contract lets
// it. It stops after the step in which something fails. The error joins a Failure for each object.
func (s *Set) Apply(ctx context.Context, wanted []*Object, contract Contract) error {
	if err := s.history.begin(s.Name, wanted); err != nil {
		return err
	}
	if err := s.checkCluster(ctx); err != nil {
		return err
	}
	event, err := s.prepare(ctx, wanted)
	if err != nil {
		return err
	}
	for _, o := range wanted {
		o.phase = s.phaseOf(ctx, o, event)
		if previous := s.recorded(o); o.isDue && previous != nil && previous.IsSkipped {
			previous.MustRun = true // a retry may find nothing else left to change
		}
	}
	if err := s.applyPhases(ctx, wanted, contract.Changes); err != nil {
		return err
	}
	s.moveInventory(ctx)
	if err := s.prune(ctx, wanted, contract); err != nil {
		return err
	}
	if s.isFirstApply() {
		s.takeID(ctx)
	} else {
		s.writeInventory(ctx, nil)
	}
	return nil
}

// prepare reads what both a plan and an apply depend on.
func (s *Set) prepare(ctx context.Context, wanted []*Object) (hookEvent, error) {
	if err := s.addUnrecorded(ctx, wanted); err != nil {
		return "", err
	}
	if err := s.keepLiveValues(ctx, wanted); err != nil {
		return "", err
	}
	return s.scheduleHooks(ctx, wanted)
}

func (s *Set) applyPhases(ctx context.Context, wanted []*Object, planned Changes) error {
	s.writeInventory(ctx, wanted)
	containers := inPhase(wanted, containerPhase)
	if err := s.applyAndAwait(ctx, containers, planned); err != nil {
		return err
	}
	if len(containers) > 0 { // the inventory's namespace may be among them
		s.writeInventory(ctx, wanted)
	}
	s.recordNamespaces(ctx, wanted)
	preHooks, postHooks := inPhase(wanted, preHookPhase), inPhase(wanted, postHookPhase)
	if err := s.runHooks(ctx, preHooks, planned); err != nil {
		return err
	}
	if err := s.rollOut(ctx, wanted, planned); err != nil {
		return err
	}
	if err := s.runHooks(ctx, postHooks, planned); err != nil {
		return err
	}
	return s.awaitReady(ctx, slices.Concat(preHooks, postHooks))
}

// rollOut applies the main and the custom phase. The latter does not wait for Jobs, which may need its objects.
func (s *Set) rollOut(ctx context.Context, wanted []*Object, planned Changes) error {
	objects := inPhase(wanted, mainPhase)
	if err := s.applyInOrder(ctx, objects, planned); err != nil {
		return err
	}
	jobs := filter(objects, (*Object).runsToCompletion)
	others := filter(objects, func(o *Object) bool { return !o.runsToCompletion() })
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	awaitJobs := func() error { return s.awaitReady(ctx, jobs) }
	goOn := func() error {
		if err := s.awaitReady(ctx, others); err != nil || errors.Is(context.Cause(ctx), errAnotherFailed) {
			return err
		}
		return s.applyAndAwait(ctx, inPhase(wanted, customPhase), planned)
	}
	return inParallel([]func() error{awaitJobs, goOn}, func(work func() error) error {
		err := work()
		if err != nil {
			cancel(errAnotherFailed)
		}
		return err
	})
}

// runHooks takes them one at a time. As Helm does, it waits only for those that run.
func (s *Set) runHooks(ctx context.Context, hooks []*Object, planned Changes) (err error) {
	for _, o := range inHookOrder(hooks) {
		switch {
		case !o.isHookRun():
			err = s.applyOne(ctx, o, planned)
		case o.isDue:
			err = s.applyAndAwait(ctx, []*Object{o}, planned)
		default:
			s.skipHook(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) applyAndAwait(ctx context.Context, objects []*Object, planned Changes) error {
	if err := s.applyInOrder(ctx, objects, planned); err != nil {
		return err
	}
	return s.awaitReady(ctx, objects)
}

func (s *Set) applyInOrder(ctx context.Context, objects []*Object, planned Changes) error {
	for _, step := range inInstallOrder(objects) {
		if err := inParallel(step, func(o *Object) error { return s.applyOne(ctx, o, planned) }); err != nil {
			return err
		}
	}
	return nil
}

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
		c, err := s.change(ctx, o)
		if err != nil {
			return err
		}
		s.history.touch(c.Ref, c.live)
		live, err := s.write(ctx, c, planned.of(o))
		if err != nil {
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
