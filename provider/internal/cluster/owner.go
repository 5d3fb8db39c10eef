package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// The labels that mark an object as a set's. Users' clusters hold them, so they must never change.
const (
	ownerLabel = "yamlsplit/owner"
	tokenLabel = "yamlsplit/token"
)

// Owner is the identity of a set.
type Owner struct {
	Name string
	// ID tells the set from another of the same name. It is empty until the first apply has succeeded,
	// so that a retry, which has no state, finds what the first try made.
	ID string
}

// token depends on the object too, because controllers copy labels to the objects that they make.
func (o Owner) token(ref Ref) string {
	identity := "id " + o.ID
	if o.ID == "" {
		identity = "name " + o.Name
	}
	sum := sha256.Sum256([]byte(identity + " " + ref.ID().Key()))
	return hex.EncodeToString(sum[:8])
}

func (o Owner) labels(ref Ref) map[string]any {
	return map[string]any{ownerLabel: o.Name, tokenLabel: o.token(ref)}
}

func (o Owner) owns(ref Ref, labels map[string]string) bool {
	return labels[tokenLabel] == o.token(ref)
}

func hasOwner(live *unstructured.Unstructured) bool { return live.GetLabels()[tokenLabel] != "" }

// patchLabels fails with a conflict if the object has changed since it was read. A nil value removes a label.
func (e endpoint) patchLabels(ctx context.Context, live *unstructured.Unstructured, labels map[string]any) error {
	patch := map[string]any{"metadata": map[string]any{"resourceVersion": live.GetResourceVersion(), "labels": labels}}
	_, err := e.Patch(ctx, e.Name, types.MergePatchType, ToJSON(patch), metav1.PatchOptions{FieldManager: fieldManager})
	return err
}

// labelled is an object that has the owner label.
type labelled struct {
	Ref
	labels map[string]string
}

// listLabelled searches every kind in the cluster. It passes over one that is down, or that the user may not list.
func (c *Client) listLabelled(ctx context.Context) (found []labelled) {
	type kind struct {
		schema.GroupVersionResource
		name string
	}
	var kinds []kind
	lists, _ := c.discovery.ServerPreferredResourcesWithContext(ctx)
	for _, list := range lists {
		version, _ := schema.ParseGroupVersion(list.GroupVersion)
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete") && r.Name != "events" {
				kinds = append(kinds, kind{version.WithResource(r.Name), r.Kind})
			}
		}
	}
	var lock sync.Mutex
	_ = inParallel(kinds, func(k kind) error {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		// Version 0 lets the server answer from its cache.
		options := metav1.ListOptions{LabelSelector: ownerLabel, ResourceVersion: "0"}
		list, err := c.metadata.Resource(k.GroupVersionResource).List(ctx, options)
		if err != nil {
			return err
		}
		lock.Lock()
		defer lock.Unlock()
		for _, item := range list.Items {
			ref := Ref{k.GroupVersion().String(), k.name, item.Namespace, item.Name}
			found = append(found, labelled{ref, item.Labels})
		}
		return nil
	})
	return found
}

// addUnrecorded adds the objects that an interrupted run applied. One search serves all the sets of a run.
func (s *Set) addUnrecorded(ctx context.Context) {
	s.labelledOnce.Do(func() { s.labelled = s.listLabelled(ctx) })
	recorded := map[string]bool{}
	for _, o := range s.Objects {
		recorded[o.ID().Key()] = true
	}
	for _, l := range s.labelled {
		if key := l.ID().Key(); s.owns(l.Ref, l.labels) && !recorded[key] {
			s.Objects[key] = &Object{Key: key, Ref: l.Ref}
		}
	}
}

// Leftovers returns the keys of what a failed first apply has labelled, and the next one would delete.
func (s *Set) Leftovers(ctx context.Context, wanted []*Object) (keys []string) {
	s.addUnrecorded(ctx)
	for _, o := range wanted {
		delete(s.Objects, o.Key)
		if e, err := s.endpoint(ctx, o.Ref); err == nil {
			delete(s.Objects, e.ID().Key())
		}
	}
	for _, o := range s.sorted() {
		if s.DeleteData || !o.isDataKind() {
			keys = append(keys, o.Key)
		}
	}
	return keys
}

// claims are the objects that the sets of this run want. They keep an object
// that moves between two sets from being deleted before it is taken over.
type claims struct {
	since time.Time
	names *sync.Map
	keys  *sync.Map
}

// claimTime is how long a deletion waits for the sets that start along with its own.
const claimTime = 2 * time.Second

func newClaims() claims { return claims{time.Now(), new(sync.Map), new(sync.Map)} }

func (c claims) add(name string, objects []*Object) error {
	if _, taken := c.names.LoadOrStore(name, true); taken {
		return fmt.Errorf("two resources have the name %q; it must be unique in the cluster", name)
	}
	for _, o := range objects {
		c.keys.Store(o.Key, true)
	}
	return nil
}

func (c claims) await(ctx context.Context) { sleep(ctx, claimTime-time.Since(c.since)) }

func (c claims) has(key string) bool {
	_, claimed := c.keys.Load(key)
	return claimed
}
