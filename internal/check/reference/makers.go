package reference

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
)

// maker says how an operator makes a Secret of a custom resource, in that resource's namespace.
type maker struct {
	// name is the path to the Secret's name. With nothing there, it has the resource's own.
	name string
	// keys are the paths to its keys, or to mappings that have them. Anything at a path of moreKeys adds unknown ones.
	keys, moreKeys []string
}

// makers are by "Kind.group".
var makers = map[string]maker{
	"ExternalSecret." + secrets: {
		name: "spec.target.name", keys: []string{"spec.data.secretKey", "spec.target.template.data"},
		moreKeys: []string{"spec.dataFrom", "spec.target.template.templateFrom"},
	},
	"Certificate." + certs: {name: "spec.secretName"},
	"SealedSecret.bitnami.com": {
		name: "spec.template.metadata.name", keys: []string{"spec.encryptedData", "spec.template.data"},
	},
	"OnePasswordItem.onepassword.com":          {name: "metadata.name"},
	"VaultStaticSecret.secrets.hashicorp.com":  {name: "spec.destination.name"},
	"VaultDynamicSecret.secrets.hashicorp.com": {name: "spec.destination.name"},
}

// idleGroups end the API groups whose resources lend their names to no other object.
var idleGroups = []string{
	"toolkit.fluxcd.io", secrets, certs, istio, "security.istio.io", "cilium.io", traefik,
	"route.openshift.io", "kyverno.io", "autoscaling.k8s.io", "keda.sh", "externaldns.k8s.io",
}

var idleKinds = []string{
	"Application", "AppProject", "HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute", "ServiceMonitor",
	"PodMonitor", "PrometheusRule", "Probe", "GrafanaDashboard", "ReplicationSource", "ReplicationDestination",
}

// secretAnnotations name a Secret that a controller makes.
var secretAnnotations = []string{
	"service.beta.openshift.io/serving-cert-secret-name", "service.alpha.openshift.io/serving-cert-secret-name",
}

// copierWords are in the annotations of the controllers that copy objects between namespaces.
var copierWords = []string{"reflect", "replicat", "kubed", "sync", "clone", "mirror"}

func (f *Facts) readTargets(o *kube.Object) {
	kind := o.Kind
	if o.Is(istio, "Gateway") {
		kind = istioGateway
	}
	// Workloads are many, and loose files seldom name them.
	if k, isTarget := kinds[kind]; isTarget && k.group == o.Group && (o.Group != "apps" || f.in.Cluster != "") {
		f.addTarget(o, kind, o.Name).parts = partsOf(o)
	}
	m, isMaker := makers[o.GroupKind()]
	switch {
	case isMaker:
		t := f.addTarget(o, "Secret", cmp.Or(o.Root.Get(strings.Split(m.name, ".")...).Text(), o.Name))
		t.parts = m.keysOf(o.Root)
		t.isMadeLater = true
		t.isCopied = t.isCopied || hasCopierWord(o.Root.Get("spec"))
	case o.Is("apps", "StatefulSet"):
		each(o.Root, "spec.volumeClaimTemplates.metadata.name", func(claim document.Node) {
			f.mayMake = append(f.mayMake, claim.Text()+"-"+o.Name)
		})
	case o.Is("networking.k8s.io", "Ingress"):
		each(o.Root, "spec.tls.secretName", f.mention)
	case o.Is("", "Service"):
		for _, key := range secretAnnotations {
			f.mention(o.Root.Get("metadata", "annotations", key))
		}
	case o.Is("helm.toolkit.fluxcd.io", "HelmRelease") && o.Root.Get("spec", "install", "createNamespace").Is("true"):
		f.addTarget(o, "Namespace", o.Root.Get("spec", "targetNamespace").Text()).isMadeLater = true
	case o.Is(argo, "Application"):
		each(o.Root, "spec.syncPolicy.syncOptions", func(option document.Node) {
			if option.Is("CreateNamespace=true") {
				f.addTarget(o, "Namespace", o.Root.Get("spec", "destination", "namespace").Text()).isMadeLater = true
			}
		})
	case o.Is("kfdef.apps.kubeflow.org", "KfDef"): // it deploys remote manifests
		for _, kind := range []string{"ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim"} {
			f.addTarget(o, kind, "${ANY}").isMadeLater = true
		}
	case o.IsCustom() && !isIdle(o.ID):
		f.mayMake = []string{o.Name}
	}
}

