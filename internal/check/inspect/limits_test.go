package inspect

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

func TestSizesAtTheirLimits(t *testing.T) {
	long := func(n int) string { return strings.Repeat("a", n) }
	encoded := func(n int) string { return base64.StdEncoding.EncodeToString([]byte(long(n))) }
	const copied = len(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"a":""}}` +
		"kubectl.kubernetes.io/last-applied-configuration")
	const lastApplied = "name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: %s}"
	const refused, warning = "too-large:1:error", "too-large:1:warning"
	for _, c := range []struct{ input, want, says string }{
		{configMap + "data: {a: " + long(256<<10-copied) + "}", "", ""},
		{configMap + "data: {a: " + long(256<<10-copied+1) + "}", warning, "262145 bytes"},
		{object("v1", "ConfigMap", fmt.Sprintf(lastApplied, long(200<<10))), "", ""},
		{object("v1", "ConfigMap", "name: a, annotations: {a: "+long(256<<10-1)+"}"), warning, "client-side"},
		{secret + "data: {a: " + encoded(1<<20) + "}", warning, "client-side"},
		{secret + "data: {a: " + encoded(1<<20) + "}\nstringData: {a: " + long(1<<20) + "}", warning, "client-side"},
		{secret + "data: {a: " + encoded(1<<20) + "}\nstringData: {b: a}", "too-large:4:error", "1048577 bytes"},
		{configMap + `data: {a: "` + strings.Repeat(`\x01`, 600<<10) + `"}`, refused, "as JSON"},
		{object("v1", "Pod", "name: a") + "spec: {containers: [{name: a, image: " + long(255) + "}]}", "", ""},
		{object("v1", "Pod", "name: a") + "spec: {containers: [{name: a, image: " + long(256) + "}]}",
			"invalid-image:4:error", ""},
		{workload("StatefulSet", "name: "+long(54), "a: a", oneContainer), "statefulset-name:3:warning", "most"},
	} {
		wantFindings(t, c.input, c.want, c.says)
	}
}

// Past these limits a rule is silent, so that its work stays linear.
func TestWhatIsTooLargeToJudge(t *testing.T) {
	repeat := func(count int, format string) (text string) {
		for i := range count {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	project := func(spec string) string {
		return object("argoproj.io/v1alpha1", "AppProject", "name: a") + "spec: {" + spec + "}\n---\n" +
			object("argoproj.io/v1alpha1", "Application", "name: a") +
			"spec: {project: a, destination: {name: a, namespace: a}, source: {repoURL: a}}"
	}
	for name, c := range map[string]struct {
		limit int
		input func(count int) string
	}{
		"destinations": {500, func(n int) string {
			return project("sourceRepos: [a], destinations: [" + repeat(n, "{name: a, namespace: 'b%d*'},") + "]")
		}},
		"repositories": {500, func(n int) string {
			return project("destinations: [{name: a, namespace: a}], sourceRepos: [" + repeat(n, "'b%d*',") + "]")
		}},
		"denials": {500, func(n int) string {
			return project("destinations: [{name: a, namespace: a}], sourceRepos: ['!a', " + repeat(n-1, "'!b%d',") +
				"]")
		}},
		"fetched keys": {200, func(n int) string {
			return object("external-secrets.io/v1", "ExternalSecret", "name: a") +
				"spec: {target: {template: {data: {a: '{{ .b }}'}}}, data: [" + repeat(n, "{secretKey: a%d},") + "]}"
		}},
		"groups of pods": {100, func(n int) string {
			return repeat(n, object("v1", "Pod", "name: a%[1]d, labels: {app: a, id: a%[1]d}")+podSpec+"\n---\n") +
				object("v1", "Service", "name: a") + "spec: {selector: {app: a}, ports: [{port: 80, targetPort: web}]}"
		}},
	} {
		if at, over := len(findings(t, c.input(c.limit))), len(findings(t, c.input(c.limit+1))); at != 1 || over != 0 {
			t.Errorf("%s: %d findings at the limit, and %d over it", name, at, over)
		}
	}
}

func TestSecretsThatAreOnlyNearlyWrong(t *testing.T) {
	certificate, key := newPair(t)
	private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	der, _ := x509.MarshalECPrivateKey(private)
	const tls, pull = "type: kubernetes.io/tls\n", "type: kubernetes.io/dockerconfigjson\n"
	pair := func(certificate, key string) string {
		return fmt.Sprintf("stringData: {tls.crt: %q, tls.key: %q}", certificate, key)
	}
	logins := func(first string) string {
		return pull + `stringData: {.dockerconfigjson: '{"auths": {"a": ` + first +
			`, "b": {}, "c": {}, "d": {}, "e": {}}}'}`
	}
	sshKey := strings.TrimSpace(strings.ReplaceAll(key, "PRIVATE KEY", "OPENSSH PRIVATE KEY"))
	usesBinary := "---\n" + object("v1", "Pod", "name: a") +
		"spec: {containers: [{name: a, image: a, envFrom: [{secretRef: {name: a}}]}]}\n---\n"
	for _, c := range []struct{ input, want, says string }{
		{secret + tls + strings.Replace(pair(certificate, key), "{", "{ca.crt: other, ", 1), "", ""},
		{secret + tls + pair(certificate, base64.StdEncoding.EncodeToString(der)), "secret-tls:5:error", "lacks"},
		{secret + tls + pair(strings.ReplaceAll(certificate, "CERTIFICATE", "OTHER"), certificate),
			"secret-tls:5:error", "no certificate"},
		{secret + tls + pair(certificate, strings.Repeat(certificate, 100)), "", ""},
		{secret + pull + "stringData: {.dockerconfigjson: '{'}", "invalid-value:5:error", ""},
		{secret + logins(`{"password": "a"}`), "", ""},
		{secret + logins(`{"password": "a\n"}`), "secret-pull:5:warning", "newline"},
		{secret + logins(`{"auth": "YQ=="}`), "secret-pull:5:error", "USER:PASSWORD"},
		{object("v1", "Secret", "name: a, labels: {argocd.argoproj.io/secret-type: repository}") +
			fmt.Sprintf("stringData: {a: %q}", sshKey), "", ""},
		{secret + fmt.Sprintf("stringData: {tls.key: %q}", sshKey), "", ""},
		{secret + "stringData: {tls.crt: '-----BEGIN {{ " + strings.Repeat("a", 686) + "'}", "", ""},
		{secret + "stringData: {tls.crt: '-----BEGIN {{ " + strings.Repeat("a", 687) + "'}", "secret-tls:4:warning",
			"damaged"},
		{secret + "data: {a: AA==}\n" + usesBinary + secret + "data: {a: YQ==}", "duplicate-resource:11:error", ""},
	} {
		wantFindings(t, c.input, c.want, c.says)
	}
}
