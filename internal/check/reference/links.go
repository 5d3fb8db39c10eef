package reference

import (
	"strings"
	"sync"
)

// link is a place where a kind names another object. A list on the way stands for each of its items.
type link struct {
	path string
	// kind is the target's, unless the mapping at the path has a "kind" of its own.
	kind string
	// name is the field with the target's name. With "", the value at the path is the name.
	name string
	// parts are the paths from there to a key, a port or a listener of the target.
	parts    []string
	strength strength
}

var (
	oneKey   = []string{"key"}
	someKeys = []string{"items.key"}
	onePort  = []string{"port"}
)

// podLinks begin at a Pod's spec.
var podLinks = []link{
	{"serviceAccountName", "ServiceAccount", "", nil, neededNow},
	{"priorityClassName", "PriorityClass", "", nil, neededNow},
	{"imagePullSecrets", "Secret", "name", nil, optional},
	{"volumes.persistentVolumeClaim", "PersistentVolumeClaim", "claimName", nil, neededNow},
	{"volumes.projected.sources.secret", "Secret", "name", someKeys, neededNow},
	{"volumes.projected.sources.configMap", "ConfigMap", "name", someKeys, neededNow},
}

var volumeLinks = []link{
	{"secret", "Secret", "secretName", someKeys, neededNow},
	{"configMap", "ConfigMap", "name", someKeys, neededNow},
}

var containerLinks = []link{
	{"env.valueFrom.secretKeyRef", "Secret", "name", oneKey, neededNow},
	{"env.valueFrom.configMapKeyRef", "ConfigMap", "name", oneKey, neededNow},
	{"envFrom.secretRef", "Secret", "name", nil, neededNow},
	{"envFrom.configMapRef", "ConfigMap", "name", nil, neededNow},
}

// anywhereLinks hold at any depth of a custom resource or of a chart's values. Their path is one key.
var anywhereLinks = map[string]link{
	"secretKeyRef":          {"", "Secret", "name", oneKey, needed},
	"configMapKeyRef":       {"", "ConfigMap", "name", oneKey, needed},
	"secretRef":             {"", "Secret", "name", nil, needed},
	"configMapRef":          {"", "ConfigMap", "name", nil, needed},
	"configMap":             {"", "ConfigMap", "name", someKeys, needed},
	"persistentVolumeClaim": {"", "PersistentVolumeClaim", "claimName", nil, needed},
	"parentRefs":            {"", "Gateway", "name", []string{"sectionName"}, needed},
	"secret":                {"", "Secret", "secretName", someKeys, needed},
	"existingSecret":        {"", "Secret", "", nil, needed},
	"existingConfigMap":     {"", "ConfigMap", "", nil, needed},
	"existingClaim":         {"", "PersistentVolumeClaim", "", nil, needed},
}

const (
	fluxSources = "source.toolkit.fluxcd.io"
	gateways    = "gateway.networking.k8s.io"
	rbac        = "rbac.authorization.k8s.io"
	secrets     = "external-secrets.io"
	certs       = "cert-manager.io"
	argo        = "argoproj.io"
	fluxAlerts  = "notification.toolkit.fluxcd.io"
	fluxImages  = "image.toolkit.fluxcd.io"
	istio       = "networking.istio.io"
	traefik     = "traefik.io"
	postgres    = "postgresql.cnpg.io"
	volsync     = "volsync.backube"
)

// istioGateway is the name here of Istio's kind Gateway, which is not Gateway API's.
const istioGateway = "Istio Gateway"

var ingressPorts = []string{"port.number", "port.name"}

var scaleLinks = []link{{"spec.scaleTargetRef", "Deployment", "name", nil, needed}}

