package schema

import (
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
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
		v.Report(class, fmt.Sprintf("the %s %s is also used on %s", what, v.Show(), lineOf(earlier)), "change one of the two")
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

func mountsHaveVolumes(pod Value) {
	volumes := pod.field("volumes").byName("name")
	claims := pod.object().field("spec", "volumeClaimTemplates").byName("metadata", "name")
	maps.Copy(volumes, claims)
	for container := range pod.containers() {
		for _, field := range [...]string{"volumeMounts", "volumeDevices"} {
			for use := range container.field(field).items() {
				name := use.field("name")
				volume, found := volumes[string(name.Bytes())]
				if !found {
					refersToNothing(name, "volume", volumes, `add it to the pod's "volumes"`)
					continue
				}
				if field == "volumeDevices" && !claims[name.text()].isSet() &&
					!volume.has("persistentVolumeClaim") && !volume.has("ephemeral") {
					name.Report(Conflict, "the volume "+name.Show()+" is no claim, so it cannot be a device",
						`move it to "volumeMounts"`)
				}
			}
		}
	}
}

func devicesAreNotMounted(container Value) {
	if !container.has("volumeDevices") {
		return
	}
	mounts := container.field("volumeMounts")
	names, paths := repeats{}, repeats{}
	for mount := range mounts.items() {
		names[mount.field("name").text()] = mount
		paths[mount.field("mountPath").text()] = mount
	}
	for device := range container.field("volumeDevices").items() {
		name, path := device.field("name"), device.field("devicePath")
		names.add(name.text(), name, Conflict, "volume")
		paths.add(path.text(), path, Conflict, "path")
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
				sleep.Report(Conflict, fmt.Sprintf("the sleep is longer than the pod's grace period of %s seconds", grace.Show()),
					`shorten it, or raise "terminationGracePeriodSeconds"`)
			}
		}
	}
}

// restartPolicies applies the rule that, before 1.35, only a sidecar has a policy of its own.
func restartPolicies(pod Value) {
	if !pod.before(35) {
		return
	}
	for container := range pod.field("containers").items() {
		container.field("restartPolicy").forbid(" on a container before Kubernetes 1.35")
	}
	for container := range pod.field("initContainers").items() {
		if policy := container.field("restartPolicy"); policy.isSet() && !policy.is("Always") {
			policy.Report(BadValue, `before Kubernetes 1.35, "restartPolicy" can only be Always here`, "delete it")
		}
	}
}

func escalationIsPossible(context Value) {
	escalation := context.field("allowPrivilegeEscalation")
	if !escalation.is("false") {
		return
	}
	for capability := range context.field("capabilities", "add").items() {
		if capability.is("CAP_SYS_ADMIN") {
			capability.Report(Conflict, `CAP_SYS_ADMIN cannot be added when "allowPrivilegeEscalation" is false`,
				"delete one of the two")
		}
	}
}

func sysctlsOfOwnNamespaces(pod Value) {
	for sysctl := range pod.field("securityContext", "sysctls").items() {
		name := sysctl.field("name")
		dotted := strings.ReplaceAll(name.text(), "/", ".")
		shared := ""
		if strings.HasPrefix(dotted, "net.") {
			shared = "hostNetwork"
		} else if hasAnyPrefix(dotted, "kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.") {
			shared = "hostIPC"
		}
		if shared != "" && pod.has(shared) {
			name.Report(Conflict, fmt.Sprintf("%s cannot be set when %q is true", name.Show(), shared), "set it on the node")
		}
	}
}

func hostProcesses(pod Value) {
	path := []string{"securityContext", "windowsOptions", "hostProcess"}
	ofPod := pod.field(path...)
	var first Value
	hasOrdinary := false
	for container := range pod.containers() {
		own := container.field(path...)
		switch {
		case !own.isSet():
			own = ofPod
		case ofPod.isSet() && !ofPod.is(own.text()):
			own.Report(Conflict, `"hostProcess" differs from the pod's`, "delete one of the two")
			return
		}
		if !own.is("true") {
			hasOrdinary = true
		} else if !first.isSet() {
			first = own
		}
	}
	switch {
	case !first.isSet():
	case hasOrdinary:
		first.Report(Conflict, `"hostProcess" must be true for all of a pod's containers, or for none`, "set it on the pod")
	case !pod.has("hostNetwork"):
		first.Report(Conflict, `"hostProcess" needs "hostNetwork" to be true`, "add hostNetwork: true to the pod")
	}
}

