package cluster

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Action is something that an apply does to an object, beyond creating or updating it.
type Action string

// The actions. Users' policies hold these words.
const (
	Adopt   Action = "adopt"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Changes has the actions of an apply, by key.
type Changes map[string]Action

// of allows for Terraform, which composes the accents in a key.
func (c Changes) of(o *Object) Action { return c[norm.NFC.String(o.Key)] }

// Contract is what the plans of a run have settled for one set's apply.
type Contract struct {
	// Changes names all that the apply may replace or delete.
	Changes Changes
	// AdoptedByOthers has the server's keys of the objects that other sets are yet to adopt.
	AdoptedByOthers []string
	// HasUnknownPeer is set if another set is yet to be applied, and its objects are not known.
	HasUnknownPeer bool
	// LacksPeerPlans is set if nothing is known of the other sets' plans.
	LacksPeerPlans bool
}

// Plan is what an apply would do, as far as dry runs can tell now.
type Plan struct {
	Changes Changes
	// Adopted has the server's keys of the objects that the set may become an owner of.
	Adopted []string
	// Recent has the keys of the objects that have been made or changed since this run began.
	Recent []string
}

// PlanFromRecord names the deletions without asking the cluster.
func (s *Set) PlanFromRecord(wanted []*Object) Plan { return s.planDeletions(s.unwanted(wanted)) }

// PlanUnknown is the plan for objects that are not known yet. It names only the deletions that wait already.
func (s *Set) PlanUnknown() Plan {
	return s.planDeletions(filter(s.sorted(), func(o *Object) bool { return o.IsLeaving }))
}

// PlanDestroy only warns of what will stay. A destroy needs no Changes, because it names every object.
func (s *Set) PlanDestroy() { s.planDeletions(s.sorted()) }

func (s *Set) planDeletions(unwanted []*Object) Plan {
	plan := Plan{Changes: Changes{}}
	for _, o := range unwanted {
		switch {
		case o.NotSoleOwner, o.isSystemNamespace(), s.mayBeAnothersLeftover(o):
		case s.DeleteData || !o.HoldsData():
			plan.Changes[o.Key] = Delete
		case !o.IfMissing:
			s.warn(WillStay, o.Key, "to have it deleted, first apply delete_data = true")
		}
	}
	return plan
}

// Plan asks the cluster about the objects that have changed. It fails for a replacement that is not allowed.
func (s *Set) Plan(ctx context.Context, wanted []*Object) (Plan, error) {
	if _, err := s.prepare(ctx, wanted); err != nil {
		return Plan{}, err
	}
	changed := filter(wanted, func(o *Object) bool {
		previous := s.recorded(o)
		if o.isHookRun() {
			return o.isDue || previous == nil
		}
		return !o.isUnchangedSince(previous) || previous.IsDrifted || previous.MustRun
	})
	changesCRD := slices.ContainsFunc(changed, func(o *Object) bool { return o.is(crdKind) })
	var lock sync.Mutex
	verdicts := map[*Object]verdict{}
	err := inParallel(changed, func(o *Object) error {
		v, err := s.inspect(ctx, o)
		if v.refusal != nil && !o.IsUnknown && (!o.HasCRD || !changesCRD) {
			s.warnOfRefusal(o, v.refusal)
		}
		lock.Lock()
		defer lock.Unlock()
		verdicts[o] = v
		return err
	})
	plan := s.PlanFromRecord(wanted)
	s.spareData(ctx, plan.Changes)
	for o, v := range verdicts {
		if v.isAdopted {
			plan.Changes[o.Key] = Adopt
		}
		if v.isAdopted || v.isUnread {
			plan.Adopted = append(plan.Adopted, o.ID().Key())
		}
		if v.isReplaced {
			plan.Changes[o.Key] = Replace
		}
		if v.isRecent {
			plan.Recent = append(plan.Recent, o.Key)
		}
	}
	return plan, err
}

// spareData takes out the deletions that a guard would stop. One that cannot be judged stays in, for the apply.
func (s *Set) spareData(ctx context.Context, changes Changes) {
	if s.DeleteData {
		return
	}
	guard := s.newDataGuard()
	going := filter(s.sorted(), func(o *Object) bool { return changes[o.Key] == Delete })
	var lock sync.Mutex
	_ = inParallel(going, func(o *Object) error {
		_, live, err := s.find(ctx, o.Ref)
		if live == nil {
			return err
		}
		reason, err := guard.reasonToKeep(ctx, o, live)
		if reason != "" {
			s.warn(WillStay, o.Key, reason)
			lock.Lock()
			defer lock.Unlock()
			delete(changes, o.Key)
		}
		return err
	})
}
