package rule

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

// This file holds the Pod Security Standards.

type securityLevel int

var levelNames = []string{"privileged", "baseline", "restricted"}

// These are the first policies that have each control.
var (
	baseline     = securityPolicy{level: 1}
	baseline34   = securityPolicy{1, 34}
	restricted   = securityPolicy{level: 2}
	restricted19 = securityPolicy{2, 19}
	restricted22 = securityPolicy{2, 22}
	restricted23 = securityPolicy{2, 23}
)

// These are the values that the controls allow.
var (
	safeProfiles = []string{"RuntimeDefault", "Localhost"}
	seLinuxTypes = strings.Fields("container_t container_init_t container_kvm_t")
	safeVolumes  = strings.Fields(`configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim
		projected secret`)
	defaultCapabilities = strings.Fields(`AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE
		SETFCAP SETGID SETPCAP SETUID SYS_CHROOT`)
	safeSysctls = strings.Fields(`kernel.shm_rmid_forced net.ipv4.ip_local_port_range
		net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range net.ipv4.tcp_syncookies`)
)

// These are the values that later versions came to allow, each with the first version that does.
var (
	laterSELinuxTypes = map[string]lifecycle.Release{"container_engine_t": 31}
	laterSysctls      = map[string]lifecycle.Release{
		"net.ipv4.ip_local_reserved_ports":   27,
		"net.ipv4.tcp_fin_timeout":           29,
		"net.ipv4.tcp_keepalive_intvl":       29,
		"net.ipv4.tcp_keepalive_probes":      29,
		"net.ipv4.tcp_keepalive_time":        29,
		"net.ipv4.tcp_rmem":                  32,
		"net.ipv4.tcp_wmem":                  32,
		"net.ipv4.tcp_notsent_lowat":         37,
		"net.ipv4.tcp_slow_start_after_idle": 37,
	}
)

// violation is a setting that a policy forbids or, if it is an omission, asks for.
type violation struct {
	since       securityPolicy
	allowedFrom lifecycle.Release // 0 if no later version allows it
	setting     string
	isOmission  bool
	at          problem.Site
}

// audit collects a pod's violations, the first of each setting.
type audit struct {
	spec       document.Node
	isWindows  bool // such a pod is spared the controls that only Linux has
	hasOwnUser bool // its root is not the node's
	containers problem.Site
	violations []violation
}

func violationsOf(pod document.Node) []violation {
	spec := pod.Get("spec")
	a := audit{
		spec: spec, isWindows: spec.Get("os", "name").Is("windows"), hasOwnUser: spec.Get("hostUsers").Is("false"),
	}
	for _, field := range [...]string{"hostNetwork", "hostPID", "hostIPC"} {
		a.forbid(baseline, spec.Get(field), spec.Get(field).Is("true"), "the node's namespaces")
	}
	for key, value := range pod.Get("metadata", "annotations").Pairs() {
		if strings.HasPrefix(key.Text(), "container.apparmor.security.beta.kubernetes.io/") {
			isLocal := strings.HasPrefix(value.Text(), "localhost/")
			a.forbid(baseline, value, !isLocal && isOther(value, "runtime/default"), "this AppArmor profile")
		}
	}
	for volume := range spec.Get("volumes").Items() {
		a.volume(volume)
	}
	for sysctl := range spec.Get("securityContext", "sysctls").Items() {
		a.forbidOthers(sysctl.Get("name"), safeSysctls, laterSysctls, "this sysctl")
	}
	a.context(spec.Get("securityContext"))
	for container := range containersOf(spec) {
		a.container(container)
	}
	return a.violations
}

// isOther reports whether a value is set to a known text that is none of those allowed.
func isOther(n document.Node, allowed ...string) bool {
	isSet := len(n.Bytes()) > 0 && !n.IsNull()
	return isSet && !n.IsOneOf(allowed) && !placeholder.HasVariable(n.Bytes())
}

func (a *audit) volume(volume document.Node) {
	isSafe := slices.ContainsFunc(safeVolumes, func(source string) bool { return !volume.Get(source).IsNull() })
	for key, source := range volume.Pairs() {
		switch {
		case isSafe, source.Kind() != document.Mapping:
		case key.Is("hostPath"):
			a.forbid(baseline, key, true, "hostPath volumes")
		default:
			a.forbid(restricted, key, true, "this type of volume")
		}
	}
}

