package reference

import (
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/schema"
)

// This file reads an object's references, by the tables of links.

// each calls visit with every value at a path of keys, through any lists.
func each(n document.Node, path string, visit func(document.Node)) {
	switch {
	case n.IsNull():
	case n.Kind() == document.Sequence:
		for item := range n.Items() {
			each(item, path, visit)
		}
	case path == "":
		visit(n)
	default:
		key, rest, _ := strings.Cut(path, ".")
		each(n.Get(key), rest, visit)
	}
}

func (f *Facts) readUses(o *kube.Object) {
	if spec := o.Pod().Get("spec"); !spec.IsNull() {
		f.readPod(o, spec)
	} else {
		f.follow(o.Root, links[o.GroupKind()])
	}
	switch {
	case o.Is("helm.toolkit.fluxcd.io", "HelmRelease"):
		spec := o.Root.Get("spec")
		f.worksIn = cmp.Or(spec.Get("targetNamespace").Text(), f.Namespace)
		first := len(f.uses)
		f.search(spec.Get("values"), f.worksIn, inValues)
		if spec.Get("valuesFrom").Len() == 0 {
			markForeign(f.uses[first:], spec.Get("values"))
		}
	case o.Is("route.openshift.io", "Route") && len(f.uses) > 0:
		service := f.uses[0]
		service.mayBePodPort = true
		f.addPart(service, o.Root.Get("spec", "port", "targetPort"))
	case o.Is(gateways, "ReferenceGrant"):
		f.readGrants(o.Root.Get("spec"))
	case o.Is("networking.k8s.io", "Ingress"):
		f.notePodPorts(o)
		f.readIssuer(o.Root.Get("metadata", "annotations"))
	case o.Is(argo, "Application"):
		f.readApplication(o.Root.Get("spec"))
	case o.Is("", "ConfigMap") && f.in.isDeployed():
		for key, value := range o.Root.Get("data").Pairs() {
			if strings.HasSuffix(key.Text(), ".yaml") && strings.Contains(key.Text()+o.Name, "values") {
				f.worksIn = "" // see placeValues
				f.searchText(value, "")
			}
		}
	case !o.IsCustom():
	case f.Namespace == "" || strings.HasPrefix(f.Kind, "Cluster") || f.Group == argo:
		f.search(o.Root.Get("spec"), "", optional) // its controller, or a template, decides the namespace
	default:
		f.search(o.Root.Get("spec"), f.Namespace, needed)
	}
	if f.in.isDeployed() && f.Namespace != "" && o.IsSurelyNamespaced() {
		at := cmp.Or(o.Root.Get("metadata", "namespace"), o.Root.Get("metadata", "name"))
		f.add(name{kind: "Namespace", name: f.Namespace}, at, needed)
	}
}

func (f *Facts) readPod(o *kube.Object, spec document.Node) {
	f.follow(spec, podLinks)
	// A subPath that is no key of its volume's object is mounted as an empty folder.
	volumes := map[string]*use{}
	for volume := range spec.Get("volumes").Items() {
		for _, l := range volumeLinks {
			if n := volume.Get(l.path); !n.IsNull() {
				if u := f.take(l, n, f.Namespace); u != nil && n.Get("items").Len() == 0 {
					volumes[volume.Get("name").Text()] = u
				}
			}
		}
	}
	for _, field := range [...]string{"initContainers", "containers"} {
		for container := range spec.Get(field).Items() {
			f.follow(container, containerLinks)
			for mount := range container.Get("volumeMounts").Items() {
				if u := volumes[string(mount.Get("name").Bytes())]; u != nil {
					f.addSubPath(*u, mount)
				}
			}
			if o.Kind == "Job" || o.Kind == "CronJob" || f.in.Cluster != "" { // it may run kubectl, or be a controller
				each(container, "command", f.mentionWords)
				each(container, "args", f.mentionWords)
				each(container, "env.value", f.mentionWords)
			}
		}
	}
	if o.Root.Get("spec", "replicas").Is("0") { // it is ready at once
		f.stage.phase = never
	}
	if f.stage.phase == before { // such a hook often makes a password or a certificate
		f.unknownKinds = append(f.unknownKinds, "Secret")
	}
	if o.Kind == "StatefulSet" && o.Root.Get("spec", "volumeClaimTemplates").Len() > 0 { // those may replace volumes
		f.uses = slices.DeleteFunc(f.uses, func(u use) bool { return u.kind == "PersistentVolumeClaim" })
		f.unknownKinds = append(f.unknownKinds, "PersistentVolumeClaim")
	}
}

// notePodPorts takes an Ingress. ingress-nginx also accepts a Service's target port.
func (f *Facts) notePodPorts(o *kube.Object) {
	class := cmp.Or(o.Root.Get("spec", "ingressClassName"),
		o.Root.Get("metadata", "annotations", "kubernetes.io/ingress.class"))
	for i := range f.uses {
		f.uses[i].mayBePodPort = strings.Contains(class.Text(), "nginx")
	}
}

