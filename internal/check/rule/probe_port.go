package rule

import (
	"fmt"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var probePort = Rule{
	Name:      "probe-port",
	Summary:   "A probe or a hook names a port that its container lacks",
	Help:      "The kubelet cannot run it, so the Pod may never be ready. Name one of the container's ports.",
	AppliesTo: wholeObjects,
	inspect:   inspectProbePorts,
}

// handlers are the places in a container where the kubelet may be told to connect.
var handlers = []struct {
	path []string
	// isVital is set if the container never serves without it. Otherwise the kubelet only logs the failure.
	isVital bool
}{
	{[]string{"startupProbe"}, true},
	{[]string{"readinessProbe"}, true},
	{[]string{"livenessProbe"}, false},
	{[]string{"lifecycle", "postStart"}, true},
	{[]string{"lifecycle", "preStop"}, false},
}

func inspectProbePorts(s *subject) {
	for container := range containersOf(s.pod.Get("spec")) {
		for _, handler := range handlers {
			action := container.Get(handler.path...)
			s.checkPortName(container, action.Get("httpGet", "port"), handler.isVital)
			s.checkPortName(container, action.Get("tcpSocket", "port"), handler.isVital)
		}
	}
}

func (s *subject) checkPortName(container, port document.Node, isVital bool) {
	if port.Kind() != document.String || !schema.IsPortName(port.Text()) || s.astray["ports"] {
		return
	}
	var declared []string
	for each := range container.Get("ports").Items() {
		declared = append(declared, each.Get("name").Text())
	}
	if slices.Contains(declared, port.Text()) {
		return
	}
	fault := schema.Fault{
		Class: schema.Missing, Node: port, At: port,
		Message: fmt.Sprintf("the container %s has no port named %s",
			container.Get("name").Shown(), problem.Quote(port.Text())),
		Hint: schema.SuggestFrom(port.Text(), declared, `give one of its "ports" this name, or write the number`),
	}
	if !isVital {
		fault.Class = schema.Unwise
	}
	s.reportAs(s.rule, fault)
}
