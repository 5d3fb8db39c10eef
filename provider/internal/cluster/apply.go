package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"yamlsplit/internal/kube"
)

// Set is the objects of one owner.
type Set struct {
	*Client
	Owner
	// Objects are those that have been applied and not deleted, by key. It stays true when a method fails.
	Objects map[string]*Object

	// Wait has Apply wait until the objects are ready.
	Wait bool
	// DeleteData lets objects that hold data be deleted.
	DeleteData bool
	// AllowUnknownFields has the server drop an unknown field with a warning, and not refuse the object.
	AllowUnknownFields bool
	// Warn receives the server's warnings, and LetGo each object that stays in the cluster though it has left
	// the set. They may be called on any goroutine.
	Warn, LetGo func(o *Object, text string)

	lock sync.Mutex // of Objects
	// hasLostObjects is set once an object is found missing. The cluster may be a new one, so finished Jobs run again.
	hasLostObjects atomic.Bool
}

// Apply makes the cluster hold the wanted objects, and then deletes the set's others. It stops after the step
// in which something fails. The error joins a Failure for each object.
func (s *Set) Apply(ctx context.Context, wanted []*Object) error {
	if err := s.claims.add(s.Name, wanted); err != nil {
		return err
	}
	s.addUnrecorded(ctx)
	previous := maps.Clone(s.Objects)
	apply := func(o *Object) error { return s.applyOne(ctx, o, previous[o.Key]) }
	for _, stage := range s.stages(ctx, wanted) {
		for _, step := range inInstallOrder(stage) {
			if err := inParallel(step, apply); err != nil {
				return err
			}
		}
		if err := s.awaitReady(ctx, stage); err != nil {
			return err
		}
	}
	err := s.prune(ctx, wanted)
	if err == nil && s.ID == "" {
		s.takeID(ctx)
	}
	return err
}

// stages divides the objects into those that must be ready before the next come: Namespaces and CRDs, most others,
// and last the resources of an operator that is itself in the set.
func (s *Set) stages(ctx context.Context, objects []*Object) (stages [3][]*Object) {
	for _, o := range objects {
		stage := 1
		if o.is("Namespace", crdKind) {
			stage = 0
		} else if o.HasCRD || o.ID().IsCustom() && !s.serves(ctx, o.Ref) { // an operator may install its CRDs itself
			stage = 2
		}
		stages[stage] = append(stages[stage], o)
	}
	return stages
}

func (c *Client) serves(ctx context.Context, ref Ref) bool {
	_, err := c.resource(ctx, ref.groupVersionKind())
	return err == nil
}

// installRank is Helm's order, but for what can block other requests until its own Pods run.
func installRank(o *Object) int {
	const last = 1000
	switch {
	case o.ID().IsCustom():
		return last - 1
	case o.Kind == "RuntimeClass":
		return kube.InstallRank("PriorityClass")
	case o.Kind == "APIService", o.groupVersionKind().Group == "admissionregistration.k8s.io":
		return last
	}
	return kube.InstallRank(o.Kind)
}

// inInstallOrder returns steps, each of which may be applied in parallel.
func inInstallOrder(objects []*Object) (steps [][]*Object) {
	byRank := map[int][]*Object{}
	for _, o := range objects {
		byRank[installRank(o)] = append(byRank[installRank(o)], o)
	}
	for _, rank := range slices.Sorted(maps.Keys(byRank)) {
		steps = append(steps, byRank[rank])
	}
	return steps
}

// applyOne records the object once the server has it.
func (s *Set) applyOne(ctx context.Context, o, previous *Object) error {
	ctx = context.WithValue(ctx, serverWarnings{}, func(text string) { s.Warn(o, text) })
	patience := func(err error) time.Duration {
		if o.HasCRD { // the server takes a moment to go by a changed CRD
			return max(patienceToWrite(err), 3*time.Second)
		}
		return patienceToWrite(err)
	}
	err := retry(ctx, patience, func() error {
		c, err := s.change(ctx, o, previous)
		if err != nil {
			return err
		}
		live, err := s.write(ctx, c)
		if err != nil {
			return err
		}
		o.Ref = c.Ref
		if previous != nil {
			o.FirstToken = previous.FirstToken
		}
		if live != nil {
			o.KeepValuesOf(live.Object)
			o.Digest = o.digest(live)
		}
		return nil
	})
	if err == nil {
		s.record(o)
	}
	return failure(o, "was not applied", err)
}

