package cluster

import (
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

// isDataKind reports whether deleting the object would lose data that no manifest can bring back.
func (r Ref) isDataKind() bool {
	return r.is("Namespace", crdKind, "PersistentVolume", "PersistentVolumeClaim")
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

	// Place is the file and line.
	Place string `json:"-"`
	// HasCRD is set if the kind's CRD is in the same set.
	HasCRD bool `json:"-"`
}

// Content returns a copy of the manifest. It is nil if there is none.
func (o *Object) Content() (content map[string]any) {
	if o != nil {
		_ = utiljson.Unmarshal(o.Manifest, &content) // it is an object's JSON, or empty
	}
	return content
}

// KeepValuesOf takes the values that Kept names from another copy of the Secret, if it has them.
func (o *Object) KeepValuesOf(other map[string]any) {
	if len(o.Kept) == 0 {
		return
	}
	content := o.Content()
	for _, name := range o.Kept {
		if value := Child(other["data"], name); value != nil {
			setChild(content["data"], name, value)
		}
	}
	o.Manifest = ToJSON(content)
}

// hasKeepPolicy reports whether the object asks, in Helm's way, never to be deleted.
func hasKeepPolicy(o *unstructured.Unstructured) bool {
	return o.GetAnnotations()["helm.sh/resource-policy"] == "keep"
}

// HoldsData reports whether the manifest is that of an object that is not deleted by default.
func (o *Object) HoldsData() bool {
	return o.isDataKind() || hasKeepPolicy(&unstructured.Unstructured{Object: o.Content()})
}

// hasRunItsCourse reports whether it is right that an applied object is gone.
func (o *Object) hasRunItsCourse() bool { return o.Digest != "" && o.deletesItself() }

// deletesItself reports whether the object is a Job that the cluster deletes once it has finished.
func (o *Object) deletesItself() bool {
	return o.is("Job.batch") && Child(o.Content()["spec"], "ttlSecondsAfterFinished") != nil
}

// Failure is what went wrong with one object. Its text may hold the object's values.
type Failure struct {
	Object *Object
	// What completes a sentence that begins with the object's key, such as "is not ready".
	What string
	Err  error
}

func (f *Failure) Error() string { return f.Object.Key + " " + f.What + ": " + f.Err.Error() }

// failure returns nil if err is nil.
func failure(o *Object, what string, err error) error {
	if err == nil {
		return nil
	}
	return &Failure{o, what, err}
}
