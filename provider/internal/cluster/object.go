package cluster

import (
	"bytes"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"yamlsplit/internal/kube"
)

// Ref names an object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func (r Ref) groupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// ID returns the same name in the form that the rest of yamlsplit uses.
func (r Ref) ID() kube.ID {
	group := r.groupVersionKind().Group
	return kube.ID{APIVersion: r.APIVersion, Group: group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// is reports whether the object is one of these kinds, each written "Kind.group".
func (r Ref) is(kinds ...string) bool { return slices.Contains(kinds, r.ID().GroupKind()) }

const crdKind = "CustomResourceDefinition.apiextensions.k8s.io"

// isContainer reports whether other objects are deleted along with this one, whoever owns them.
func (r Ref) isContainer() bool { return r.is("Namespace", crdKind) }

// isDataKind reports whether deleting the object would lose data that no manifest can bring back.
func (r Ref) isDataKind() bool {
	return r.isContainer() || r.is("PersistentVolume", "PersistentVolumeClaim")
}

// Object is an object as it is wanted, or as it was last applied. Users' state holds it as JSON.
type Object struct {
	// Key is the input's name for the object. Ref.ID().Key() differs if the input cannot tell the kind's scope.
	Key string `json:"key"`
	Ref
	// Manifest is empty for an object that an interrupted run applied and did not record.
	Manifest json.RawMessage `json:"manifest,omitempty"`
	// Ignored are the fields that others may change.
	Ignored []Path `json:"ignored,omitempty"`
	// Kept are the keys of a Secret's data whose values stay as the cluster has them.
	Kept []string `json:"kept,omitempty"`
	// IfMissing is set if an object that exists already is to be left alone.
	IfMissing bool `json:"ifMissing,omitempty"`
	// Digest stands for the manifest's fields as the cluster last had them. It is empty if the object was not ready.
	Digest string `json:"digest,omitempty"`
	// FirstToken is set if the server did not let the first apply replace its token with the final one.
	FirstToken string `json:"firstToken,omitempty"`
	// Shown is what a plan prints.
	Shown string `json:"shown"`
	// MustRun is set for a Job or hook that has not been seen to complete.
	MustRun bool `json:"mustRun,omitempty"`
	// IsSkipped is set for a hook that has never been due.
	IsSkipped bool `json:"skipped,omitempty"`
	// IsLeaving is set if the object has left the input, and its deletion waits.
	IsLeaving bool `json:"leaving,omitempty"`
	// IsDrifted is set if the last refresh found that an apply would change the object.
	IsDrifted bool `json:"drifted,omitempty"`
	// NotSoleOwner is set if the object was last seen shared, missing or without the set's token.
	NotSoleOwner bool `json:"notSoleOwner,omitempty"`

	// Place is the file and line.
	Place string `json:"-"`
	// HasCRD is set if the kind's CRD is in the same set.
	HasCRD bool `json:"-"`
	// IsUnknown is set if the manifest has a placeholder whose value is not known yet.
	IsUnknown bool `json:"-"`
	// WaitFor is the type of a condition that must become true.
	WaitFor string `json:"-"`

	phase phase
	// isDue is set for a hook that runs in this apply.
	isDue bool
	// resourceVersion is the one that this apply left the object at.
	resourceVersion string
}

// Content returns a copy of the manifest. It is nil if there is none.
func (o *Object) Content() (content map[string]any) {
	if o != nil {
		_ = utiljson.Unmarshal(o.Manifest, &content) // it is an object's JSON, or empty
	}
	return content
}

// Names returns what an argument may call the object, from the most general name to the key.
func (o *Object) Names() []string {
	return slices.Compact([]string{o.Kind, o.ID().GroupKind(), o.Key})
}

func (o *Object) hasManifestOf(previous *Object) bool {
	return previous != nil && bytes.Equal(o.Manifest, previous.Manifest)
}

func (o *Object) isUnchangedSince(previous *Object) bool {
	return o.hasManifestOf(previous) &&
		slices.EqualFunc(o.Ignored, previous.Ignored, slices.Equal) && slices.Equal(o.Kept, previous.Kept)
}

// hasKeepPolicy reports whether the object asks, in Helm's way, never to be deleted.
func hasKeepPolicy(o *unstructured.Unstructured) bool {
	return o.GetAnnotations()["helm.sh/resource-policy"] == "keep"
}

// HoldsData reports whether the manifest is that of an object that is not deleted by default.
func (o *Object) HoldsData() bool {
	return o.isDataKind() || hasKeepPolicy(&unstructured.Unstructured{Object: o.Content()})
}
