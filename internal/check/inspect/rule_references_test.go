package inspect

import (
	"fmt"
	"strings"
	"testing"
)

func TestReferences(t *testing.T) {
	const (
		secret   = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: a}}"
		settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, binaryData: {host: ''}}"
	)
	pod := func(container, spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: a, tier: b}}, " +
			"spec: {containers: [{name: a, image: a, " + container + "}], " + spec + "}}"
	}
	variable := func(source string) string { return pod("env: [{name: A, valueFrom: {"+source+"}}]", "") }
	volume := func(source string) string { return pod("", "volumes: [{name: a, "+source+"}]") }
	service := func(selector, target string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: web}, " +
			"spec: {selector: {" + selector + "}, ports: [{name: web, port: 80, targetPort: " + target + "}]}}"
	}
	ingress := func(port string) string {
		return "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, " +
			"spec: {defaultBackend: {service: {name: web, port: {" + port + "}}}}}"
	}
	misspelt := variable("secretKeyRef: {name: db, key: pasword}")
	server := pod("ports: [{name: http, containerPort: 8080}]", "")
	const noKey = `the Secret "db" has no key "pasword"; did you mean "password"?`
	for _, c := range []struct{ first, second, want string }{
		{secret, misspelt, noKey},
		{misspelt, secret, noKey},
		{secret, variable("secretKeyRef: {name: db, key: password}"), ""},
		{secret, variable("secretKeyRef: {name: db, key: pasword, optional: true}"), ""},
		{secret, variable("secretKeyRef: {name: other, key: pasword}"), ""},
		{settings, misspelt, ""},
		{strings.Replace(secret, "name: db", "name: db, namespace: b", 1), misspelt, ""},
		{strings.Replace(secret, "password: a", "", 1), misspelt, ""},
		{secret, volume("secret: {secretName: db, items: [{key: pasword, path: a}]}"), noKey},
		{settings, volume("configMap: {name: db, items: [{key: host, path: a}]}"), ""},
		{settings, volume("projected: {sources: [{configMap: {name: db, items: [{key: user, path: a}]}}]}"),
			`the ConfigMap "db" has no key "user"; add the key, or set "optional: true"`},

		{service("", "80"), ingress("number: 80"), ""},
		{service("", "80"), ingress("name: web"), ""},
		{service("", "81"), ingress("number: 81"),
			`the Service "web" has no port "81"; name one of the Service's "ports"`},
		{ingress("name: wbe"), service("", "80"), `the Service "web" has no port "wbe"; did you mean "web"?`},

		{service("app: a", "http"), server, ""},
		{service("app: a", "9090"), server, ""},
		{service("app: a, tier: c", "htpp"), server, ""},
		{service("", "htpp"), server, ""},
		{service("app: a", "htpp"), server,
			`the pods that this Service selects have no port named "htpp"; did you mean "http"?`},
	} {
		got := ""
		for _, p := range findings(t, "---\n"+c.first+"\n---\n"+c.second+"\n---\n") {
			got += fmt.Sprintf("%s; %s", p.Message, p.Hint)
		}
		if got != c.want {
			t.Errorf("%s\n%s\n got: %s\nwant: %s", c.first, c.second, got, c.want)
		}
	}
}

func TestAClusterHasItsSystemRolesFromTheStart(t *testing.T) {
	for prefix, want := range map[string]string{"system": "", "shop": "misspelt-reference:4:warning"} {
		const group = "rbac.authorization.k8s.io"
		input := object(group+"/v1", "ClusterRoleBinding", "name: a") +
			"roleRef: {apiGroup: " + group + ", kind: ClusterRole, name: '" + prefix + ":node-raeder'}\n---\n" +
			object(group+"/v1", "ClusterRole", "name: '"+prefix+":node-reader'")
		wantFindings(t, input, want, "")
	}
}

func TestReferencesInValuesAndHosts(t *testing.T) {
	release := func(values string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "name: a, namespace: b") +
			"spec: {values: " + values + "}\n---\n"
	}
	application := func(helm string) string {
		return object("argoproj.io/v1alpha1", "Application", "name: a") +
			"spec: {destination: {namespace: b}, source: {helm: " + helm + "}}\n---\n"
	}
	route := func(host string) string {
		return object("networking.istio.io/v1", "VirtualService", "name: a, namespace: a") +
			"spec: {http: [{route: [{destination: {host: " + host + "}}]}]}\n---\n"
	}
	login := object("v1", "Secret", "name: web-login, namespace: b") + "stringData: {password: a}"
	service := object("v1", "Service", "name: storefront, namespace: b") + headless
	gateway := object("gateway.networking.k8s.io/v1", "Gateway", "name: external, namespace: b")
	const misspelt = "misspelt-reference:4:warning"
	for _, c := range []struct{ input, want string }{
		{application("{valuesObject: {existingSecret: web-lgoin}}") + login, misspelt},
		{application("{values: 'existingSecret: web-lgoin'}") + login, misspelt},
		{application("{values: 'existingSecret: web-login'}") + login, ""},
		{application("{values: 'existingSecret: web-lgoin', parameters: [{value: a=web-lgoin}]}") + login, ""},
		{release("{route: {parentRefs: [{name: extrenal}]}}") + gateway, misspelt},
		{route("storefornt.b.svc.cluster.local") + service, misspelt},
		{route("storefront.b.svc.cluster.local") + service, ""},
		{route("storefornt.b.example.org") + service, ""},
		{route("storefornt") + service, ""},
	} {
		wantFindings(t, c.input, c.want, "")
	}
}
