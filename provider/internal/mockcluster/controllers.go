package mockcluster

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func at(o *Object, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split(path, ".")...)
	return value
}

func conditions(types ...string) (list []any) {
	for _, t := range types {
		list = append(list, map[string]any{"type": t, "status": "True"})
	}
	return list
}

// control gives a new object its final status. A Job fails if its image is "fails", and never ends if it is "hangs".
// One with a TTL of 0 is then deleted.
func (c *Cluster) control(o *Object) {
	one := int64(1)
	switch o.GetKind() {
	case "CustomResourceDefinition":
		o.Object["status"] = map[string]any{"conditions": conditions("Established")}
	case "Deployment", "StatefulSet":
		o.Object["status"] = map[string]any{
			"replicas": one, "readyReplicas": one, "updatedReplicas": one, "availableReplicas": one,
			"currentReplicas": one, "conditions": conditions("Available"),
		}
	case "Job":
		template := fmt.Sprint(at(o, "spec.template"))
		if at(o, "spec.suspend") == true || strings.Contains(template, "image:hangs") {
			return
		}
		o.Object["status"] = map[string]any{"conditions": conditions("Complete")}
		if strings.Contains(template, "image:fails") {
			o.Object["status"] = map[string]any{"conditions": conditions("Failed")}
		}
		if at(o, "spec.ttlSecondsAfterFinished") == int64(0) {
			c.remove("expire", o)
		}
	}
}

// remove also removes what the object owns, holds or defines.
func (c *Cluster) remove(verb string, o *Object) {
	delete(c.objects, keyOf(o))
	c.deleted[keyOf(o)] = o
	c.Log = append(c.Log, verb+" "+keyOf(o))
	for _, other := range c.objects {
		if slices.ContainsFunc(other.GetOwnerReferences(), isReferenceTo(o)) ||
			o.GetKind() == "Namespace" && other.GetNamespace() == o.GetName() ||
			o.GetKind() == "CustomResourceDefinition" && at(o, "spec.names.kind") == other.GetKind() {
			c.remove("collect", other)
		}
	}
}

func (c *Cluster) orphanDependents(o *Object) {
	for _, other := range c.objects {
		if references := other.GetOwnerReferences(); slices.ContainsFunc(references, isReferenceTo(o)) {
			other.SetOwnerReferences(slices.DeleteFunc(references, isReferenceTo(o)))
		}
	}
}

func isReferenceTo(o *Object) func(metav1.OwnerReference) bool {
	return func(r metav1.OwnerReference) bool { return r.UID == o.GetUID() }
}

var immutableFields = map[string][]string{
	"Deployment":            {"spec.selector"},
	"StatefulSet":           {"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"},
	"Service":               {"spec.clusterIP"},
	"Job":                   {"spec.template"},
	"RoleBinding":           {"roleRef"},
	"PersistentVolumeClaim": {"spec"},
	"Database":              {"spec.engine"},
}

func checkUpdate(old, updated *Object) error {
	for _, path := range immutableFields[old.GetKind()] {
		if reflect.DeepEqual(at(old, path), at(updated, path)) {
			continue
		}
		if old.GetKind() == "StatefulSet" { // as the real server does
			path = "spec"
		}
		cause := field.Forbidden(field.NewPath(path), "field is immutable")
		return apierrors.NewInvalid(old.GroupVersionKind().GroupKind(), old.GetName(), field.ErrorList{cause})
	}
	return nil
}
