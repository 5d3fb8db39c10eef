package terraform

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
)

// templateDigest is the annotation that adapt gives a DaemonSet.
const templateDigest = "yamlsplit/template-digest"

// adapt changes an object so that kubernetes_manifest can update and delete it.
// It returns the paths to which the server or a controller adds, for computed_fields.
//
// The provider sends a computed field from the manifest when it has changed
// there, and otherwise expects the server to leave it as it is.
func adapt(root *value, id kube.ID) (computed []string) {
	computed = []string{"metadata.labels", "metadata.annotations"}
	metadata := root.get("metadata")
	switch id.GroupKind() {
	case "Deployment.apps", "StatefulSet.apps":
		computed = append(computed, "spec.template.metadata.annotations") // kubectl rollout restart adds one
	case "DaemonSet.apps":
		computed = append(computed, "spec.template.metadata.annotations")
		// The server counts templates in an annotation, so the annotations have to change with the template.
		if template := root.get("spec", "template"); template != nil {
			sum := sha256.Sum256(template.appendJSON(nil))
			annotations := metadata.ensure("annotations", emptyMapping())
			annotations.remove(templateDigest)
			annotations.ensure(templateDigest, stringValue(hex.EncodeToString(sum[:8])))
		}
	case "Job.batch":
		computed = append(computed, "spec.template.metadata.labels")
		deleteWithPods(metadata)
	case "ReplicationController":
		deleteWithPods(metadata)
	case "Pod":
		// Admission adds volumes, mounts, tolerations and requests. A changed spec replaces the Pod.
		computed = append(computed, "spec")
		addTokenVolume(root.get("spec"))
	case "Service":
		computed = append(computed, markAllocatedPorts(root.get("spec"))...)
	case "Namespace":
		if root.get("spec", "finalizers") != nil {
			computed = append(computed, "spec.finalizers")
		}
	case "CustomResourceDefinition.apiextensions.k8s.io":
		for _, version := range root.get("spec", "versions").all() {
			dropNullChoices(version.get("schema", "openAPIV3Schema"))
		}
	}
	if metadata.get("finalizers") != nil {
		computed = append(computed, "metadata.finalizers")
	}
	return computed
}

// deleteWithPods is for the kinds that orphan their Pods when a deletion names no policy, as the provider's does not.
func deleteWithPods(metadata *value) {
	finalizers := metadata.ensure("finalizers", listOf())
	isPolicy := func(v *value) bool { return v.text == "foregroundDeletion" || v.text == "orphan" }
	if finalizers.kind == document.Sequence && !slices.ContainsFunc(finalizers.children, isPolicy) {
		finalizers.add("", stringValue("foregroundDeletion"))
	}
}

// tokenVolume is what admission gives a Pod that has no volume whose name begins with tokenVolumePrefix.
const (
	tokenVolumePrefix = "kube-api-access-"
	tokenVolume       = `{"name": "` + tokenVolumePrefix + `token", "projected": {"sources": [
		{"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
		{"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
		{"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]}}]}}`
)

// addTokenVolume is needed because the provider keeps the length of a list of volumes, even in a computed field.
// Whether the volume is mounted is still for admission to decide.
func addTokenVolume(spec *value) {
	volumes := spec.get("volumes")
	isToken := func(volume *value) bool { return strings.HasPrefix(volume.textAt("name"), tokenVolumePrefix) }
	if len(volumes.all()) > 0 && spec.textAt("automountServiceAccountToken") != "false" &&
		!slices.ContainsFunc(volumes.children, isToken) {
		volumes.add("", parseValue(tokenVolume))
		spec.ensure("serviceAccountName", stringValue("default")) // a server with no such admission asks for it
	}
}

// markAllocatedPorts writes 0, which means "choose one", for each node port that the server chooses. The provider
// then neither hands a port on to another item, nor expects it to stay when the Service's type changes.
func markAllocatedPorts(spec *value) (computed []string) {
	serviceType := spec.textAt("type")
	if serviceType != "NodePort" && serviceType != "LoadBalancer" {
		return nil
	}
	choose := func() *value { return &value{kind: document.Number, text: "0"} }
	if serviceType == "LoadBalancer" && spec.textAt("externalTrafficPolicy") == "Local" {
		if spec.ensure("healthCheckNodePort", choose()).text == "0" {
			computed = append(computed, "spec.healthCheckNodePort")
		}
	}
	ports := spec.get("ports").all()
	isOpen := func(port *value) bool { return port.get("nodePort") == nil }
	if spec.textAt("allocateLoadBalancerNodePorts") == "false" || !slices.ContainsFunc(ports, isOpen) {
		return computed
	}
	for _, port := range ports {
		port.ensure("nodePort", choose())
	}
	return append(computed, "spec.ports")
}

// contentFields returns the paths of a custom resource's own collections. Computing them keeps out
// stale defaults when its CRD is not at hand, at the price of not seeing what others change in them.
func contentFields(root *value) (paths []string) {
	for _, field := range root.children {
		if field.isCollection() && field.key != "metadata" && isIdentifier(field.key) {
			paths = append(paths, field.key)
		}
	}
	return paths
}

// isIdentifier reports whether the provider can read a key as a path.
func isIdentifier(key string) bool {
	for i, c := range key {
		isLetter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '_'
		if !isLetter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return key != ""
}