func isIdle(id kube.ID) bool {
	return slices.Contains(idleKinds, id.Kind) || id.Kind != "ClusterExternalSecret" &&
		slices.ContainsFunc(idleGroups, func(group string) bool { return strings.HasSuffix(id.Group, group) })
}

func (f *Facts) addTarget(o *kube.Object, kind, own string) *target {
	t := &target{name: name{kind, f.Namespace, own}, stage: f.stage, in: f.in}
	if kinds[kind].isClusterScoped || placeholder.HasVariable([]byte(f.Namespace)) {
		t.namespace = ""
	}
	if placeholder.HasVariable([]byte(own)) {
		f.unknownKinds = append(f.unknownKinds, kind)
	}
	if f.in.IsUnlisted {
		t.unlistedIn = o.Document().File
		t.isTemplate = o.IsSecret() && !o.IsEncrypted()
	}
	if kinds[kind].noun == "key" {
		t.isCopied = hasCopierWord(o.Root.Get("metadata"))
	}
	f.targets = append(f.targets, t)
	return t
}

func hasCopierWord(n document.Node) bool {
	if n.IsNull() {
		return false
	}
	for scalar := range n.Scalars() {
		text := scalar.Bytes()
		hasWord := func(word string) bool { return bytes.Contains(text, []byte(word)) }
		if hasWord("/") && slices.ContainsFunc(copierWords, hasWord) && !hasWord(argo) {
			return true
		}
	}
	return false
}

// keysOf returns nil if the keys are not all known.
func (m maker) keysOf(root document.Node) (keys []string) {
	isOpen := root.Get("spec", "target", "creationPolicy").Is("Merge")
	template := root.Get("spec", "target", "template")
	if template.Get("data").Len() == 0 || template.Get("mergePolicy").Is("Merge") ||
		!template.Get("templateFrom").IsNull() {
		for _, path := range m.moreKeys { // otherwise the template replaces what was fetched
			each(root, path, func(document.Node) { isOpen = true })
		}
	}
	for _, path := range m.keys {
		each(root, path, func(n document.Node) { keys = appendKeys(keys, n) })
	}
	if isOpen {
		return nil
	}
	return keys
}

func appendKeys(keys []string, n document.Node) []string {
	if n.Kind() != document.Mapping && !n.IsNull() {
		return append(keys, n.Text())
	}
	for key := range n.Pairs() {
		keys = append(keys, key.Text())
	}
	return keys
}

// podPortPrefix marks the parts of a Service that are its Pods' ports. OpenShift and ingress-nginx take those too.
const podPortPrefix = "/"

func partsOf(o *kube.Object) (parts []string) {
	var paths []string
	switch {
	case o.IsSecret() && o.Root.Get("type").Is("kubernetes.io/service-account-token"):
	case o.IsSecret(), o.Kind == "ConfigMap":
		paths = []string{"data", "stringData", "binaryData"}
	case o.Kind == "Service" && !o.Root.Get("spec", "type").Is("ExternalName"):
		paths = []string{"spec.ports.name", "spec.ports.port"}
		each(o.Root, "spec.ports.targetPort", func(n document.Node) { parts = append(parts, podPortPrefix+n.Text()) })
	case o.Is(gateways, "Gateway"):
		paths = []string{"spec.listeners.name"}
	}
	for _, path := range paths {
		each(o.Root, path, func(n document.Node) { parts = appendKeys(parts, n) })
	}
	return parts
}
