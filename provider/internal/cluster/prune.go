package cluster

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// pruning is the deletions of one apply or destroy.
type pruning struct {
	*Set
	Contract
	// isDestroy is set if there will be no later apply for a deletion to wait for.
	isDestroy bool
	unwanted  []*Object
	// deleted are those that have gone so far. The set's lock guards it.
	deleted []*Object
	guard   *dataGuard
	// needsOperator is set once a custom resource waits whose finalizer only its operator can remove.
	needsOperator atomic.Bool
}

// Destroy deletes all the recorded objects, but for those that a guard keeps.
func (s *Set) Destroy(ctx context.Context, contract Contract) error {
	if err := s.checkCluster(ctx); err != nil {
		return err
	}
	p := pruning{Set: s, Contract: contract, isDestroy: true, unwanted: s.sorted()}
	if contract.LacksPeerPlans {
		if err := p.delayDataLoss(ctx); err != nil {
			return err
		}
	}
	if err := p.run(ctx); err != nil {
		return err
	}
	for _, ref := range s.inventoryRefs() {
		s.leaveInventory(ctx, ref, s.ID)
	}
	return nil
}

// delayDataLoss fails a destroy once if it may delete data, so that the run's other sets can adopt that first.
// The objects record that it has.
func (p *pruning) delayDataLoss(ctx context.Context) error {
	p.guard = p.newDataGuard()
	return inParallel(p.unwanted, func(o *Object) error {
		return failure(o, "was not deleted", retry(ctx, patienceToWrite, func() error {
			defer p.history.lockObject(o.Ref)()
			e, live, err := p.find(ctx, o.Ref)
			current := ownersOf(live)
			if !p.isOwner(e.Ref, o, current) || current.isLeaving {
				return err
			}
			if reason, err := p.reasonToStay(ctx, o, live); reason != "" || err != nil {
				return err
			}
			if mayLose, err := p.mayLoseData(ctx, o, live); !mayLose || err != nil {
				return err
			}
			p.history.touch(e.Ref, live)
			if err := e.setOwners(ctx, live, owners{current.marks, true}); err != nil {
				return err
			}
			return publicErrorf("it may hold data, and without the plan's notes in .terraform/yamlsplit it is " +
				"not known whether another resource is about to adopt it; plan and apply again")
		}))
	})
}

// prune deletes the objects that are not wanted. The wanted ones must have been applied.
func (s *Set) prune(ctx context.Context, wanted []*Object, contract Contract) error {
	wantedAs := map[string]string{}
	for _, o := range wanted {
		if other, repeats := wantedAs[o.ID().Key()]; repeats {
			return failure(o, "is in the input twice", errors.New("its kind has no namespaces, so it is "+other+" too"))
		}
		wantedAs[o.ID().Key()] = o.Key
	}
	for _, o := range s.sorted() {
		if key, isWanted := wantedAs[o.ID().Key()]; isWanted && key != o.Key {
			s.forget(o)
		}
	}
	return (&pruning{Set: s, Contract: contract, unwanted: s.unwanted(wanted)}).run(ctx)
}