func (s *Set) record(o *Object) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.Objects[o.Key] = o
}

// change reads the live object.
func (s *Set) change(ctx context.Context, o, previous *Object) (change, error) {
	e, err := s.endpoint(ctx, o.Ref)
	if err != nil {
		return change{}, err
	}
	live, err := e.live(ctx)
	return change{e, o, previous, live, s.labels(e.Ref), s.validation()}, err
}

func (s *Set) validation() string {
	if s.AllowUnknownFields {
		return metav1.FieldValidationWarn
	}
	return metav1.FieldValidationStrict
}

// write returns the live object afterwards, or nil for a Job that has run and deleted itself.
func (s *Set) write(ctx context.Context, c change) (*unstructured.Unstructured, error) {
	o := c.object
	switch {
	case c.live == nil && o.isUnchangedSince(c.previous) && c.previous.hasRunItsCourse() && !s.hasLostObjects.Load():
		o.Digest = c.previous.Digest
		return nil, nil
	case c.live == nil:
		if c.previous != nil && !o.deletesItself() {
			s.hasLostObjects.Store(true)
		}
		return c.create(ctx)
	case c.live.GetDeletionTimestamp() != nil:
		return nil, stillThere(c.live)
	case o.IfMissing && !s.owns(c.Ref, c.live.GetLabels()):
		return c.live, nil
	case o.isUnchangedSince(c.previous) && c.previous.Digest == o.digest(c.live) && s.needsNoLabels(c):
		return c.live, nil
	}
	updated, immutableField, err := c.tryUpdate(ctx)
	if immutableField != "" {
		return s.replace(ctx, c)
	}
	return updated, err
}

// needsNoLabels reports whether the object has this set's labels, or those of another that has taken it over.
func (s *Set) needsNoLabels(c change) bool {
	if labels := c.live.GetLabels(); s.owns(c.Ref, labels) {
		return labels[ownerLabel] == s.Name
	}
	return hasOwner(c.live)
}

func (o *Object) isUnchangedSince(previous *Object) bool {
	return previous != nil && bytes.Equal(o.Manifest, previous.Manifest) &&
		slices.EqualFunc(o.Ignored, previous.Ignored, slices.Equal) && slices.Equal(o.Kept, previous.Kept)
}

// takeID ends a first apply. From now on, a new set of the same name cannot take these objects for its leftovers.
// A policy, or a webhook that is not running yet, may refuse the new label. That is no reason to fail.
func (s *Set) takeID(ctx context.Context) {
	final := Owner{s.Name, rand.Text()}
	_ = inParallel(s.sorted(), func(o *Object) error {
		err := retry(ctx, patienceWithConflicts, func() error {
			e, live, err := s.find(ctx, o.Ref)
			if live == nil || !s.owns(e.Ref, live.GetLabels()) {
				return err
			}
			return e.patchLabels(ctx, live, final.labels(e.Ref))
		})
		if err != nil {
			o.FirstToken = s.token(o.Ref)
		}
		return err
	})
	s.Owner = final
}

func (s *Set) sorted() []*Object {
	return slices.SortedFunc(maps.Values(s.Objects), func(a, b *Object) int { return cmp.Compare(a.Key, b.Key) })
}

// Failures takes an error of this package apart. One that is about no object has a Failure without one.
func Failures(err error) (failures []*Failure) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // each part is wanted
		for _, part := range joined.Unwrap() {
			failures = append(failures, Failures(part)...)
		}
	} else if f, ok := errors.AsType[*Failure](err); ok {
		failures = append(failures, f)
	} else if err != nil {
		failures = append(failures, &Failure{Err: err})
	}
	return failures
}
