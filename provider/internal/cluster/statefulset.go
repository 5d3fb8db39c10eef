package cluster

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

const statefulSetKind = "StatefulSet.apps"

// releaseVolumeClaims keeps a StatefulSet with "whenDeleted: Delete" from taking its claims with it.
// Its error is pending until the StatefulSet may be deleted.
func (c *Client) releaseVolumeClaims(ctx context.Context, e endpoint, live *unstructured.Unstructured) error {
	if !e.is(statefulSetKind) {
		return nil
	}
	releasing := pending{errors.New("its controller has not released its claims")}
	if deletesItsClaims(live) {
		const retain = `{"spec": {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain"}}}`
		options := metav1.PatchOptions{FieldManager: fieldManager}
		if _, err := e.Patch(ctx, e.Name, types.MergePatchType, []byte(retain), options); err != nil {
			return err
		}
		return releasing
	}
	// A controller that has not seen Retain would put the owner references back.
	if isStale(live.Object["status"], live) && Child(live.Object["spec"], "volumeClaimTemplates") != nil {
		return releasing
	}
	// It releases only the claims of the Pods that exist.
	claims := c.dynamic.Resource(claimKind.GroupVersionResource).Namespace(e.Namespace)
	list, err := claims.List(ctx, metav1.ListOptions{})
	if err != nil {
		return cannotTell(err)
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

func deletesItsClaims(live *unstructured.Unstructured) bool {
	return Child(Child(live.Object["spec"], "persistentVolumeClaimRetentionPolicy"), "whenDeleted") == "Delete"
}

// makesClaim reports whether the object is a StatefulSet, and one of its templates gives the claim's name.
func (o *Object) makesClaim(claim Ref) bool {
	if !o.is(statefulSetKind) || o.Namespace != claim.Namespace {
		return false
	}
	templates, _ := Child(o.Content()["spec"], "volumeClaimTemplates").([]any)
	return slices.ContainsFunc(templates, func(template any) bool {
		prefix := fmt.Sprint(Child(Child(template, "metadata"), "name"), "-", o.Name, "-")
		ordinal, hasPrefix := strings.CutPrefix(claim.Name, prefix)
		_, err := strconv.ParseUint(ordinal, 10, 32)
		return hasPrefix && err == nil
	})
}

// changedStatefulSetFields returns the immutable fields that differ. The server names only "spec".
func (c change) changedStatefulSetFields() (fields []string) {
	for _, name := range []string{"selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"} {
		wanted := Child(c.object.Content()["spec"], name)
		isRemoved := wanted == nil && Child(c.previous.Content()["spec"], name) != nil
		if isRemoved || !isPartOf(wanted, Child(c.live.Object["spec"], name)) {
			fields = append(fields, "spec."+name)
		}
	}
	return fields
}

// keepsItsPods reports whether the object is a StatefulSet whose replacement can adopt its Pods.
func (c change) keepsItsPods() bool {
	selector := Child(c.object.Content()["spec"], "selector")
	return c.is(statefulSetKind) && reflect.DeepEqual(selector, Child(c.live.Object["spec"], "selector"))
}
