package rule

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

// This file reads the ports that Prometheus is told to scrape. It says nothing of a name that it cannot find.

const monitoringGroup = "monitoring.coreos.com"

// gatherServicePorts takes a Service as what a ServiceMonitor may select.
func gatherServicePorts(s *subject) func(*podPorts) {
	if s.input.Deployment == nil {
		return nil
	}
	labels := labelsOf(s.Namespace, s.Root.Get("metadata", "labels"))
	if len(labels) == 0 {
		return nil
	}
	var names []string
	for port := range s.Root.Get("spec", "ports").Items() {
		names = append(names, port.Get("name").Text())
	}
	return func(p *podPorts) {
		p.servicesByLabel.group(labels).addPorts(names)
		p.allServices.group(labels).addPorts(names)
	}
}

// monitoredPorts leaves out a monitor that may select objects in other namespaces, or by an expression.
func monitoredPorts(s *subject, endpoints document.Node) (monitor namedTargets) {
	spec := s.Root.Get("spec")
	isOwnNamespace := !spec.Get("namespaceSelector", "any").Is("true")
	for namespace := range spec.Get("namespaceSelector", "matchNames").Items() {
		isOwnNamespace = isOwnNamespace && namespace.Is(s.Namespace)
	}
	if !isWholeDeployment(s.input) || !isOwnNamespace || spec.Get("selector", "matchExpressions").Len() > 0 {
		return monitor
	}
	for endpoint := range endpoints.Items() {
		if name := endpoint.Get("port"); name.Kind() == document.String && schema.IsSubdomain(name.Text()) {
			monitor.ports = append(monitor.ports, namedPort{name.Text(), name.Site()})
		}
	}
	monitor.selector = labelsOf(s.Namespace, spec.Get("selector", "matchLabels"))
	return monitor
}
