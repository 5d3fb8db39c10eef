package cluster

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// ownerTree follows ownerReferences as the garbage collector does. It reads each object once.
type ownerTree struct {
	*Client
	read map[Ref]listed
}

func (c *Client) newOwnerTree() ownerTree { return ownerTree{c, map[Ref]listed{}} }

// ancestors returns the objects that the references lead to, at any depth. It leaves out those that are gone.
// A reference without a UID matches any object of its name.
func (t ownerTree) ancestors(
	ctx context.Context, namespace string, references []metav1.OwnerReference,
) (found []listed, _ error) {
	seen := map[types.UID]bool{}
	for queue := slices.Clone(references); len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		owner, err := t.get(ctx, Ref{r.APIVersion, r.Kind, namespace, r.Name})
		if err != nil {
			return nil, err
		}
		if owner.metadata == nil || r.UID != "" && r.UID != owner.metadata.GetUID() || seen[owner.metadata.GetUID()] {
			continue
		}
		seen[owner.metadata.GetUID()] = true
		found = append(found, owner)
		queue = append(queue, owner.metadata.GetOwnerReferences()...)
	}
	return found, nil
}

// get has no metadata for an object that does not exist.
func (t ownerTree) get(ctx context.Context, ref Ref) (listed, error) {
	if owner, isRead := t.read[ref]; isRead {
		return owner, nil
	}
	e, live, err := t.find(ctx, ref)
	if err != nil {
		return listed{}, fmt.Errorf("cannot read %s: %w", ref.ID().Key(), err)
	}
	owner := listed{Ref: e.Ref}
	if live != nil {
		owner.metadata = live
	}
	t.read[ref] = owner
	return owner, nil
}
