package cluster

import (
	"context"
	"errors"
	"slices"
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
			err = s.skipHook(ctx, o)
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
