package mockcluster

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

type kind struct {
	apiVersion, name string
	isNamespaced     bool
}

func (k kind) plural() string { return strings.ToLower(k.name) + "s" }

func (k kind) groupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(k.apiVersion, k.name)
}

var builtInKinds = []kind{
	{"v1", "Namespace", false}, {"v1", "ConfigMap", true}, {"v1", "Secret", true}, {"v1", "Service", true},
	{"v1", "ServiceAccount", true}, {"v1", "Pod", true}, {"v1", "PersistentVolumeClaim", true},
	{"apps/v1", "Deployment", true}, {"apps/v1", "StatefulSet", true}, {"batch/v1", "Job", true},
	{"rbac.authorization.k8s.io/v1", "ClusterRole", false}, {"rbac.authorization.k8s.io/v1", "RoleBinding", true},
	{"apiextensions.k8s.io/v1", "CustomResourceDefinition", false},
}

// kinds takes every CRD to define version v1.
func (c *Cluster) kinds() []kind {
	kinds := slices.Clone(builtInKinds)
	for _, o := range c.objects {
		if o.GetKind() == "CustomResourceDefinition" {
			apiVersion, name := fmt.Sprint(at(o, "spec.group"), "/v1"), fmt.Sprint(at(o, "spec.names.kind"))
			kinds = append(kinds, kind{apiVersion, name, at(o, "spec.scope") == "Namespaced"})
		}
	}
	return kinds
}

func (c *Cluster) kindNamed(name string) (kind, bool) {
	return c.findKind(func(k kind) bool { return k.name == name })
}

func (c *Cluster) findKind(matches func(kind) bool) (_ kind, found bool) {
	for _, k := range c.kinds() {
		if matches(k) {
			return k, true
		}
	}
	return kind{}, false
}

// discover returns nil if the path is not one of discovery.
func (c *Cluster) discover(path string) any {
	var groups metav1.APIGroupList
	var resources metav1.APIResourceList
	for _, k := range c.kinds() {
		group := k.groupVersionKind().Group
		if group != "" && !slices.ContainsFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == group }) {
			v := metav1.GroupVersionForDiscovery{GroupVersion: k.apiVersion, Version: "v1"}
			groups.Groups = append(groups.Groups, metav1.APIGroup{
				Name: group, Versions: []metav1.GroupVersionForDiscovery{v}, PreferredVersion: v,
			})
		}
		if path == "/api/"+k.apiVersion || path == "/apis/"+k.apiVersion {
			resources.GroupVersion = k.apiVersion
			resources.APIResources = append(resources.APIResources, metav1.APIResource{
				Name: k.plural(), Kind: k.name, Namespaced: k.isNamespaced, Verbs: []string{"list", "delete"},
			})
		}
	}
	switch {
	case path == "/version":
		return version.Info{GitVersion: "v1.34.3"}
	case path == "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}
	case path == "/apis":
		return groups
	case resources.GroupVersion != "":
		return resources
	}
	return nil
}
