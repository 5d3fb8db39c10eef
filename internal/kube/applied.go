package kube

import (
	"fmt"
	"slices"

	"yamlsplit/internal/document"
)

// This file reads what an exported object remembers of the request that created it.

// LastApplied is the annotation in which kubectl keeps a copy of the whole object.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

func (o *Object) lastApplied() document.Node {
	if applied := document.ParseText(o.annotation(LastApplied).Bytes(), document.Options{}); applied != nil {
		return applied.Root
	}
	return document.Node{}
}

func (o *Object) managedFields() document.Node { return o.Root.Get("metadata", "managedFields") }

// userManagers are the field managers of the tools with which users create objects.
var userManagers = []string{
	"kubectl", "kubectl-client-side-apply", "kubectl-create", "helm", "Terraform", "yamlsplit",
	"argocd-controller", "kustomize-controller", "helm-controller",
}

// wasApplied reports whether a user put the object on the server, whatever has owned it since.
// A controller may copy annotations to the objects that it makes, so those alone prove little.
func (o *Object) wasApplied() bool {
	if applied := Identify(o.lastApplied()); applied.Kind == o.Kind && applied.Name == o.Name {
		return true
	}
	for entry := range o.managedFields().Items() {
		if isUsersEntry(entry) {
			return true
		}
	}
	controller, isOwned := o.controller()
	mayBeCopied := isOwned && (!controller.IsCustom() || !o.managedFields().IsNull())
	return !o.annotation("meta.helm.sh/release-name").IsNull() && !mayBeCopied
}

// isUsersEntry reads an entry of managedFields. Users choose any name for a server-side apply, and controllers
// apply too. A controller's apply sets the owner, or else nothing but metadata or status.
func isUsersEntry(entry document.Node) bool {
	manager, fields := entry.Get("manager"), entry.Get("fieldsV1")
	switch {
	case !entry.Get("subresource").IsNull(), manager.Is("clusterrole-aggregation-controller"):
		return false
	case manager.IsOneOf(userManagers):
		return true
	case !entry.Get("operation").Is("Apply"), !fields.Get("f:metadata", "f:ownerReferences").IsNull():
		return false
	}
	for key := range fields.Pairs() {
		if !key.Is("f:metadata") && !key.Is("f:status") {
			return true
		}
	}
	return false
}

// request is what an object remembers of the spec that its user sent.
type request struct {
	applied document.Node   // the spec in kubectl's annotation
	managed []document.Node // each field manager's share of the spec; a value that the server allocates is in none
}

func (o *Object) request() request {
	r := request{applied: o.lastApplied().Get("spec")}
	for entry := range o.managedFields().Items() {
		if share := entry.Get("fieldsV1", "f:spec"); share.Len() > 0 {
			r.managed = append(r.managed, share)
		}
	}
	return r
}

func (r request) isKnown() bool { return r.applied.Len() > 0 || len(r.managed) > 0 }

func (r request) has(field string) bool {
	value := r.applied.Get(field)
	isManaged := func(share document.Node) bool { return !share.Get("f:" + field).IsNull() }
	return value.Len() > 0 || !value.Is("") && !value.Is("0") || slices.ContainsFunc(r.managed, isManaged)
}

// nodePorts returns a test for the ports of a Service whose nodePort the user chose.
func (r request) nodePorts() (isChosen func(port document.Node) bool) {
	numbers, managedKeys := map[string]bool{}, map[string]bool{}
	for port := range r.applied.Get("ports").Items() {
		numbers[port.Get("nodePort").Text()] = true
	}
	for _, share := range r.managed {
		for key, fields := range share.Get("f:ports").Pairs() {
			if !fields.Get("f:nodePort").IsNull() {
				managedKeys[key.Text()] = true
			}
		}
	}
	return func(port document.Node) bool {
		key := fmt.Sprintf(`k:{"port":%s,"protocol":%q}`, port.Get("port").Text(), port.Get("protocol").Text())
		return numbers[port.Get("nodePort").Text()] || managedKeys[key]
	}
}
