package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func serviceHasPorts(service Value) {
	spec := service.field("spec")
	needsNone := spec.field("clusterIP").is("None") || spec.field("type").is("ExternalName")
	if spec.isSet() && !spec.has("ports") && !needsNone {
		spec.lacks("ports")
	}
}

func severalPortsAreNamed(ports Value) {
	if ports.Len() < 2 {
		return
	}
	for port := range ports.items() {
		if !port.has("name") {
			port.lacksBecause(" when there is more than one port", "name")
		}
	}
}

func usualNodePort(v Value) {
	if port, _ := v.noted().number(); port < 30000 || port > 32767 {
		v.Report(Unwise, "the node port "+v.Show()+" is outside the range that clusters allow by default",
			"choose one from 30000 to 32767, or delete it")
	}
}

func clusterAddresses(spec Value) {
	first, kind := spec.field("clusterIP"), spec.field("type")
	if first.is("None") && (kind.is("NodePort") || kind.is("LoadBalancer")) {
		first.Report(Conflict, "a "+kind.text()+` Service cannot be headless`, `delete "clusterIP", or "type"`)
	}
	all := slices.Collect(spec.field("clusterIPs").items())
	switch {
	case len(all) == 0:
		all = append(all, first)
	case !first.isSet():
		spec.lacksBecause(` when "clusterIPs" is set`, "clusterIP")
	case !all[0].is(first.text()):
		all[0].Report(Conflict, `the first of "clusterIPs" must equal "clusterIP"`, "make the two equal")
	case len(all) > 1 && (first.is("None") || all[1].is("None")):
		all[1].Report(Conflict, `"None" must stand alone in "clusterIPs"`, "delete the other item")
	}
	for i, family := range slices.Collect(spec.field("ipFamilies").items()) {
		if i < len(all) && isIP(all[i].text()) && isIPv6(all[i]) != family.is("IPv6") {
			all[i].Report(Conflict, all[i].Show()+" is not an "+family.text()+" address", `correct it, or "ipFamilies"`)
		}
	}
}

func externalTraffic(spec Value) {
	kind := spec.field("type")
	if kind.is("ExternalName") || kind.is("ClusterIP") && !spec.has("externalIPs") {
		spec.field("externalTrafficPolicy").forbid(` when "type" is ` + kind.text())
	}
}

// serviceAnnotations checks the annotations that the server reads.
func serviceAnnotations(service Value) {
	annotations := service.field("metadata", "annotations")
	if !annotations.isSet() {
		return
	}
	mode := annotations.field("service.kubernetes.io/topology-mode")
	hints := annotations.field("service.kubernetes.io/topology-aware-hints")
	if mode.isSet() && hints.isSet() && !mode.is(hints.text()) {
		hints.Report(Conflict, fmt.Sprintf("this annotation differs from %s", mode.Label()), "delete it")
	}
	ranges := annotations.field("service.beta.kubernetes.io/load-balancer-source-ranges")
	list := strings.TrimSpace(ranges.text())
	isRange := func(s string) bool {
		return isPaddedCIDR(s) && (service.before(36) || isStrictAddress(strings.TrimSpace(s)))
	}
	switch {
	case service.has("spec", "loadBalancerSourceRanges"):
	case !service.field("spec", "type").is("LoadBalancer"):
		ranges.forbid(` unless "type" is LoadBalancer`)
	case list != "" && !allParts(list, ",", isRange):
		ranges.Report(BadValue, ranges.Show()+" is not a list of address ranges",
			`write it like "10.0.0.0/16,10.8.0.0/16"`)
	}
}

// serviceName applies the rule that, before 1.36, a Service's name begins with a letter.
func serviceName(v Value) {
	if name := v.noted().Text(); !IsLabel(name) || name[0] > '9' {
		return
	}
	const message, hint = "before Kubernetes 1.36, a Service's name cannot begin with a digit", "begin it with a letter"
	if v.before(36) {
		v.Report(BadName, message, hint)
	} else {
		v.Report(DoubtfulName, message, hint)
	}
}

func ingressClassAgrees(ingress Value) {
	old := ingress.field("metadata", "annotations", "kubernetes.io/ingress.class")
	class := ingress.field("spec", "ingressClassName")
	if old.isSet() && class.isSet() && !old.is(class.text()) {
		old.Report(Conflict, fmt.Sprintf(`this annotation differs from "ingressClassName" (%s)`, class.Show()),
			"delete it")
	}
}

func portRange(port Value) {
	if start := port.field("port"); start.isSet() && IsPortName(start.text()) {
		port.field("endPort").forbid(` when "port" is a name`)
	}
}

// plainAddress finds an address or range that programs read in different ways.
func plainAddress(v Value) {
	text := strings.TrimSpace(v.noted().Text())
	var plain string
	if ip, ok := parseIP(text); ok {
		plain = ip.String()
	} else if prefix, ok := parseCIDR(text); ok {
		plain = prefix.Masked().String()
	}
	if plain == "" || isStrictAddress(text) {
		return
	}
	class := BadValue
	if v.before(36) {
		class = Unwise
	}
	v.Report(class, v.Show()+" is ambiguous, and Kubernetes 1.36 and later refuse it", "write "+strconv.Quote(plain))
}

func isIPv6(v Value) bool { return strings.Contains(v.Text(), ":") }

// oneOfEachFamily takes a list of one or two addresses or ranges.
func oneOfEachFamily(v Value) {
	if items := slices.Collect(v.items()); len(items) == 2 && isIPv6(items[0]) == isIPv6(items[1]) {
		items[1].Report(Conflict, v.Label()+" has two items of one IP family", "keep one for IPv4 and one for IPv6")
	}
}

func exceptionsWithinBlock(block Value) {
	cidr := block.field("cidr")
	whole, _ := parseCIDR(cidr.text())
	for except := range block.field("except").items() {
		if part, _ := parseCIDR(except.text()); !whole.Contains(part.Addr()) || part.Bits() <= whole.Bits() {
			except.Report(Conflict, except.Show()+" is not a part of "+cidr.Show(),
				`name a smaller range within "cidr"`)
		}
	}
}

func addressesOfSliceType(slice Value) {
	family := slice.field("addressType")
	for endpoint := range slice.field("endpoints").items() {
		for address := range endpoint.field("addresses").items() {
			if !family.is("FQDN") && isIPv6(address) != family.is("IPv6") {
				address.Report(Conflict, address.Show()+" is not an "+family.text()+" address",
					`correct it, or "addressType"`)
			}
		}
	}
}
