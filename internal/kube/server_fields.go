package kube

import (
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
)

// This file says what the server, its controllers and kubectl write into an object. Defaults
// are not among these: every cluster takes them, and nothing tells them from the user's choices.

// ServerMetadata is the metadata that only the server sets.
var ServerMetadata = []string{
	"uid", "resourceVersion", "generation", "selfLink", "managedFields",
	"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
}

var (
	writtenAnnotations = []string{
		LastApplied,
		"autoscaling.alpha.kubernetes.io/conditions", "autoscaling.alpha.kubernetes.io/current-metrics",
		"batch.kubernetes.io/job-tracking", "deprecated.daemonset.template.generation",
		"deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history",
		"deployment.kubernetes.io/desired-replicas", "deployment.kubernetes.io/max-replicas",
		"kubernetes.io/limit-ranger", "kubernetes.io/service-account.uid",
		"pv.kubernetes.io/bind-completed", boundByController, "pv.kubernetes.io/migrated-to",
		"volume.kubernetes.io/selected-node", "volume.kubernetes.io/storage-resizer",
		"volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner",
	}
	writtenLabels = []string{
		"kubernetes.io/metadata.name", "kubernetes.io/legacy-token-last-used",
		"kubernetes.io/legacy-token-invalid-since",
	}
	writtenFinalizers = []string{
		"foregroundDeletion", "orphan", "batch.kubernetes.io/job-tracking",
		"kubernetes.io/pv-protection", "kubernetes.io/pvc-protection", "kubernetes.io/vac-protection",
		"networking.k8s.io/service-cidr-finalizer", "service.kubernetes.io/load-balancer-cleanup",
	}
)

const boundByController = "pv.kubernetes.io/bound-by-controller"

// WrittenByCluster returns the values and items that a cluster or kubectl put into the object, and that do
// not belong in another cluster. Pass them to document.Node.Without. What the user chose is not among them.
func (o *Object) WrittenByCluster() []document.Node {
	if !o.IsKubernetes() {
		return nil
	}
	w := serverFields{Object: o, spec: o.Root.Get("spec"), exported: o.isExported()}
	w.metadata()
	w.templates()
	switch o.GroupKind() {
	case "Job.batch":
		w.job()
	case "PersistentVolume":
		// The claim's name stays, so that the volume finds the same claim again.
		w.fields(w.spec.Get("claimRef"), "uid", "resourceVersion")
	case "PersistentVolumeClaim":
		if !o.annotation(boundByController).IsNull() {
			w.fields(w.spec, "volumeName")
		}
	}
	if w.exported {
		w.exportedKind()
	}
	return w.nodes
}

// isExported reports whether the object came from a server, where a manifest has only what its author wrote.
func (o *Object) isExported() bool {
	metadata := o.Root.Get("metadata")
	// Some generators print a status with values in it, and then null for this timestamp.
	hasStatus := hasValue(o.Root.Get("status")) && metadata.Get("creationTimestamp").Kind() != document.Null
	return hasStatus || !o.annotation(LastApplied).IsNull() ||
		slices.ContainsFunc(ServerMetadata, func(name string) bool { return hasValue(metadata.Get(name)) })
}

// hasValue reports whether a node holds more than the zero values that kubectl create --dry-run=client prints.
func hasValue(n document.Node) bool {
	for _, value := range n.Pairs() {
		if hasValue(value) {
			return true
		}
	}
	return n.Kind() == document.Sequence && n.Len() > 0 || !n.Is("") && !n.Is("0") && !n.Is("false")
}

func (o *Object) annotation(key string) document.Node {
	return o.Root.Get("metadata", "annotations", key)
}
func (o *Object) label(key string) document.Node { return o.Root.Get("metadata", "labels", key) }

// serverFields gathers the result of WrittenByCluster.
type serverFields struct {
	*Object
	spec     document.Node
	exported bool
	nodes    []document.Node
}

