package kube

import (
	"bytes"

	"yamlsplit/internal/document"
)

// TemplateMetadata returns the metadata that the object gives to the Pods, Jobs or claims made from it.
// It goes by the names of fields, which custom resources copy from the built-in kinds. It enters
// no other list, since what looks like a template there may be a policy's pattern for one.
func (o *Object) TemplateMetadata() []document.Node {
	if o.IsCRD() || !o.IsKubernetes() {
		return nil
	}
	found := appendMetadata(nil, o.Root.Get("template"))
	return appendTemplates(found, o.Root.Get("spec"))
}

func appendTemplates(found []document.Node, mapping document.Node) []document.Node {
	for key, value := range mapping.Pairs() {
		switch {
		case key.Is("podMetadata"):
			found = append(found, value)
		case key.Is("volumeClaimTemplates"):
			for claim := range value.Items() {
				found = appendMetadata(found, claim)
			}
		case key.Is("template"), bytes.HasSuffix(key.Bytes(), []byte("Template")):
			found = appendMetadata(found, value)
		}
		found = appendTemplates(found, value)
	}
	return found
}

func appendMetadata(found []document.Node, template document.Node) []document.Node {
	if metadata := template.Get("metadata"); metadata.Len() > 0 {
		return append(found, metadata)
	}
	return found
}

// Pod returns the pod that a built-in object is, or its template for pods. It is the zero Node for any other object.
func (o *Object) Pod() (pod document.Node) {
	switch o.Kind {
	case "Pod":
		pod = o.Root
	case "PodTemplate":
		pod = o.Root.Get("template")
	case "CronJob":
		pod = o.Root.Get("spec", "jobTemplate", "spec", "template")
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job":
		pod = o.Root.Get("spec", "template")
	}
	if pod.IsNull() || o.IsCustom() {
		return document.Node{}
	}
	return pod
}
