package cluster

import (
	"cmp"
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// tryUpdate updates the object, or else names the immutable field for which it must be replaced.
func (c change) tryUpdate(ctx context.Context, dryRun ...string) (*unstructured.Unstructured, string, error) {
	field := "spec.clusterIP"
	var refusal error
	if !c.stopsBeingHeadless() {
		var updated *unstructured.Unstructured
		updated, refusal = c.update(ctx, dryRun...)
		field = invalidField(refusal)
		if field == "" || c.isDataKind() || c.ID().IsCustom() || hasKeepPolicy(c.live) {
			return updated, "", refusal
		}
		// If the whole object is a valid update, the fault is in a field that someone else has added.
		whole := c.wanted()
		whole.SetResourceVersion(c.live.GetResourceVersion())
		_, err := c.Update(ctx, whole, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		if invalidField(err) == "" {
			return nil, "", cmp.Or(err, refusal)
		}
	}
	// The server looks for an object of the same name last of all.
	if _, err := c.create(ctx, metav1.DryRunAll); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, "", err
	}
	if c.is(statefulSetKind) {
		field = cmp.Or(strings.Join(c.changedStatefulSetFields(), " and "), field)
	}
	return nil, field, nil
}

// stopsBeingHeadless reports a change that the server would pass over in silence.
func (c change) stopsBeingHeadless() bool {
	if !c.is("Service") || Child(c.live.Object["spec"], "clusterIP") != "None" || hasKeepPolicy(c.live) {
		return false
	}
	var original map[string]any
	_ = utiljson.Unmarshal(c.original(), &original) // there may be none
	spec := c.wanted().Object["spec"]
	return Child(original["spec"], "clusterIP") != nil && Child(spec, "clusterIP") == nil &&
		Child(spec, "clusterIPs") == nil && Child(spec, "type") != "ExternalName"
}

// invalidField returns a field that the server's own validation refuses. It is empty for any
// other error, such as a policy's or a webhook's refusal, which a replacement must not get around.
func invalidField(err error) string {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || refusal.ErrStatus.Details == nil ||
		strings.HasPrefix(refusal.ErrStatus.Message, "admission webhook") {
		return ""
	}
	for _, cause := range refusal.ErrStatus.Details.Causes {
		if cause.Field != "patch" { // which is a patch that cannot be decoded
			return cause.Field
		}
	}
	return ""
}
