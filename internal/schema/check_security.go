package schema

import (
	"fmt"
	"strconv"
	"strings"
)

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
			name.Report(Conflict, fmt.Sprintf("%s cannot be set when %q is true", name.Show(), shared),
				"set it on the node")
		}
	}
}

func hostProcesses(pod Value) {
	path := [...]string{"securityContext", "windowsOptions", "hostProcess"}
	ofPod := pod.field(path[:]...)
	var first Value
	hasOrdinary := false
	for container := range pod.containers() {
		own := container.field(path[:]...)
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
		first.Report(Conflict, `"hostProcess" must be true for all of a pod's containers, or for none`,
			"set it on the pod")
	case !pod.has("hostNetwork"):
		first.Report(Conflict, `"hostProcess" needs "hostNetwork" to be true`, "add hostNetwork: true to the pod")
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

const (
	appArmorPrefix = "container.apparmor.security.beta.kubernetes.io/"
	seccompPrefix  = "seccomp.security.alpha.kubernetes.io/"
)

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
				v.key().reportSuggesting(nearestKey(v, name, containers), Missing,
					"this annotation names a container that the pod lacks", "delete it")
			}
		case key == seccompPrefix+"pod", strings.HasPrefix(key, "container."+seccompPrefix):
			v.checkProfile("runtime/default", "docker/default", "unconfined")
		case key == "controller.kubernetes.io/pod-deletion-cost":
			_, err := strconv.ParseInt(v.text(), 10, 32)
			if err != nil || !v.is("0") && hasAnyPrefix(v.text(), "0", "+") {
				v.Report(BadValue, "the deletion cost must be a whole number"+v.butIs(),
					`write it like "100", in quotes`)
			}
		}
	}
}

func (v Value) checkProfile(standard ...string) {
	for _, name := range standard {
		if v.is(name) {
			return
		}
	}
	if !strings.HasPrefix(v.text(), "localhost/") {
		v.Report(BadValue, v.Show()+" is not a valid profile",
			`write "runtime/default", "unconfined" or "localhost/NAME"`)
	}
}

var isPolicyVersion = Matcher(`^(latest|v1\.(0|[1-9]\d*))$`)

// podSecurityLabels checks the labels of a Namespace that the Pod Security admission reads.
func podSecurityLabels(labels Value) {
	for key, v := range labels.entries() {
		setting, isPolicy := strings.CutPrefix(key, "pod-security.kubernetes.io/")
		mode, isVersion := strings.CutSuffix(setting, "-version")
		switch {
		case !isPolicy:
		case mode != "enforce" && mode != "audit" && mode != "warn":
			v.key().Report(BadLabel, v.Label()+" is no label of Pod Security",
				`use "enforce", "audit" or "warn", with or without "-version"`)
		case !isVersion:
			v.Type = &Type{Shape: String, Choices: []string{"privileged", "baseline", "restricted"}}
			v.checkLimits()
		case !isPolicyVersion(v.text()):
			v.Report(BadValue, v.Label()+` must be latest or a version`+v.butIs(), `write it like "v1.34"`)
		}
	}
}
