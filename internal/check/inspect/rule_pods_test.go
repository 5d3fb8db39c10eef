package inspect

import (
	"fmt"
	"strings"
	"testing"
)

func TestImagesAndProbes(t *testing.T) {
	const port = "ports: [{name: web, containerPort: 80}]\n    "
	for _, c := range []struct{ fields, want, says string }{
		{"image: a:2.0260114e+07", "invalid-image:7:error", "quotes"},
		{"image: a:%!s(float64=1.2)", "invalid-image:7:error", "quotes"},
		{"image: 'a:'", "invalid-image:7:error", "empty"},
		{"image: https://example.org/a", "invalid-image:7:error", "scheme"},
		{"image: a:${TAG}", "invalid-image:7:error", "not substituted"},
		{"image: ko://example.org/cmd/A", "", ""},
		{port + "readinessProbe: {httpGet: {port: web}}" + image, "", ""},
		{port + "readinessProbe: {httpGet: {port: wbe}}" + image, "probe-port:8:error", `did you mean "web"`},
		{port + "livenessProbe: {tcpSocket: {port: http}}" + image, "probe-port:8:warning", ""},
		{port + "lifecycle: {postStart: {httpGet: {port: http}}}" + image, "probe-port:8:error", ""},
		{"prots: [{name: web, containerPort: 80}]\n    readinessProbe: {httpGet: {port: web}}" + image,
			"unknown-field:7:error", ""},
	} {
		wantFindings(t, container+c.fields, c.want, c.says)
	}
}

// workload has its pod's labels on line 7, and the pod's spec on line 8.
func workload(kind, metadata, labels, spec string) string {
	return object("apps/v1", kind, metadata) + fmt.Sprintf(
		"spec:\n  selector: {matchLabels: {%s}}\n  template:\n    metadata: {labels: {%[1]s}}\n    spec: {%s}\n---\n",
		labels, spec)
}

const oneContainer = "containers: [{name: a, image: a}]"

func TestStatefulSetNames(t *testing.T) {
	for length, want := range map[int]string{
		52: "", 53: "statefulset-name:3:warning", 55: "statefulset-name:3:error", 64: "invalid-name:3:error",
	} {
		wantFindings(t, workload("StatefulSet", "name: "+strings.Repeat("a", length), "a: a", oneContainer), want, "")
	}
}

func TestPodSecurity(t *testing.T) {
	const hardened = "securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, containers: " +
		"[{name: a, image: a, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]"
	const probed = "containers: [{name: a, image: a, livenessProbe: {tcpSocket: {host: a, port: 1}}}]"
	namespace := func(level string) string {
		return object("v1", "Namespace", "name: ns, labels: {pod-security.kubernetes.io/enforce: "+level+"}")
	}
	for _, c := range []struct{ level, spec, want, says string }{
		{"restricted", hardened, "", ""},
		{"baseline", oneContainer, "", ""},
		{"privileged", "hostPID: true, " + oneContainer, "", ""},
		{"restricted", oneContainer, "pod-security:8:warning", "runAsNonRoot: true, allowPrivilegeEscalation: false"},
		{"baseline", "hostPID: true, " + oneContainer, "pod-security:8:error", "the node's namespaces"},
		{"restricted", "volumes: [{name: a, nfs: {server: a, path: /a}}], " + hardened, "pod-security:8:error", ""},
		{"restricted", strings.Replace(hardened, "drop:", "add: [NET_BIND_SERVICE], drop:", 1), "", ""},
		{"restricted", strings.Replace(hardened, "drop:", "add: [CHOWN], drop:", 1),
			"pod-security:8:error", "this capability"},
		{"restricted", "os: {name: windows}, securityContext: {runAsNonRoot: true}, " + oneContainer, "", ""},
		{"baseline", probed, "pod-security:8:error", "a host in a probe"},
		{"baseline, pod-security.kubernetes.io/enforce-version: v1.33", probed, "", ""},
	} {
		pods := workload("Deployment", "name: a, namespace: ns", "a: a", c.spec)
		wantFindings(t, pods+namespace(c.level), c.want, c.says)
	}
	wantFindings(t, workload("Deployment", "name: a", "a: a", oneContainer)+namespace("restricted"), "", "")
}