// run deletes custom resources first, while their operator still runs.
func (p *pruning) run(ctx context.Context) error {
	var custom, builtIn, crds, namespaces []*Object
	for _, o := range p.unwanted {
		switch {
		case o.is("Namespace"):
			namespaces = append(namespaces, o)
		case o.is(crdKind):
			crds = append(crds, o)
		case o.ID().IsCustom():
			custom = append(custom, o)
		default:
			builtIn = append(builtIn, o)
		}
	}
	remove := func(o *Object) error {
		return failure(o, "was not deleted", retry(ctx, patienceToWrite, func() error { return p.remove(ctx, o) }))
	}
	steps := slices.Concat([][]*Object{namespaces, crds}, inInstallOrder(builtIn), [][]*Object{custom})
	for _, step := range slices.Backward(steps) {
		p.guard = p.newDataGuard()
		if err := inParallel(step, remove); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes an object, lets go of it, or leaves it to wait.
func (p *pruning) remove(ctx context.Context, o *Object) error {
	defer p.history.lockObject(o.Ref)()
	e, live, err := p.find(ctx, o.Ref)
	if err != nil {
		return err
	}
	current := ownersOf(live)
	if !p.isOwner(e.Ref, o, current) {
		if live != nil && len(current.marks) == 0 && !o.IfMissing && !o.IsSkipped {
			p.warn(LeftInCluster, o.Key, "it does not have this resource's labels")
		}
		p.forget(o)
		return nil
	}
	p.history.touch(e.Ref, live)
	fate, reason, err := p.decide(ctx, o, live)
	switch {
	case err != nil:
		return err
	case fate == waits && !p.isDestroy:
		if err := e.setOwners(ctx, live, owners{current.marks, true}); err != nil {
			return err
		}
		o.IsLeaving = true
		p.warn(DeletionWaits, o.Key, reason)
		return nil
	case fate == goes:
		err = p.deleteAndAwait(ctx, o, e, live)
	default:
		if err = e.setOwners(ctx, live, p.otherOwners(e.Ref, o, current)); err == nil {
			p.warn(LeftInCluster, o.Key, reason)
		}
	}
	if err == nil {
		p.forget(o)
	}
	return err
}

// fate is what becomes of an object that the set owns and no longer wants.
type fate int

const (
	stays fate = iota
	waits
	goes
)

const mayBeAdopted = "it may hold data, and another resource may be about to adopt it"

// decide has every guard that stands before a deletion. It gives a reason unless the object goes.
func (p *pruning) decide(ctx context.Context, o *Object, live *unstructured.Unstructured) (fate, string, error) {
	if reason, err := p.reasonToStay(ctx, o, live); reason != "" || err != nil {
		return stays, reason, err
	}
	if p.history.isWanted(o.Ref) || slices.Contains(p.AdoptedByOthers, o.ID().Key()) {
		return waits, "another resource is about to adopt it", nil
	}
	if !p.isDestroy && p.Changes.of(o) != Delete {
		return waits, "it has left the input, but the plan did not name its deletion", nil
	}
	// One apply's delay gives the other resources the time to adopt the object.
	mayDelay := !p.isDestroy && !o.IsLeaving
	if p.HasUnknownPeer || p.LacksPeerPlans && mayDelay {
		if mayLose, err := p.mayLoseData(ctx, o, live); mayLose || err != nil {
			if !p.isDestroy && awaitsOperator(o, live) {
				p.needsOperator.Store(true)
			}
			return waits, mayBeAdopted, err
		}
	}
	if p.HasUnknownPeer && mayDelay && o.ID().IsCustom() { // an operator can act without a finalizer too
		return waits, mayBeAdopted, nil
	}
	if p.needsOperator.Load() && !o.ID().IsCustom() {
		return waits, "the deletion of a custom resource waits, and may need it", nil
	}
	if o.isContainer() {
		if key, err := p.foreignContent(ctx, o, live); key != "" || err != nil {
			return stays, key + " would go with it", err
		}
	}
	return goes, "", nil
}

// reasonToStay is empty unless the set must let go of the object without deleting it.
func (p *pruning) reasonToStay(ctx context.Context, o *Object, live *unstructured.Unstructured) (string, error) {
	switch others := p.otherOwners(o.Ref, o, ownersOf(live)); {
	case len(others.marks) > 0:
		return "it is still declared by " + others.String(), nil
	case o.isSystemNamespace():
		return "the cluster needs it", nil
	case p.mayBeAnothersLeftover(o):
		return "an unfinished first apply labelled it, but it is outside the namespace", nil
	case p.DeleteData:
		return "", nil
	}
	return p.guard.reasonToKeep(ctx, o, live)
}

// mayLoseData reports whether creating the object again may not undo its deletion. It has no reason to stay.
func (p *pruning) mayLoseData(ctx context.Context, o *Object, live *unstructured.Unstructured) (bool, error) {
	if awaitsOperator(o, live) {
		return true, nil
	} else if !p.DeleteData {
		return false, nil
	}
	reason, err := p.guard.reasonToKeep(ctx, o, live)
	return reason != "" || deletesItsClaims(live), err
}

// awaitsOperator reports whether an operator acts on the object's deletion, as by deleting a volume or a database.
func awaitsOperator(o *Object, live *unstructured.Unstructured) bool {
	return o.ID().IsCustom() && len(live.GetFinalizers()) > 0
}

// mayBeAnothersLeftover allows for another state of the same name, whose first apply gives the same token.
func (s *Set) mayBeAnothersLeftover(o *Object) bool {
	return s.isFirstApply() && o.Namespace != s.Namespace
}

func (r Ref) isSystemNamespace() bool {
	return r.is("Namespace") &&
		slices.Contains([]string{"default", "kube-node-lease", "kube-public", "kube-system"}, r.Name)
}

func (p *pruning) deleteAndAwait(ctx context.Context, o *Object, e endpoint, live *unstructured.Unstructured) error {
	if !p.DeleteData {
		if err := p.releaseVolumeClaims(ctx, e, live); err != nil {
			return err
		}
	}
	if err := e.delete(ctx, live, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	p.lock.Lock()
	p.deleted = append(p.deleted, o)
	p.lock.Unlock()
	return e.awaitGone(ctx, live)
}
