package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

// checkCluster fails if the record was made in another cluster, and this one has another state's objects in
// their place. Where a namespace or the whole cluster is new, it marks the Jobs there to run again.
func (s *Set) checkCluster(ctx context.Context) error {
	isSame := false
	isNew := map[string]bool{}
	for name, recorded := range s.NamespaceUIDs {
		uid, err := s.namespaceUID(ctx, name)
		if apierrors.IsForbidden(err) {
			continue
		} else if err != nil {
			return failure(&Object{Key: "Namespace/" + name}, "cannot be read", err)
		}
		isSame = isSame || uid == recorded
		isNew[name] = uid != recorded
	}
	isEmpty := false
	if !isSame {
		var err error
		if isEmpty, err = s.checkOwners(ctx, len(isNew) > 0); err != nil {
			return err
		}
		if err := s.readInventory(ctx); err != nil {
			return err
		}
		isEmpty = isEmpty && len(s.inventory.entry.Objects) == 0
	}
	for _, o := range s.Objects {
		if o.runsOnInstall() && (isNew[o.Namespace] || isEmpty) {
			o.MustRun = true
		}
	}
	return nil
}

// checkOwners reports whether the set had objects that last, and owns none of them here. It fails if they are
// another state's. A few with the same content are no sign of that, since sets may share them.
func (s *Set) checkOwners(ctx context.Context, isOtherCluster bool) (isEmpty bool, _ error) {
	objects := filter(s.sorted(), func(o *Object) bool { return o.Manifest != nil && !o.IfMissing })
	lasting := filter(objects, func(o *Object) bool { return !o.deletesItself() && !o.isHookRun() })
	var ownsOne atomic.Bool
	var lock sync.Mutex
	var taken, contested []string
	err := inParallel(lasting, func(o *Object) error {
		if ownsOne.Load() {
			return nil
		}
		e, live, err := s.find(ctx, o.Ref)
		found, _ := s.history.atStart(e.Ref, live)
		if s.isOwner(e.Ref, o, found.owners) {
			ownsOne.Store(true)
		} else if live != nil && len(found.owners.marks) > 0 {
			hasSameName := slices.ContainsFunc(found.owners.marks, func(m mark) bool { return m.name == s.Name })
			text := fmt.Sprintf("%s belongs to %s", o.Key, found.owners)
			lock.Lock()
			defer lock.Unlock()
			taken = append(taken, text)
			if hasSameName || !o.is("Namespace") && o.digest(live) != o.Digest {
				contested = append(contested, text)
			}
		}
		return failure(o, "cannot be read", err)
	})
	if isOtherCluster && len(taken) == len(lasting) {
		contested = taken
	}
	if err == nil && !ownsOne.Load() && len(contested) > 0 {
		err = fmt.Errorf("this state was made for another cluster: here, %s of another state. Check the "+
			"provider's settings and the workspace. If this is the right cluster, remove the resource from the "+
			"state, and the next plan adopts the objects", slices.Min(contested))
	}
	return len(lasting) > 0 && !ownsOne.Load(), err
}

// recordNamespaces passes over a namespace that is missing or cannot be read.
func (s *Set) recordNamespaces(ctx context.Context, objects []*Object) {
	names := map[string]bool{s.Namespace: true}
	for _, o := range filter(objects, (*Object).runsToCompletion) {
		names[o.Namespace] = true
	}
	uids := map[string]types.UID{}
	for name := range names {
		if uid, _ := s.namespaceUID(ctx, name); uid != "" {
			uids[name] = uid
		} else if recorded := s.NamespaceUIDs[name]; recorded != "" {
			uids[name] = recorded
		}
	}
	s.NamespaceUIDs = uids
}

// namespaceUID is empty if there is no such namespace.
func (c *Client) namespaceUID(ctx context.Context, name string) (types.UID, error) {
	_, live, err := c.find(ctx, Ref{APIVersion: "v1", Kind: "Namespace", Name: name})
	if live == nil {
		return "", err
	}
	return live.GetUID(), err
}
