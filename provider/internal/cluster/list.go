package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// listableKind is a kind whose objects can be listed and deleted.
type listableKind struct {
	schema.GroupVersionResource
	name         string
	isNamespaced bool
}

var claimKind = listableKind{
	corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims"), "PersistentVolumeClaim", true,
}

// listed is an object of which only the metadata has been read.
type listed struct {
	Ref
	metadata metav1.Object
}

// listTimeout bounds the list of one kind.
const listTimeout = 30 * time.Second

// listableKinds returns those that it could discover, and an error if there may be more.
func (c *Client) listableKinds(ctx context.Context) (kinds []listableKind, _ error) {
	lists, err := c.discovery.ServerPreferredResourcesWithContext(ctx)
	for _, list := range lists {
		version, _ := schema.ParseGroupVersion(list.GroupVersion) // the server has written it
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete") && r.Name != "events" {
				kinds = append(kinds, listableKind{version.WithResource(r.Name), r.Kind, r.Namespaced})
			}
		}
	}
	return kinds, err
}

// list returns what it could list, and an error if there may be more. An empty namespace stands for all.
func (c *Client) list(ctx context.Context, kinds []listableKind, namespace, selector string) ([]listed, error) {
	var lock sync.Mutex
	var found []listed
	err := inParallel(kinds, func(k listableKind) error {
		ctx, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		options := metav1.ListOptions{LabelSelector: selector}
		list, err := c.metadata.Resource(k.GroupVersionResource).Namespace(namespace).List(ctx, options)
		if apierrors.IsNotFound(err) && (Ref{APIVersion: k.GroupVersion().String(), Kind: k.name}).ID().IsCustom() {
			return nil // its CRD has just been deleted
		} else if err != nil {
			return fmt.Errorf("cannot list %s: %w", k.GroupResource(), err)
		}
		lock.Lock()
		defer lock.Unlock()
		for _, item := range list.Items {
			found = append(found, listed{Ref{k.GroupVersion().String(), k.name, item.Namespace, item.Name}, &item})
		}
		return nil
	})
	slices.SortFunc(found, func(a, b listed) int { return cmp.Compare(a.ID().Key(), b.ID().Key()) })
	return found, err
}

// findByLabel searches every kind that it can, as release 0.3.0 did in place of an inventory.
func (c *Client) findByLabel(ctx context.Context, owner string) (refs []Ref) {
	kinds, _ := c.listableKinds(ctx) // what is not found is not deleted
	found, _ := c.list(ctx, kinds, "", ownerLabel+"="+owner)
	for _, l := range found {
		refs = append(refs, l.Ref)
	}
	return refs
}
