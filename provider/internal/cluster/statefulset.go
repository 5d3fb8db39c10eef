package cluster

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// releaseVolumeClaims keeps a StatefulSet with "whenDeleted: Delete" from taking its claims with it.
// Its error is pending until the StatefulSet may be deleted.
func (c *Client) releaseVolumeClaims(ctx context.Context, e endpoint, live *unstructured.Unstructured) error {
	if !e.is("StatefulSet.apps") || Child(live.Object["spec"], "volumeClaimTemplates") == nil {
		return nil
	}
	releasing := pending{errors.New("its controller has not released its claims")}
	if Child(Child(live.Object["spec"], "persistentVolumeClaimRetentionPolicy"), "whenDeleted") == "Delete" {
		const retain = `{"spec": {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain"}}}`
		options := metav1.PatchOptions{FieldManager: fieldManager}
		if _, err := e.Patch(ctx, e.Name, types.MergePatchType, []byte(retain), options); err != nil {
			return err
		}
		return releasing
	}
	// A controller that has not seen Retain would put the owner references back.
	if seen, ok := Child(live.Object["status"], "observedGeneration").(int64); ok && seen < live.GetGeneration() {
		return releasing
	}
	// It releases only the claims of the Pods that exist.
	resource := corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")
	claims := c.dynamic.Resource(resource).Namespace(e.Namespace)
	list, err := claims.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	isThis := func(owner metav1.OwnerReference) bool { return owner.UID == live.GetUID() }
	for _, claim := range list.Items {
		if !slices.ContainsFunc(claim.GetOwnerReferences(), isThis) {
			continue
		}
		claim.SetOwnerReferences(slices.DeleteFunc(claim.GetOwnerReferences(), isThis))
		if _, err := claims.Update(ctx, &claim, metav1.UpdateOptions{FieldManager: fieldManager}); err != nil {
			return err
		}
	}
	return nil
}
