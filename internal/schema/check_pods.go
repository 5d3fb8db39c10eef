package schema

import (
	"fmt"
	"iter"
	"maps"
)

// containers yields a pod's init containers, and then its others.
func (v Value) containers() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, field := range [...]string{"initContainers", "containers"} {
			for container := range v.field(field).items() {
				if !yield(container) {
					return
				}
			}
		}
	}
}

// repeats finds the values that were used before. It is for what spans several lists.
type repeats map[string]Value

func (r repeats) add(id string, v Value, class Class, what string) {
	earlier, twice := r[id]
	switch {
	case v.w.doubt:
	case twice:
		v.Report(class, fmt.Sprintf("the %s %s is also used on %s", what, v.Show(), lineOf(earlier)),
			"change one of the two")
	default:
		r[id] = v
	}
}

func containerNames(pod Value) {
	if !pod.has("initContainers") {
		return
	}
	names := repeats{}
	for container := range pod.containers() {
		name := container.field("name")
		names.add(name.text(), name, Conflict, "container name")
	}
}

func hostPorts(pod Value) {
	onHost := pod.field("hostNetwork").isSet()
	isPod := pod.object().Name == "core.v1.Pod"
	used := repeats{}
	for container := range pod.field("containers").items() {
		for port := range container.field("ports").items() {
			number := port.field("hostPort")
			switch inner := port.field("containerPort"); {
			case number.isSet() && onHost && !inner.is(number.text()):
				number.Report(Conflict, `"hostPort" must equal "containerPort" when "hostNetwork" is true`, "delete it")
				continue
			case onHost && isPod: // the server fills it in, though not in a template
				number = inner
			case !number.isSet():
				continue
			}
			id := number.text() + " " + port.field("protocol").text() + " " + port.field("hostIP").text()
			used.add(id, number, Conflict, "host port")
		}
	}
}

func portNamesAcrossContainers(pod Value) {
	containers := pod.field("containers")
	if containers.Len() < 2 {
		return
	}
	names := repeats{}
	for container := range containers.items() {
		for port := range container.field("ports").items() {
			if name := port.field("name"); name.isSet() {
				names.add(name.text(), name, Unwise, "port name")
			}
		}
	}
}

func claimsAreDeclared(pod Value) {
	var declared map[string]Value
	for container := range pod.containers() {
		for claim := range container.field("resources", "claims").items() {
			if declared == nil {
				declared = pod.field("resourceClaims").byName("name")
			}
			if name := claim.field("name"); !declared[name.text()].isSet() {
				refersToNothing(name, "resource claim", declared, `add it to the pod's "resourceClaims"`)
			}
		}
	}
}

func sleepsWithinGrace(pod Value) {
	grace := pod.field("terminationGracePeriodSeconds")
	for container := range pod.containers() {
		lifecycle := container.field("lifecycle")
		if !lifecycle.isSet() {
			continue
		}
		for _, hook := range [...]string{"postStart", "preStop"} {
			sleep := lifecycle.field(hook, "sleep", "seconds")
			seconds, _ := sleep.number()
			if limit, _ := grace.number(); sleep.isSet() && seconds > limit {
				sleep.Report(Conflict,
					fmt.Sprintf("the sleep is longer than the pod's grace period of %s seconds", grace.Show()),
					`shorten it, or raise "terminationGracePeriodSeconds"`)
			}
		}
	}
}

func droppedUnlessAlways(policy Value) {
	if !policy.is("Always") {
		policy.reportDropped()
	}
}

func onlySidecarsRestartToResize(initContainer Value) {
	if initContainer.field("restartPolicy").is("Always") {
		return
	}
	for resize := range initContainer.field("resizePolicy").items() {
		if policy := resize.field("restartPolicy"); policy.is("RestartContainer") {
			policy.Report(Conflict, "an init container that is no sidecar cannot restart to be resized",
				"write NotRequired")
		}
	}
}

func (v Value) containersByName() map[string]Value {
	index := v.field("containers").byName("name")
	maps.Copy(index, v.field("initContainers").byName("name"))
	return index
}

// notCreated refuses ephemeral containers, except in a pod that was read from a cluster.
func notCreated(v Value) {
	if !v.object().has("metadata", "uid") {
		v.key().Report(BadValue, v.Label()+" can only be added to a running pod", "delete it, and use kubectl debug")
	}
}

func namesASecret(reference Value) {
	if !reference.has("name") {
		reference.Report(Unwise, `this item of "imagePullSecrets" has no name`, "name a Secret, or delete the item")
	}
}
