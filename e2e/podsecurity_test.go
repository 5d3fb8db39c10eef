//go:build e2e

package e2e

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"yamlsplit/internal/testkit"
)

// restrictedPod meets the restricted level, and has a place for each setting that the levels look at.
const restrictedPod = `
apiVersion: v1
kind: Pod
metadata:
  name: a
  annotations: {container.apparmor.security.beta.kubernetes.io/a: runtime/default}
spec:
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
    seLinuxOptions: {type: container_t}
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
  volumes: [{name: a}]
  containers:
    - name: a
      image: a
      ports: [{containerPort: 80}]
      livenessProbe: {tcpSocket: {port: 80}}
      securityContext:
        runAsUser: 1
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
`

func TestPodSecurityAgreesWithTheServer(t *testing.T) {
	c := openCourt(t, servers(plainServer)[0])
	var original object
	must(t, yaml.Unmarshal([]byte(restrictedPod), &original))
	namespaces := ""
	for _, level := range []string{"baseline", "restricted"} {
		namespace := object{"apiVersion": "v1", "kind": "Namespace", "metadata": object{
			"name": level, "labels": object{"pod-security.kubernetes.io/enforce": level},
		}}
		c.namespaces[level] = c.post("/api/v1/namespaces", namespace)
		namespaces += string(namespace.json()) + "\n"
	}

	g, all := testkit.NewGenerator(*seedFlag), slices.Concat(mistakes, []mistake{c.addedField(), c.addedField()})
	var trials []trial
	for len(trials) < cmp.Or(*countFlag, 600) {
		pod := testkit.Lines[object](t, original.json())[0]
		how := makeMistake(g, all, pod)
		if pod.text("apiVersion") == "v1" {
			how += "; " + makeMistake(g, all, pod)
		}
		if pod.at("metadata") == nil || c.refusal(pod) != "" {
			continue
		}
		pod.at("metadata")["namespace"] = g.Pick("baseline", "restricted")
		trials = append(trials, trial{Of: pod.String(), Mistake: how, Refusal: c.refusal(pod), Object: pod.json()})
	}

	found := findingsOf(t, trials, "--kubernetes-version", c.release, "--disable", "duplicate-resource",
		"-", write(t, t.TempDir(), "namespaces.json", namespaces))
	refused := 0
	for i, tr := range trials {
		isRefused := strings.Contains(tr.Refusal, "violates PodSecurity")
		if slices.ContainsFunc(found[i], func(f finding) bool { return f.Rule == "pod-security" }) != isRefused {
			t.Errorf("%s: the server says %q, and check %v", tr, tr.Refusal, found[i])
		}
		if isRefused {
			refused++
		}
	}
	t.Logf("the server refuses %d of %d Pods", refused, len(trials))
	if refused == 0 {
		t.Error("no mistake broke a level")
	}
}
