package kube

import (
	"slices"
	"strings"

	"yamlsplit/internal/schema/lifecycle"
)

// toolGroups are the API groups, with those below them, of files that a program reads for itself.
var toolGroups = []string{
	// Kubernetes' own components and tools: kustomize, the kubelet, the scheduler, kubeadm and so on.
	"config.k8s.io", "config.kubernetes.io", "kubeadm.k8s.io", "audit.k8s.io",
	"admission.k8s.io", "client.authentication.k8s.io", "abac.authorization.kubernetes.io",
	"controller-runtime.sigs.k8s.io", "descheduler", "krew.googlecontainertools.github.com",
	// Programs that make clusters.
	"kind.x-k8s.io", "kind.sigs.k8s.io", "config.kwok.x-k8s.io", "eksctl.io", "node.eks.aws", "k3d.io",
	"ctlptl.dev", "kops.k8s.io", "k0sctl.k0sproject.io", "kubeone.k8c.io", "kubeone.io", "talos.dev",
	// Programs that build or deploy.
	"skaffold", "tanka.dev", "kpt.dev", "viaduct.ai", "kbld.k14s.io", "kapp.k14s.io", "vendir.k14s.io",
	"imgpkg.carvel.dev", "deploy.cloud.google.com", "garden.io", "score.dev", "qbec.io", "zarf.dev",
	"backstage.io", "mirror.openshift.io", "meta.pkg.crossplane.io", "fn.crossplane.io",
	// Test runners.
	"kuttl.dev", "chainsaw.kyverno.io", "cli.kyverno.io", "test.gatekeeper.sh", "scorecard.operatorframework.io",
}

// IsForAnotherTool reports whether an object with an apiVersion and a kind is nevertheless never sent to a server.
func (o *Object) IsForAnotherTool() bool {
	switch {
	case !o.IsKubernetes():
		return false
	case o.Root.Get("metadata", "annotations", "config.kubernetes.io/local-config").Is("true"):
		return true
	case o.Group == "":
		// "builtin" marks kustomize's transformers. Talos has versions with no group, but so has a mistyped Deployment.
		isTalos := strings.HasPrefix(o.APIVersion, "v1alpha") && o.Root.Get("metadata").IsNull()
		return o.APIVersion == "builtin" || isTalos || o.Kind == "Config" // a kubeconfig
	case o.Group == "apiserver.k8s.io": // the groups below it are served
		return true
	case o.Group == "clusterctl.cluster.x-k8s.io":
		return o.Kind == "Metadata"
	}
	return isToolGroup(o.Group)
}

func isToolGroup(name string) bool {
	return !lifecycle.IsBuiltIn(name) && slices.ContainsFunc(toolGroups, func(group string) bool {
		before, found := strings.CutSuffix(name, group)
		return found && (before == "" || strings.HasSuffix(before, "."))
	})
}

// IsEncrypted reports whether SOPS has replaced the object's values with ciphertext.
func (o *Object) IsEncrypted() bool { return !o.Root.Get("sops", "mac").IsNull() }