func (w *serverFields) fields(mapping document.Node, names ...string) {
	for key, value := range mapping.Pairs() {
		if key.IsOneOf(names) {
			w.nodes = append(w.nodes, value)
		}
	}
}

func (w *serverFields) items(list document.Node, isWritten func(document.Node) bool) {
	for item := range list.Items() {
		if isWritten(item) {
			w.nodes = append(w.nodes, item)
		}
	}
}

func (w *serverFields) metadata() {
	metadata := w.Root.Get("metadata")
	w.fields(w.Root, "status")
	w.fields(metadata, ServerMetadata...)
	// Another cluster has no owner with that uid, and would collect the object as garbage.
	w.fields(metadata, "ownerReferences")
	w.fields(metadata.Get("annotations"), writtenAnnotations...)
	w.fields(metadata.Get("labels"), writtenLabels...)
	w.items(metadata.Get("finalizers"), func(f document.Node) bool {
		return f.IsOneOf(writtenFinalizers)
	})
}

func (w *serverFields) templates() {
	for _, metadata := range w.TemplateMetadata() {
		w.fields(metadata, "creationTimestamp")
		if w.exported {
			w.fields(metadata.Get("annotations"), "kubectl.kubernetes.io/restartedAt")
		}
	}
	for claim := range w.spec.Get("volumeClaimTemplates").Items() {
		w.fields(claim, "status")
	}
}

// job takes out the selector and the labels that tie a Job's Pods to its uid.
func (w *serverFields) job() {
	generated := []string{"controller-uid", "batch.kubernetes.io/controller-uid"}
	selector := w.spec.Get("selector", "matchLabels")
	isGenerated := slices.ContainsFunc(generated, func(key string) bool { return !selector.Get(key).IsNull() })
	if !isGenerated || w.spec.Get("manualSelector").Is("true") {
		return
	}
	w.fields(selector, generated...)
	generated = append(generated, "job-name", "batch.kubernetes.io/job-name")
	w.fields(w.Root.Get("metadata", "labels"), generated...)
	w.fields(w.spec.Get("template", "metadata", "labels"), generated...)
}

// exportedKind takes out what, in a manifest, would be its author's choice.
func (w *serverFields) exportedKind() {
	switch w.GroupKind() {
	case "Service":
		w.service()
	case "Pod":
		w.pod()
	case "Namespace":
		w.items(w.spec.Get("finalizers"), func(f document.Node) bool { return f.Is("kubernetes") })
	case "ServiceAccount":
		w.items(w.Root.Get("secrets"), func(s document.Node) bool { return isTokenOf(w.Name, s.Get("name").Text()) })
	case "Secret":
		if w.Root.Get("type").Is(tokenType) {
			w.fields(w.Root.Get("data"), "token", "ca.crt", "namespace")
		}
	case "ClusterRole.rbac.authorization.k8s.io":
		if !w.Root.Get("aggregationRule").IsNull() {
			w.fields(w.Root, "rules")
		}
	}
}

const tokenType = "kubernetes.io/service-account-token"

// isTokenOf reports whether a Secret has the name that clusters before 1.24 gave to a ServiceAccount's token.
func isTokenOf(account, secret string) bool { return hasRandomSuffix(secret, account+"-token-") }

// hasRandomSuffix reports whether a name is the prefix, and five characters of the server's alphabet.
func hasRandomSuffix(name, prefix string) bool {
	suffix, found := strings.CutPrefix(name, prefix)
	return found && len(suffix) == 5 && strings.Trim(suffix, "bcdfghjklmnpqrstvwxz2456789") == ""
}