// links are by the "Kind.group" of the objects that have them.
var links = map[string][]link{
	"PersistentVolumeClaim": {
		{"spec.dataSourceRef", "", "name", nil, needed},
		{"spec.volumeName", "PersistentVolume", "", nil, needed},
		{"spec.storageClassName", "StorageClass", "", nil, optional},
	},
	"HorizontalPodAutoscaler.autoscaling": scaleLinks, "ScaledObject.keda.sh": scaleLinks,
	"VerticalPodAutoscaler.autoscaling.k8s.io": {{"spec.targetRef", "", "name", nil, needed}},
	"ReplicationSource." + volsync:             {{"spec.sourcePVC", "PersistentVolumeClaim", "", nil, needed}},

	"Ingress.networking.k8s.io": {
		{"spec.defaultBackend.service", "Service", "name", ingressPorts, needed},
		{"spec.rules.http.paths.backend.service", "Service", "name", ingressPorts, needed},
	},
	"HTTPRoute." + gateways: routeLinks, "GRPCRoute." + gateways: routeLinks, "TLSRoute." + gateways: routeLinks,
	"TCPRoute." + gateways: routeLinks, "UDPRoute." + gateways: routeLinks,
	"Gateway." + gateways:         {{"spec.listeners.tls.certificateRefs", "Secret", "name", nil, needed}},
	"ScheduledBackup." + postgres: {{"spec.cluster", "Cluster", "name", nil, needed}},
	"Pooler." + postgres:          {{"spec.cluster", "Cluster", "name", nil, needed}},
	"Database." + postgres:        {{"spec.cluster", "Cluster", "name", nil, needed}},
	"Route.route.openshift.io": {
		{"spec.to", "Service", "name", nil, needed},
		{"spec.alternateBackends", "Service", "name", nil, needed},
	},
	"VirtualService.networking.istio.io": {
		{"spec.http.route.destination", "Service", "host", ingressPorts, needed},
		{"spec.tcp.route.destination", "Service", "host", ingressPorts, needed},
		{"spec.tls.route.destination", "Service", "host", ingressPorts, needed},
		{"spec.gateways", istioGateway, "", nil, needed},
	},
	"IngressRoute." + traefik: {
		{"spec.routes.services", "Service", "name", onePort, needed},
		{"spec.routes.middlewares", "Middleware", "name", nil, needed},
	},

	"RoleBinding." + rbac: bindingLinks, "ClusterRoleBinding." + rbac: bindingLinks,

	"Kustomization.kustomize.toolkit.fluxcd.io": {
		{"spec.sourceRef", "", "name", nil, needed},
		{"spec.postBuild.substituteFrom", "", "name", nil, needed},
		{"spec.healthChecks", "", "name", nil, needed},
	},
	"HelmRelease.helm.toolkit.fluxcd.io": {
		{"spec.chart.spec.sourceRef", "", "name", nil, needed},
		{"spec.chartRef", "", "name", nil, needed},
		{"spec.valuesFrom", "", "name", nil, needed},
	},
	"HelmChart." + fluxSources:  {{"spec.sourceRef", "", "name", nil, needed}},
	"Alert." + fluxAlerts:       {{"spec.providerRef", "Provider", "name", nil, needed}},
	"Receiver." + fluxAlerts:    {{"spec.resources", "", "name", nil, needed}},
	"ImagePolicy." + fluxImages: {{"spec.imageRepositoryRef", "ImageRepository", "name", nil, needed}},
	"Application." + argo:       {{"spec.project", "AppProject", "", nil, needed}},

	"ExternalSecret." + secrets: {{"spec.secretStoreRef", "SecretStore", "name", nil, needed}},
	"PushSecret." + secrets: {
		{"spec.secretStoreRefs", "SecretStore", "name", nil, needed},
		{"spec.selector.secret", "Secret", "name", nil, needed},
	},
	"Certificate." + certs: {{"spec.issuerRef", "Issuer", "name", nil, needed}},
}

var routeLinks = []link{
	{"spec.rules.backendRefs", "Service", "name", onePort, needed},
	{"spec.parentRefs", "Gateway", "name", []string{"sectionName"}, needed},
}