func (f *Facts) readIssuer(annotations document.Node) {
	if annotations.Get("cert-manager.io/issuer-kind").IsNull() {
		local, shared := annotations.Get("cert-manager.io/issuer"), annotations.Get("cert-manager.io/cluster-issuer")
		f.add(name{"Issuer", f.Namespace, local.Text()}, local, needed)
		f.add(name{"ClusterIssuer", "", shared.Text()}, shared, needed)
	}
}

func (f *Facts) readApplication(spec document.Node) {
	namespace := spec.Get("destination", "namespace").Text()
	f.worksIn = namespace
	for _, field := range [...]string{"source", "sources"} {
		each(spec.Get(field), "helm", func(helm document.Node) {
			first := len(f.uses)
			f.search(helm.Get("valuesObject"), namespace, inValues)
			if helm.Get("valueFiles").Len() == 0 {
				markForeign(f.uses[first:], helm.Get("valuesObject"))
			}
			f.searchText(helm.Get("values"), namespace)
			each(helm, "parameters.value", f.mentionWords)
		})
	}
}

func (f *Facts) follow(from document.Node, some []link) {
	for _, l := range some {
		each(from, l.path, func(n document.Node) { f.take(l, n, f.Namespace) })
	}
}

func (l link) nameIn(n document.Node) document.Node {
	if l.name == "" {
		return n
	}
	return n.Get(l.name)
}

// take adds the reference that a link finds in a value. It returns that, unless it is optional.
func (f *Facts) take(l link, n document.Node, namespace string) *use {
	at := l.nameIn(n)
	to := name{cmp.Or(n.Get("kind").Text(), l.kind), cmp.Or(n.Get("namespace").Text(), namespace), at.Text()}
	k, isKnown := kinds[to.kind]
	group := cmp.Or(n.Get("group").Text(), n.Get("apiGroup").Text(), k.group)
	// AWS's controller takes such a backend for an action.
	if !isKnown || group != k.group || at.Kind() != document.String || n.Get("port", "name").Is("use-annotation") {
		return nil
	}
	if l.name == "host" && !to.takeHost() {
		return nil
	}
	if namespace, short, hasSlash := strings.Cut(to.name, "/"); hasSlash && to.kind == istioGateway {
		to = name{to.kind, cmp.Or(strings.TrimPrefix(namespace, "."), to.namespace), short}
	}
	if k.group == "apps" && f.Kind == "Kustomization" { // what it waits for is mostly a chart's
		return nil
	}
	if k.group == "apps" && (f.in.Cluster == "" || cmp.Or(n.Get("apiVersion").Text(), "apps/v1") != "apps/v1") {
		return nil
	}
	if n.Get("optional").Is("true") {
		l.strength = optional
	}
	if !f.add(to, at, l.strength) || l.strength == optional {
		return nil
	}
	whole := f.uses[len(f.uses)-1]
	for _, path := range l.parts {
		each(n, path, func(part document.Node) { f.addPart(whole, part) })
	}
	return &whole
}

func (f *Facts) addPart(u use, part document.Node) {
	if schema.IsDataKey(part.Text()) && !part.Is("0") { // or else another rule reports it
		u.part = part.Text()
		u.at = part.Site()
		f.uses = append(f.uses, u)
	}
}

// takeHost reads the name as a host in a cluster. It reports false for any other host.
func (n *name) takeHost() bool {
	short, rest, isLong := strings.Cut(n.name, ".")
	namespace, isLocal := strings.CutSuffix(rest, ".svc.cluster.local")
	if isLong {
		n.name = short
		n.namespace = namespace
	}
	return !isLong || isLocal
}

func (f *Facts) add(to name, at document.Node, s strength) bool {
	k := kinds[to.kind]
	if k.isClusterScoped || !schema.IsSubdomain(to.namespace) {
		to.namespace = ""
	}
	if placeholder.HasVariableOrTemplate(to.name) {
		f.unknownKinds = append(f.unknownKinds, to.kind)
	}
	if always()[name{kind: to.kind, name: to.name}] {
		f.usesRootSource = f.usesRootSource || k.group == fluxSources
		return false
	}
	if !to.isValid() || at.IsNull() {
		return false
	}
	f.uses = append(f.uses, use{name: to, strength: s, at: at.Site(), from: f})
	return true
}

// isValid leaves out the names that another rule reports, and the roles that a cluster has from the start.
func (n name) isValid() bool {
	if strings.Contains(n.name, ":") && kinds[n.kind].group == rbac && !strings.HasPrefix(n.name, "system:") {
		return schema.IsSubdomain(strings.ReplaceAll(n.name, ":", "-"))
	}
	return schema.IsSubdomain(n.name)
}

func (f *Facts) addSubPath(u use, mount document.Node) {
	u.isSubPath = true
	if path := mount.Get("subPath"); path.Kind() == document.String && !strings.HasPrefix(path.Text(), "..") {
		f.addPart(u, path)
	}
}

func (f *Facts) mention(n document.Node) {
	if n.Kind() == document.String && len(n.Bytes()) <= schema.SubdomainName.Longest && schema.IsSubdomain(n.Text()) {
		f.mentions = append(f.mentions, n.Text())
	}
}

func (f *Facts) mentionWords(n document.Node) {
	isOutside := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '.' }
	f.mentions = slices.AppendSeq(f.mentions, strings.FieldsFuncSeq(n.Text(), isOutside))
}
