package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// foreignContent returns the key of an object that keeps a Namespace or CRD from being deleted, or "".
// The set's own objects have gone by then, so any other counts unless it is a remnant of them or the cluster's.
func (p *pruning) foreignContent(ctx context.Context, o *Object, live *unstructured.Unstructured) (string, error) {
	contents, listErr := p.contents(ctx, o, live)
	tree := p.newOwnerTree()
	for _, item := range contents {
		if item.metadata.GetDeletionTimestamp() != nil || p.isRemnant(item) || isHousekeeping(item) {
			continue
		}
		references := item.metadata.GetOwnerReferences()
		if len(references) == 0 {
			return item.ID().Key(), nil
		}
		ancestors, err := tree.ancestors(ctx, item.Namespace, references)
		if err != nil {
			return "", cannotTell(err)
		}
		if slices.ContainsFunc(ancestors, func(a listed) bool { return isLivingRoot(a, live) }) {
			return item.ID().Key(), nil
		}
	}
	if listErr != nil {
		return "", cannotTell(listErr)
	}
	return "", nil
}

// contents returns what it could list, and an error if there may be more.
func (c *Client) contents(ctx context.Context, o *Object, live *unstructured.Unstructured) ([]listed, error) {
	if o.is(crdKind) {
		kind, err := definedKind(live)
		if err != nil {
			return nil, err
		}
		return c.list(ctx, []listableKind{kind}, "", "")
	}
	kinds, discoveryErr := c.listableKinds(ctx)
	kinds = slices.DeleteFunc(kinds, func(k listableKind) bool { return !k.isNamespaced })
	found, err := c.list(ctx, kinds, o.Name, "")
	return found, errors.Join(discoveryErr, err)
}

func definedKind(crd *unstructured.Unstructured) (listableKind, error) {
	spec := crd.Object["spec"]
	names := Child(spec, "names")
	versions, _ := Child(spec, "versions").([]any)
	for _, version := range versions {
		if Child(version, "served") == true {
			resource := schema.GroupVersionResource{
				Group:    fmt.Sprint(Child(spec, "group")),
				Version:  fmt.Sprint(Child(version, "name")),
				Resource: fmt.Sprint(Child(names, "plural")),
			}
			return listableKind{GroupVersionResource: resource, name: fmt.Sprint(Child(names, "kind"))}, nil
		}
	}
	return listableKind{}, errors.New("none of its versions is served")
}

// isLivingRoot reports whether an ancestor has no owners itself, and would outlive the container.
func isLivingRoot(ancestor listed, container *unstructured.Unstructured) bool {
	m := ancestor.metadata
	return len(m.GetOwnerReferences()) == 0 && m.GetDeletionTimestamp() == nil && m.GetUID() != container.GetUID()
}

// isRemnant reports whether the object is the set's inventory, or a claim that one of its StatefulSets has left.
func (p *pruning) isRemnant(item listed) bool {
	if item.metadata.GetLabels()[tokenLabel] != "" {
		return false
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	return slices.Contains(p.inventoryRefs(), item.Ref) || item.is(claimKind.name) &&
		slices.ContainsFunc(p.deleted, func(o *Object) bool { return o.makesClaim(item.Ref) })
}

// isHousekeeping reports whether a controller keeps the object for its own use, without an owner reference.
func isHousekeeping(item listed) bool {
	isDeclared := item.metadata.GetLabels()[tokenLabel] != ""
	switch item.ID().GroupKind() {
	case "ServiceAccount":
		return item.Name == "default" && !isDeclared
	case "ConfigMap":
		return item.Name == "kube-root-ca.crt"
	case "Secret":
		return item.metadata.GetAnnotations()[corev1.ServiceAccountNameKey] == "default" && !isDeclared
	case "Lease.coordination.k8s.io":
		return !isDeclared
	case "Endpoints": // a Service that is still there counts itself
		return item.metadata.GetAnnotations()[corev1.LastAppliedConfigAnnotation] == ""
	}
	return false
}
