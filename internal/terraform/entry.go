package terraform

import (
	"bytes"
	"cmp"
	"slices"

	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// Entry is one object as the module takes it.
type Entry struct {
	Key string
	// Manifest is JSON for kubernetes_manifest.
	Manifest       []byte
	ComputedFields []string
	// Plain is JSON of the object without what only kubernetes_manifest needs.
	// It is nil if that is the same as Manifest.
	Plain []byte
	// PlainIsText is set if Terraform would change a string of Plain in decoding it.
	PlainIsText bool
	// IgnoreFields are the paths that a controller takes over.
	IgnoreFields []string
	// Inexact says how the kubernetes provider would alter the object, if it would.
	Inexact string

	id      kube.ID
	defines string // the kind, if the object is a CRD
	scales  scaleTarget
	// unscaled is Plain without "replicas: 1", which is the default.
	unscaled []byte
}

// scaleTarget names a workload as an autoscaler does.
type scaleTarget struct{ kind, namespace, name string }

// newEntry converts a normalised object.
func newEntry(o *kube.Object, crds *definitions) (*Entry, *problem.Problem) {
	plain := emit.JSON(nil, o.Root)
	if len(plain) > maxObjectSize {
		return nil, tooLarge(o)
	}
	e := &Entry{id: o.ID, scales: scaleTargetOf(o), PlainIsText: !survivesComposing(o.Root)}
	if o.IsCRD() {
		e.defines = o.DefinedKind()
	}
	root := valueOf(o.Root)
	if root.textAt("spec", "replicas") == "1" && !o.IsCustom() {
		unscaled := root.clone()
		unscaled.get("spec").remove("replicas")
		e.unscaled = unscaled.appendJSON(nil)
	}
	if !e.complete(root, o, crds) {
		return nil, tooLarge(o)
	}
	e.Manifest = root.appendJSON(nil)
	if e.PlainIsText || !bytes.Equal(plain, e.Manifest) {
		e.Plain = plain
	}
	if root.get("aggregationRule") != nil && root.get("rules") != nil && !o.IsCustom() {
		e.leaveToController("rules")
	}
	e.Inexact = e.whyInexact(root)
	return e, nil
}

// complete makes root what kubernetes_manifest needs. It reports whether the result is within maxObjectSize.
func (e *Entry) complete(root *value, o *kube.Object, crds *definitions) bool {
	var f filler
	defaults, isDefined := crds.defaultsOf(o.ID)
	switch {
	case o.IsCustom():
		f.fillCustom(root, defaults)
	case !o.Is("", "Pod"): // which is never updated
		f.fill(root, o.Type())
	}
	e.ComputedFields = adapt(root, o.ID)
	if o.IsCustom() && !isDefined {
		e.ComputedFields = append(e.ComputedFields, contentFields(root)...)
	}
	return !f.isFull()
}

func (e *Entry) whyInexact(root *value) string {
	switch {
	case e.PlainIsText:
		return "Terraform composes the accents in its text (Unicode NFC), which changes the bytes"
	case hasNullItem(root):
		return "the provider drops a null from a list"
	case e.id.IsSecret() && cmp.Or(root.get("metadata", "finalizers"), root.get("metadata", "ownerReferences")) != nil:
		return "kubernetes_secret_v1 has no finalizers and no owner references"
	}
	return ""
}

// hasNullItem relies on normalise, which leaves a null nowhere but in a list.
func hasNullItem(v *value) bool { return v.isNull() || slices.ContainsFunc(v.children, hasNullItem) }

func (e *Entry) leaveToController(path string) {
	e.IgnoreFields = append(e.IgnoreFields, path)
	if !slices.Contains(e.ComputedFields, path) {
		e.ComputedFields = append(e.ComputedFields, path)
	}
}

// scaleTargetOf returns what an autoscaler scales, and the zero value for any other object.
func scaleTargetOf(o *kube.Object) scaleTarget {
	if !o.Is("autoscaling", "HorizontalPodAutoscaler") && !o.Is("keda.sh", "ScaledObject") {
		return scaleTarget{}
	}
	target := o.Root.Get("spec", "scaleTargetRef")
	return scaleTarget{cmp.Or(target.Get("kind").Text(), "Deployment"), o.Namespace, target.Get("name").Text()}
}

// leaveReplicasToAutoscaler keeps any count but 1 in the object, because taking it out would scale the workload to 1.
func (e *Entry) leaveReplicasToAutoscaler() {
	e.leaveToController("spec.replicas")
	if e.unscaled != nil {
		e.Plain = e.unscaled
	}
}