func TestServiceSelectors(t *testing.T) {
	pods := workload("Deployment", "name: web", "app: web, tier: front", oneContainer) +
		workload("Deployment", "name: other", "app: web, tier: back", oneContainer)
	for selector, isReported := range map[string]bool{
		"app: web, tier: front":                    false,
		"app: web, tier: back":                     false,
		"app: web, role: leader":                   false,
		"app: shop, tier: middle":                  false,
		"app: web, tier: '${TIER}'":                false,
		"app: web, tier: server":                   true,
		"app: wbe":                                 true,
		"app: web, teir: front":                    true,
		"app.kubernetes.io/name: web, tier: front": true,
	} {
		service := object("v1", "Service", "name: web") + "spec: {ports: [{port: 1}], selector: {" + selector + "}}"
		found := fmt.Sprint(rulesOf(t, pods+service))
		if strings.Contains(found, "service-selector") != isReported {
			t.Errorf("%s gave %s", selector, found)
		}
	}
}

func rulesOf(t *testing.T, input string) (rules []string) {
	for _, p := range findings(t, input) {
		rules = append(rules, p.Rule)
	}
	return rules
}

func TestMisspeltReferences(t *testing.T) {
	const certificate = "---\n{apiVersion: example.org/v1, kind: A, metadata: {name: a}, " +
		"spec: {secretName: web-logins}}"
	for _, c := range []struct{ defined, used, more, want string }{
		{"web-login", "web-lgoin", "", "misspelt-reference:7:warning"},
		{"web-login", "web.login", "", "misspelt-reference:7:warning"},
		{"web-login", "web-logins", "", "misspelt-reference:7:warning"},
		{"web-login-7b2k5fg8mt", "web-logn", "", "misspelt-reference:7:warning"},
		{"web-login", "web-logins", certificate, ""},
		{"web-login", "web-login", "", ""},
		{"login-1", "login-2", "", ""},
		{"login-eu", "login-es", "", ""},
		{"web-login, namespace: other", "web-lgoin", "", ""},
	} {
		input := container + "envFrom: [{secretRef: {name: " + c.used + "}}]" + image +
			"\n---\n" + object("v1", "Secret", "name: "+c.defined) + c.more
		wantFindings(t, input, c.want, "")
	}
}

func TestExponents(t *testing.T) {
	for value, isReported := range map[string]bool{
		"4.194304e+06": true, "1e+06": true, "a: 1\nsize = 1.048576e+07\n": true, "--most=2e+06": true,
		"1e6": false, "a: 1e+06": false, "1e+03": false, "1.2345678e+06": false,
		"rate(a[5m]) > 1e+06": false, `{"max": 1e+06}`: false,
	} {
		want := map[bool]string{true: "helm-exponent:4:warning"}[isReported]
		wantFindings(t, fmt.Sprintf("%sdata: {a: %q}", configMap, value), want, "")
	}
	wantFindings(t, container+"env: [{name: A, value: '1e+06'}]"+image, "helm-exponent:7:warning", "1000000")
}

func TestLinesWithOnlyATab(t *testing.T) {
	for input, want := range map[string]string{
		"\t\n" + configMap:                                    "kubectl-misreads:1:error",
		"# a\n \t\n---\n" + configMap:                         "kubectl-misreads:2:error",
		configMap + "---\n\t# a\n" + other:                    "kubectl-misreads:5:error",
		configMap + "---\n\t\n":                               "kubectl-misreads:5:error",
		"---\n\t\n---\n" + configMap:                          "kubectl-misreads:2:error",
		"---\n" + asJSON("a") + "\t\n":                        "kubectl-misreads:3:error",
		"\t\n" + asJSON("a") + "\t\n" + asJSON("b") + "\t\n":  "",
		"---\n" + strings.TrimSpace(asJSON("a")) + "\t\n":     "",
		"---\t# a\n# \t\n" + configMap:                        "",
		"a: 1\n---\n\t\n---\n\t\nnot for kubectl: true\n\t\n": "",
	} {
		wantFindings(t, input, want, "")
	}
}