// context takes the settings that both a pod and a container have.
func (a *audit) context(c document.Node) {
	if c.IsNull() {
		return
	}
	seccomp, appArmor := c.Get("seccompProfile", "type"), c.Get("appArmorProfile", "type")
	seLinux := c.Get("seLinuxOptions")
	hostProcess, nonRoot, user := c.Get("windowsOptions", "hostProcess"), c.Get("runAsNonRoot"), c.Get("runAsUser")
	a.forbid(baseline, seccomp, isOther(seccomp, safeProfiles...), "this seccomp profile")
	a.forbid(baseline, appArmor, isOther(appArmor, safeProfiles...), "this AppArmor profile")
	a.forbidOthers(seLinux.Get("type"), seLinuxTypes, laterSELinuxTypes, "this SELinux type")
	a.forbid(baseline, seLinux.Get("user"), isOther(seLinux.Get("user")), "an SELinux user")
	a.forbid(baseline, seLinux.Get("role"), isOther(seLinux.Get("role")), "an SELinux role")
	a.forbid(baseline, hostProcess, hostProcess.Is("true"), "host processes")
	a.forbid(restricted, nonRoot, nonRoot.Is("false") && !a.hasOwnUser, "running as root")
	a.forbid(restricted23, user, user.Is("0") && !a.hasOwnUser, "the user 0")
}

func (a *audit) container(container document.Node) {
	for port := range container.Get("ports").Items() {
		a.forbid(baseline, port.Get("hostPort"), isOther(port.Get("hostPort"), "0"), "host ports")
	}
	for _, handler := range handlers {
		action := container.Get(handler.path...)
		for _, host := range [...]document.Node{action.Get("httpGet", "host"), action.Get("tcpSocket", "host")} {
			a.forbid(baseline34, host, isOther(host), "a host in a probe or a hook")
		}
	}
	own, shared := container.Get("securityContext"), a.spec.Get("securityContext")
	isUnset := func(path ...string) bool { return own.Get(path...).IsNull() && shared.Get(path...).IsNull() }
	a.context(own)
	a.forbid(baseline, own.Get("privileged"), own.Get("privileged").Is("true"), "privileged containers")
	// Baseline allows this in a user namespace, and the server refuses it outside one.
	a.forbid(restricted, own.Get("procMount"), own.Get("procMount").Is("Unmasked"), "an unmasked /proc")
	for added := range own.Get("capabilities", "add").Items() {
		if len(added.Bytes()) == 0 || added.IsNull() || isOther(added, defaultCapabilities...) {
			a.forbid(baseline, added, true, "this capability")
		} else {
			a.forbid(restricted22, added, isOther(added, "NET_BIND_SERVICE") && !a.isWindows, "this capability")
		}
	}
	a.require(restricted, isUnset("runAsNonRoot") && !a.hasOwnUser, "runAsNonRoot: true")
	if a.isWindows {
		return
	}
	escalation := own.Get("allowPrivilegeEscalation")
	isAll := func(n document.Node) bool { return n.Is("ALL") }
	a.forbid(restricted, escalation, escalation.Is("true"), "privilege escalation")
	a.require(restricted, escalation.IsNull(), "allowPrivilegeEscalation: false")
	a.require(restricted19, isUnset("seccompProfile"), "seccompProfile: {type: RuntimeDefault}")
	a.require(restricted22, !slices.ContainsFunc(slices.Collect(own.Get("capabilities", "drop").Items()), isAll),
		"capabilities: {drop: [ALL]}")
}

func (a *audit) has(since securityPolicy, setting string) bool {
	return slices.ContainsFunc(a.violations, func(v violation) bool { return v.since == since && v.setting == setting })
}

func (a *audit) forbid(since securityPolicy, n document.Node, isBroken bool, setting string) {
	if isBroken && !a.has(since, setting) {
		a.violations = append(a.violations, violation{since, 0, setting, false, n.Site()})
	}
}

// forbidOthers takes a setting of the baseline level whose allowed values depend on the version.
func (a *audit) forbidOthers(n document.Node, always []string, later map[string]lifecycle.Release, setting string) {
	from, isAllowedLater := later[n.Text()]
	if !isAllowedLater {
		a.forbid(baseline, n, isOther(n, always...), setting)
		return
	}
	setting += " before version " + from.String()
	if !a.has(baseline, setting) {
		a.violations = append(a.violations, violation{baseline, from, setting, false, n.Site()})
	}
}

func (a *audit) require(since securityPolicy, isLacking bool, setting string) {
	if !isLacking || a.has(since, setting) {
		return
	}
	if a.containers.Line() == 0 {
		a.containers = a.spec.Get("containers").Key().Site()
	}
	a.violations = append(a.violations, violation{since, 0, setting, true, a.containers})
}
