package kube

import "strings"

// Tool is what applies some objects.
type Tool string

// The tools.
const (
	AnyTool  Tool = "" // nothing says which
	Helm     Tool = "Helm"
	Flux     Tool = "Flux"      // its kustomize-controller
	FluxHelm Tool = "Flux Helm" // its helm-controller
	ArgoCD   Tool = "Argo CD"
)

// ApplyMethod is how an object is sent to the server.
type ApplyMethod string

// The methods.
const (
	AnyMethod  ApplyMethod = ""
	ClientSide ApplyMethod = "client-side" // kubectl's, which copies the object into an annotation
	ServerSide ApplyMethod = "server-side"
	Replace    ApplyMethod = "replace"
	HelmApply  ApplyMethod = "helm" // Helm's own patch or server-side apply, as the release began
)

// Delivery is how some objects reach a cluster. The zero value stands for objects of which that is not known.
type Delivery struct {
	Tool Tool
	// Cluster is the same for all deliveries that are known to go to one cluster.
	Cluster string
	// Namespace is given to the objects that have none.
	Namespace string
	Method    ApplyMethod
	Decrypts  bool
}

// MethodFor returns how one object is applied. For Argo CD, an annotation may say otherwise than the Application.
func (d *Delivery) MethodFor(o *Object) ApplyMethod {
	if d.Tool != ArgoCD {
		return d.Method
	}
	return d.Method.With(strings.Split(o.annotation("argocd.argoproj.io/sync-options").Text(), ","))
}

// With returns the method that some of Argo CD's sync options make of another.
func (m ApplyMethod) With(options []string) ApplyMethod {
	for _, option := range options {
		switch option = strings.TrimSpace(option); {
		case option == "Replace=true":
			m = Replace
		case m == Replace:
		case option == "ServerSideApply=true":
			m = ServerSide
		case option == "ServerSideApply=false":
			m = ClientSide
		}
	}
	return m
}