var bindingLinks = []link{{"roleRef", "", "name", nil, needed}, {"subjects", "", "name", nil, optional}}

// kind is what is known of a kind of target.
type kind struct {
	group           string
	isClusterScoped bool
	// twins are the kinds that people name in its place.
	twins string
	// always has the names that a cluster has with no manifest.
	always string
	// isInRepository is set if a repository that makes any such object is likely to make them all.
	isInRepository bool
	// noun is what its parts are called.
	noun string
}

const anySource = "GitRepository HelmRepository OCIRepository HelmChart Bucket"

var kinds = map[string]kind{
	"Secret":                {noun: "key"},
	"ConfigMap":             {noun: "key", always: "kube-root-ca.crt istio-ca-root-cert openshift-service-ca.crt"},
	"Service":               {noun: "port", always: "kubernetes kube-dns webhook-receiver"},
	"ServiceAccount":        {always: "default builder deployer pipeline"},
	"PersistentVolumeClaim": {},
	"Namespace": {
		isClusterScoped: true, isInRepository: true,
		always: "default kube-system kube-public kube-node-lease flux-system argocd",
	},
	"Role": {group: rbac, twins: "ClusterRole", always: "extension-apiserver-authentication-reader"},
	"ClusterRole": {
		group: rbac, twins: "Role", isClusterScoped: true, always: "admin edit view cluster-admin",
	},
	"Gateway":     {group: gateways, noun: "listener", isInRepository: true},
	istioGateway:  {group: istio, always: "mesh"},
	"Middleware":  {group: traefik},
	"Deployment":  {group: "apps", twins: "StatefulSet"},
	"StatefulSet": {group: "apps", twins: "Deployment"},
	"StorageClass": {
		group: "storage.k8s.io", isClusterScoped: true,
		always: "default standard standard-rwo standard-rwx premium-rwo premium-rwx gp2 gp3",
	},
	"PriorityClass": {
		group: "scheduling.k8s.io", isClusterScoped: true, always: "system-cluster-critical system-node-critical",
	},
	"PersistentVolume":       {isClusterScoped: true},
	"Cluster":                {group: postgres},
	"HelmRelease":            {group: "helm.toolkit.fluxcd.io", isInRepository: true},
	"ReplicationDestination": {group: volsync},
	"Kustomization":          {group: "kustomize.toolkit.fluxcd.io", isInRepository: true, always: "flux-system"},
	"Provider":               {group: fluxAlerts, isInRepository: true},
	"ImageRepository":        {group: fluxImages, isInRepository: true},
	"GitRepository":          {group: fluxSources, twins: anySource, always: "flux-system"},
	"Bucket":                 {group: fluxSources, twins: anySource, always: "flux-system"},
	"OCIRepository":          {group: fluxSources, twins: anySource, always: "flux-system", isInRepository: true},
	"HelmRepository":         {group: fluxSources, twins: anySource, isInRepository: true},
	"HelmChart":              {group: fluxSources, twins: anySource, isInRepository: true},
	// It is in Argo CD's one namespace.
	"AppProject":         {group: argo, isClusterScoped: true, always: "default"},
	"SecretStore":        {group: secrets, twins: "ClusterSecretStore", isInRepository: true},
	"ClusterSecretStore": {group: secrets, twins: "SecretStore", isClusterScoped: true, isInRepository: true},
	"Issuer":             {group: certs, twins: "ClusterIssuer"},
	"ClusterIssuer":      {group: certs, twins: "Issuer", isClusterScoped: true, isInRepository: true},
}

// always holds the objects that a cluster has with no manifest, with no namespace.
var always = sync.OnceValue(func() map[name]bool {
	all := map[name]bool{}
	for kindName, k := range kinds {
		for each := range strings.FieldsSeq(k.always) {
			all[name{kind: kindName, name: each}] = true
		}
	}
	return all
})