func (w *serverFields) service() {
	asked := w.request()
	if !w.spec.Get("clusterIP").Is("None") {
		w.unlessAsked(asked, "clusterIP", "clusterIPs")
	}
	// With no record of the request, the usual family is taken for the cluster's choice.
	if asked.isKnown() || firstItem(w.spec.Get("ipFamilies")).Is("IPv4") {
		w.unlessAsked(asked, "ipFamilies")
	}
	w.unlessAsked(asked, "healthCheckNodePort")
	// With no record, a node port stays: clients outside the cluster depend on it, and a fresh cluster has it free.
	isChosen := asked.nodePorts()
	for port := range w.spec.Get("ports").Items() {
		if asked.isKnown() && !isChosen(port) && !isReservedPort(port.Get("nodePort")) {
			w.fields(port, "nodePort")
		}
	}
}

// isReservedPort reports whether a node port is among those that the server allocates only when no other is left.
func isReservedPort(port document.Node) bool {
	number, _ := strconv.Atoi(port.Text())
	return number >= 30000 && number <= 30085
}

// pod takes out what the scheduler, kubectl debug and the admission plug-ins add.
func (w *serverFields) pod() {
	w.unlessAsked(w.request(), "nodeName", "priority", "preemptionPolicy", "overhead")
	w.fields(w.spec, "ephemeralContainers")
	w.items(w.spec.Get("tolerations"), func(t document.Node) bool {
		key := t.Get("key")
		return (key.Is("node.kubernetes.io/not-ready") || key.Is("node.kubernetes.io/unreachable")) &&
			t.Get("effect").Is("NoExecute") && t.Get("tolerationSeconds").Is("300")
	})
	isToken := func(n document.Node) bool { return hasRandomSuffix(n.Get("name").Text(), "kube-api-access-") }
	w.items(w.spec.Get("volumes"), isToken)
	for _, list := range []string{"initContainers", "containers"} {
		for container := range w.spec.Get(list).Items() {
			w.items(container.Get("volumeMounts"), isToken)
		}
	}
	for constraint := range w.spec.Get("topologySpreadConstraints").Items() {
		w.mergedLabelKeys(constraint)
	}
	for _, name := range []string{"podAffinity", "podAntiAffinity"} {
		affinity := w.spec.Get("affinity", name)
		for term := range affinity.Get("requiredDuringSchedulingIgnoredDuringExecution").Items() {
			w.mergedLabelKeys(term)
		}
		for weighted := range affinity.Get("preferredDuringSchedulingIgnoredDuringExecution").Items() {
			w.mergedLabelKeys(weighted.Get("podAffinityTerm"))
		}
	}
}

// mergedLabelKeys takes out the expressions that the server made of a term's matchLabelKeys and mismatchLabelKeys.
// It would add them again, and then refuse the Pod for having them twice.
func (w *serverFields) mergedLabelKeys(term document.Node) {
	type expression struct{ key, operator string }
	selector := term.Get("labelSelector")
	last := map[expression]document.Node{}
	for e := range selector.Get("matchExpressions").Items() {
		if e.Get("values").Len() == 1 {
			last[expression{e.Get("key").Text(), e.Get("operator").Text()}] = e
		}
	}
	var merged []document.Node
	for field, operator := range map[string]string{"matchLabelKeys": "In", "mismatchLabelKeys": "NotIn"} {
		for key := range term.Get(field).Items() {
			if e, found := last[expression{key.Text(), operator}]; found {
				merged = append(merged, e)
			}
		}
	}
	if len(merged) > 0 && len(merged) >= selector.Get("matchExpressions").Len() && selector.Len() == 1 {
		// The selector would go with its last expression, and then choose no Pod. The expressions alone say the same.
		w.fields(term, "matchLabelKeys", "mismatchLabelKeys")
		return
	}
	w.nodes = append(w.nodes, merged...)
}

func (w *serverFields) unlessAsked(asked request, fields ...string) {
	for _, name := range fields {
		if !asked.has(name) {
			w.fields(w.spec, name)
		}
	}
}

func firstItem(list document.Node) document.Node {
	for item := range list.Items() {
		return item
	}
	return document.Node{}
}