func projectedPaths(projected Value) {
	paths := repeats{}
	for source := range projected.field("sources").items() {
		for _, field := range [...]string{"secret", "configMap", "downwardAPI"} {
			for item := range source.field(field, "items").items() {
				path := item.field("path")
				paths.add(path.text(), path, Conflict, "path")
			}
		}
	}
}

const appArmorPrefix = "container.apparmor.security.beta.kubernetes.io/"

// podAnnotations checks the annotations that the server reads, on a pod or a template.
func podAnnotations(pod Value) {
	var containers map[string]Value
	for key, v := range pod.field("metadata", "annotations").entries() {
		name, isAppArmor := strings.CutPrefix(key, appArmorPrefix)
		switch {
		case isAppArmor:
			if containers == nil {
				containers = pod.field("spec").containersByName()
			}
			v.checkProfile("", "runtime/default", "unconfined")
			if !containers[name].isSet() {
				v.key().Report(Missing, "this annotation names a container that the pod lacks",
					Suggest(name, containers, "delete it"))
			}
		case hasAnyPrefix(key, "seccomp.security.alpha.kubernetes.io/pod", "container.seccomp.security.alpha.kubernetes.io/"):
			v.checkProfile("runtime/default", "docker/default", "unconfined")
		case key == "controller.kubernetes.io/pod-deletion-cost":
			_, err := strconv.ParseInt(v.text(), 10, 32)
			if err != nil || !v.is("0") && hasAnyPrefix(v.text(), "0", "+") {
				v.Report(BadValue, "the deletion cost must be a whole number"+v.butIs(), `write it like "100", in quotes`)
			}
		}
	}
}

func (v Value) containersByName() map[string]Value {
	index := v.field("containers").byName("name")
	maps.Copy(index, v.field("initContainers").byName("name"))
	return index
}

func (v Value) checkProfile(standard ...string) {
	for _, name := range standard {
		if v.is(name) {
			return
		}
	}
	if !strings.HasPrefix(v.text(), "localhost/") {
		v.Report(BadValue, v.Show()+" is not a valid profile", `write "runtime/default", "unconfined" or "localhost/NAME"`)
	}
}

// currentNodeLabels warns of the labels that nodes are ceasing to carry.
func currentNodeLabels(selector Value) {
	for _, v := range selector.entries() {
		currentNodeLabel(v.key())
	}
}

func currentNodeLabel(v Value) {
	var current string
	switch string(v.Bytes()) {
	case "beta.kubernetes.io/os", "beta.kubernetes.io/arch":
		current = strings.TrimPrefix(v.Text(), "beta.")
	case "beta.kubernetes.io/instance-type":
		current = "node.kubernetes.io/instance-type"
	case "failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region":
		current = strings.Replace(v.Text(), "failure-domain.beta.", "topology.", 1)
	default:
		return
	}
	v.Report(Unwise, "the node label "+v.Show()+" is deprecated", "use "+strconv.Quote(current))
}

func removedVolumeType(v Value) {
	v.key().Report(Unwise, "current nodes cannot mount a volume of type "+v.Label(), "use a CSI driver")
}

func labelKeysAreDistinct(term Value) {
	matched := repeats{}
	for key := range term.field("matchLabelKeys").items() {
		matched[key.text()] = key
	}
	for key := range term.field("mismatchLabelKeys").items() {
		if matched[key.text()].isSet() {
			matched.add(key.text(), key, Conflict, "label key")
		}
	}
}

// notCreated refuses ephemeral containers, except in a pod that was read from a cluster.
func notCreated(v Value) {
	if !v.object().has("metadata", "uid") {
		v.key().Report(BadValue, v.Label()+" can only be added to a running pod", "delete it, and use kubectl debug")
	}
}

func windowsPod(pod Value) {
	if !pod.field("os", "name").is("windows") {
		return
	}
	forbid := func(v Value, fields string) {
		for name := range strings.FieldsSeq(fields) {
			v.field(name).forbid(` when "os.name" is windows`)
		}
	}
	const shared = "appArmorProfile seLinuxOptions seccompProfile runAsUser runAsGroup "
	forbid(pod, "hostUsers hostPID hostIPC shareProcessNamespace resources")
	forbid(pod.field("securityContext"),
		shared+"fsGroup fsGroupChangePolicy sysctls supplementalGroups supplementalGroupsPolicy seLinuxChangePolicy")
	for container := range pod.containers() {
		forbid(container.field("securityContext"),
			shared+"capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount")
	}
}
