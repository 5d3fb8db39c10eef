package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

var errCannotTell = errors.New("it stays, because what would go with it is not known")

// cannotTell is the error of a guard that could not look.
func cannotTell(err error) error {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return permanent{fmt.Errorf("%w: %s", errCannotTell, first)}
}

// dataGuard finds the objects whose deletion would lose data. It lists each namespace's claims once.
type dataGuard struct {
	*Client
	lock   sync.Mutex
	claims map[string]func() (claims, error)
}

func (c *Client) newDataGuard() *dataGuard {
	return &dataGuard{Client: c, claims: map[string]func() (claims, error){}}
}

// reasonToKeep is empty if deleting the object loses no data.
func (g *dataGuard) reasonToKeep(ctx context.Context, o *Object, live *unstructured.Unstructured) (string, error) {
	if o.isDataKind() {
		return "it may hold data", nil
	}
	if hasKeepPolicy(live) {
		return "its resource policy is keep", nil
	}
	found, err := g.claimsIn(ctx, o.Namespace)
	switch {
	case err != nil:
		return "", cannotTell(err)
	case found.byOwner[live.GetUID()] != "":
		return "the garbage collector would delete " + found.byOwner[live.GetUID()] + " with it", nil
	case len(o.Kept) > 0 && len(found.keys) > 0:
		return "the data of " + found.keys[0] + " may need its kept values", nil
	}
	return "", nil
}

func (g *dataGuard) claimsIn(ctx context.Context, namespace string) (claims, error) {
	g.lock.Lock()
	find := g.claims[namespace]
	if find == nil {
		find = sync.OnceValues(func() (claims, error) { return g.findClaims(ctx, namespace) })
		g.claims[namespace] = find
	}
	g.lock.Unlock()
	return find()
}

// claims are the PersistentVolumeClaims that hold lasting data.
type claims struct {
	keys []string
	// byOwner has, for each object whose deletion would take a claim, that claim's key.
	byOwner map[types.UID]string
}

// findClaims takes an empty namespace for all. It then also follows the owners of each claim's Namespace.
func (c *Client) findClaims(ctx context.Context, namespace string) (claims, error) {
	all, err := c.list(ctx, []listableKind{claimKind}, namespace, "")
	if err != nil {
		return claims{}, err
	}
	found := claims{byOwner: map[types.UID]string{}}
	tree := c.newOwnerTree()
	for _, claim := range all {
		if claim.metadata.GetDeletionTimestamp() != nil || isEphemeral(claim) {
			continue
		}
		found.keys = append(found.keys, claim.ID().Key())
		direct := claim.metadata.GetOwnerReferences()
		references := direct
		if namespace == "" {
			container := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: claim.Namespace}
			references = append(references, container)
		}
		ancestors, err := tree.ancestors(ctx, claim.Namespace, references)
		if err != nil {
			return claims{}, err
		}
		for _, a := range ancestors {
			// A StatefulSet releases its own claims before it is deleted.
			isReleased := a.is(statefulSetKind) && slices.ContainsFunc(direct, func(r metav1.OwnerReference) bool {
				return r.UID == a.metadata.GetUID()
			})
			if !isReleased {
				found.byOwner[a.metadata.GetUID()] = claim.ID().Key()
			}
		}
	}
	return found, nil
}

// isEphemeral reports whether the claim is that of a Pod's ephemeral volume, which is meant to go with the Pod.
func isEphemeral(claim listed) bool {
	pod := metav1.GetControllerOf(claim.metadata)
	return pod != nil && pod.APIVersion == "v1" && pod.Kind == "Pod" && strings.HasPrefix(claim.Name, pod.Name+"-")
}
