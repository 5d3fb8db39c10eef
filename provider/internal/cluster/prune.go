package cluster

import (
	"context"
	"errors"
	"slices"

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
}

// Destroy deletes all the recorded objects, but for those that a guard keeps.
func (s *Set) Destroy(ctx context.Context, contract Contract) error {
	if err := s.checkCluster(ctx); err != nil {
		return err
	}
	p := pruning{Set: s, Contract: contract, isDestroy: true, unwanted: s.sorted()}
	if err := p.run(ctx); err != nil {
		return err
	}
	for _, ref := range s.inventoryRefs() {
		s.leaveInventory(ctx, ref, s.ID)
	}
	return nil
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
	if others := p.otherOwners(o.Ref, o, ownersOf(live)); len(others.marks) > 0 {
		return stays, "it is still declared by " + others.String(), nil
	}
	if o.isSystemNamespace() {
		return stays, "the cluster needs it", nil
	}
	if p.mayBeAnothersLeftover(o) {
		return stays, "an unfinished first apply labelled it, but it is outside the namespace", nil
	}
	if !p.DeleteData {
		if reason, err := p.guard.reasonToKeep(ctx, o, live); reason != "" || err != nil {
			return stays, reason, err
		}
	}
	if p.history.isWanted(o.Ref) || slices.Contains(p.AdoptedByOthers, o.ID().Key()) {
		return waits, "another resource is about to adopt it", nil
	}
	if !p.isDestroy && p.Changes.of(o) != Delete {
		return waits, "it has left the input, but the plan did not name its deletion", nil
	}
	if p.HasUnknownPeer && !p.isDestroy && o.ID().IsCustom() { // whose operator may delete data with it
		return waits, mayBeAdopted, nil
	}
	// Without the other plans, one apply's delay gives them the time to adopt the object.
	if p.DeleteData && (p.HasUnknownPeer || p.LacksPeerPlans && !p.isDestroy && !o.IsLeaving) {
		if reason, err := p.guard.reasonToKeep(ctx, o, live); reason != "" || err != nil || deletesItsClaims(live) {
			return waits, mayBeAdopted, err
		}
	}
	if o.isContainer() {
		if key, err := p.foreignContent(ctx, o, live); key != "" || err != nil {
			return stays, key + " would go with it", err
		}
	}
	return goes, "", nil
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
