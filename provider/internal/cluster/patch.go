package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// This file is kubectl's client-side apply, by the functions that kubectl calls. Server-side apply gives another
// result: it refuses a repeated list item and a switch to Recreate, and keeps a field that anyone else has set.

const fieldManager = "yamlsplit"

// maxLastApplied leaves room in the 256 KiB that an object's annotations may take.
const maxLastApplied = 120 << 10

// change is one object's way from what the cluster has to what is wanted.
type change struct {
	endpoint
	object   *Object
	previous *Object                    // nil if the set has not applied it before
	live     *unstructured.Unstructured // nil if it does not exist
	// owners are those that the object is to have.
	owners     owners
	validation string
}

// change reads the live object.
func (s *Set) change(ctx context.Context, o *Object) (change, error) {
	e, err := s.endpoint(ctx, o.Ref)
	if err != nil {
		return change{}, err
	}
	live, err := e.live(ctx)
	previous := s.recorded(o)
	return change{e, o, previous, live, s.joined(e.Ref, previous, live), s.validation()}, err
}

// wanted returns the object to send.
func (c change) wanted() *unstructured.Unstructured {
	wanted := &unstructured.Unstructured{Object: c.object.Content()}
	wanted.SetNamespace(c.Namespace)
	for name := range c.owners.annotations() { // a manifest may have been exported from a cluster
		unstructured.RemoveNestedField(wanted.Object, "metadata", "annotations", name)
	}
	applied := lastApplied(wanted.DeepCopy(), c.Ref)
	if c.live != nil {
		for _, path := range c.object.Ignored {
			leaveToOthers(wanted.Object, c.previous.Content(), c.live.DeepCopy().Object, path)
		}
		for _, name := range c.object.Kept {
			leaveToOthers(wanted.Object, nil, c.live.Object, Path{"data", name})
		}
	}
	addMetadata(wanted, "annotations", map[string]any{corev1.LastAppliedConfigAnnotation: applied})
	c.owners.mark(wanted)
	return wanted
}

func addMetadata(o *unstructured.Unstructured, field string, entries map[string]any) {
	all := map[string]any{}
	own, _ := Child(o.Object["metadata"], field).(map[string]any)
	maps.Copy(all, own)
	maps.Copy(all, entries)
	setChild(o.Object["metadata"], field, all)
}

// lastApplied returns kubectl's annotation, from which the next apply learns which fields to remove. That takes
// only their names, so the values are left out of a Secret's, and of one that would be too large.
func lastApplied(manifest *unstructured.Unstructured, ref Ref) string {
	addMetadata(manifest, "annotations", nil)
	text := ToJSON(manifest.Object)
	if ref.is("Secret") || len(text) > maxLastApplied {
		names := withoutValues(manifest.Object, !scheme.Scheme.Recognizes(ref.groupVersionKind()))
		Path{"apiVersion"}.Set(names, ref.APIVersion)
		Path{"kind"}.Set(names, ref.Kind)
		Path{"metadata", "name"}.Set(names, ref.Name)
		text = ToJSON(names)
	}
	if len(text) > maxLastApplied {
		return noLastApplied
	}
	return string(text) + "\n"
}

const noLastApplied = "{}"

// withoutValues leaves a list as it is if its items are merged by key.
func withoutValues(value any, listsAreAtomic bool) any {
	switch value := value.(type) {
	case map[string]any:
		names := map[string]any{}
		for name, field := range value {
			names[name] = withoutValues(field, listsAreAtomic)
		}
		return names
	case []any:
		if !listsAreAtomic {
			return value
		}
	}
	return ""
}

// original returns the fields that were applied last. It is nil if that is not known.
func (c change) original() []byte {
	text := c.live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	switch {
	case c.is("Namespace") && c.owners.isShared(): // neither owner removes the other's labels
	case text != noLastApplied && json.Valid([]byte(text)):
		return []byte(text)
	}
	if c.previous != nil {
		return c.previous.Manifest
	}
	return nil
}

// update returns the object as the server has it afterwards, or with dryRun as it would.
func (c change) update(ctx context.Context, dryRun ...string) (*unstructured.Unstructured, error) {
	patchType, text, err := threeWayPatch(c.Ref, c.original(), ToJSON(c.wanted().Object), ToJSON(c.live.Object))
	if err != nil {
		return nil, err
	}
	var patch unstructured.Unstructured
	hasOwners := c.owners.equal(ownersOf(c.live))
	if err := utiljson.Unmarshal(text, &patch.Object); err != nil || len(patch.Object) == 0 && hasOwners {
		return c.live, err
	}
	patch.SetResourceVersion(c.live.GetResourceVersion())
	if !hasOwners {
		addMetadata(&patch, "annotations", c.owners.annotations())
	}
	options := metav1.PatchOptions{DryRun: dryRun, FieldManager: fieldManager, FieldValidation: c.validation}
	return c.Patch(ctx, c.Name, patchType, ToJSON(patch.Object), options)
}

func (c change) create(ctx context.Context, dryRun ...string) (*unstructured.Unstructured, error) {
	wanted := c.wanted()
	// Such an object takes its template's labels if it has none, so the owner's must come afterwards.
	labelsLater := c.is("Job.batch", "ReplicationController") && len(wanted.GetLabels()) == len(c.owners.labels())
	if labelsLater {
		wanted.SetLabels(nil)
	}
	options := metav1.CreateOptions{DryRun: dryRun, FieldManager: fieldManager, FieldValidation: c.validation}
	created, err := c.Create(ctx, wanted, options)
	if err != nil || !labelsLater || dryRun != nil {
		return created, err
	}
	patch := ToJSON(map[string]any{"metadata": map[string]any{"labels": c.owners.labels()}})
	_, err = c.Patch(ctx, c.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	return created, ignoreNotFound(err)
}

func threeWayPatch(ref Ref, original, wanted, live []byte) (types.PatchType, []byte, error) {
	if !scheme.Scheme.Recognizes(ref.groupVersionKind()) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, wanted, live)
		return types.MergePatchType, patch, err
	}
	typed, err := scheme.Scheme.New(ref.groupVersionKind())
	if err != nil {
		return "", nil, err
	}
	fields, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return "", nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, wanted, live, patchMeta{fields}, true)
	return types.StrategicMergePatchType, patch, err
}

type (
	fieldLookup   = strategicpatch.LookupPatchMeta
	patchStrategy = strategicpatch.PatchMeta
)

// patchMeta gives no strategy for a field that is newer than our client, where the library would fail.
type patchMeta struct{ strategicpatch.LookupPatchMeta }

func (m patchMeta) LookupPatchMetadataForStruct(key string) (fieldLookup, patchStrategy, error) {
	return m.orNone(m.LookupPatchMeta.LookupPatchMetadataForStruct(key))
}

func (m patchMeta) LookupPatchMetadataForSlice(key string) (fieldLookup, patchStrategy, error) {
	return m.orNone(m.LookupPatchMeta.LookupPatchMetadataForSlice(key))
}

func (patchMeta) orNone(fields fieldLookup, strategy patchStrategy, err error) (fieldLookup, patchStrategy, error) {
	if err != nil {
		none, err := strategicpatch.NewPatchMetaFromStruct(struct{}{})
		return patchMeta{none}, patchStrategy{}, err
	}
	return patchMeta{fields}, strategy, nil
}

// digest stands for the live values of the manifest's fields, and for which fields were applied last.
func (o *Object) digest(live *unstructured.Unstructured) string {
	applied := live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	sum := sha256.Sum256(append(ToJSON(project(live.Object, o.Content())), applied...))
	return hex.EncodeToString(sum[:16])
}
