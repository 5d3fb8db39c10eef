//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
)

const registryPassword = "opensesame-7"

// registries are a Helm repository and a real OCI registry on loopback. Both have the chart "web", and need a login.
type registries struct {
	helmURL, ociHost    string
	digests             map[string]string // by version
	isDown              atomic.Bool
	requests, downloads atomic.Int32
}

func startRegistries(t *testing.T) *registries {
	home, charts := t.TempDir(), t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, home)
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("KUBECONFIG", filepath.Join(home, "no-kubeconfig"))
	r := &registries{digests: map[string]string{}}
	files := http.FileServer(http.Dir(charts))
	r.helmURL = r.serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password != registryPassword {
			http.Error(w, "not with "+password, http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, request)
	}))
	proxy := &httputil.ReverseProxy{}
	target := startRegistry(t)
	proxy.Rewrite = func(request *httputil.ProxyRequest) {
		request.SetURL(target)
		request.Out.Host = request.In.Host
	}
	r.ociHost = strings.TrimPrefix(r.serve(t, proxy), "http://")
	pipe(t, []byte(registryPassword), "helm", "registry", "login", r.ociHost, "--plain-http", "-u", "me",
		"--password-stdin")
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0-rc.1", "2.0.0"} {
		run(t, "helm", "package", writeWebChart(t, version), "-d", charts)
		pushed := run(t, "sh", "-c", `helm push "$0" "$1" --plain-http 2>&1`,
			filepath.Join(charts, "web-"+version+".tgz"), "oci://"+r.ociHost+"/charts")
		r.digests[version] = regexp.MustCompile(`sha256:\w+`).FindString(string(pushed))
	}
	run(t, "helm", "repo", "index", charts)
	pipe(t, []byte(registryPassword), "helm", "repo", "add", "mine", r.helmURL, "--username", "me", "--password-stdin")
	return r
}

// serve counts the requests to a handler, and drops each while the registries are down.
func (r *registries) serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if r.isDown.Load() {
			panic(http.ErrAbortHandler)
		}
		if strings.HasSuffix(request.URL.Path, ".tgz") {
			r.downloads.Add(1)
		}
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func startRegistry(t *testing.T) *url.URL {
	dir, address := t.TempDir(), fmt.Sprintf("127.0.0.1:%d", freePorts(t)[0])
	hash, err := bcrypt.GenerateFromPassword([]byte(registryPassword), bcrypt.MinCost)
	must(t, err)
	background(t, "docker-registry", "serve", write(t, dir, "config.yaml", fmt.Sprintf(
		"{version: 0.1, storage: {filesystem: {rootdirectory: %q}}, http: {addr: %q}, "+
			"auth: {htpasswd: {realm: a, path: %q}}}",
		dir, address, write(t, dir, "htpasswd", "me:"+string(hash)+"\n"))))
	for range 300 {
		if connection, err := net.Dial("tcp", address); err == nil {
			must(t, connection.Close())
			return &url.URL{Scheme: "http", Host: address}
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("the registry did not start")
	return nil
}

// writeWebChart writes a chart whose selector changes in 2.0.0, where it also gains a field that does not exist.
func writeWebChart(t *testing.T, version string) string {
	dir := filepath.Join(t.TempDir(), "web")
	must(t, os.MkdirAll(filepath.Join(dir, "templates"), 0o700))
	label, stray := "app", ""
	if version == "2.0.0" {
		label, stray = "name", "  revisions: 3\n"
	}
	write(t, dir, "Chart.yaml", "{apiVersion: v2, name: web, version: "+version+"}\n")
	write(t, dir, "values.yaml", "replicas: 1\nimage: {tag: stable}\nresources: {}\nmode: a\nmonitor: false\n")
	write(t, dir, "large.yaml", "replicas: 9\n")
	write(t, dir, "values.schema.json", `{"properties": {"mode": {"type": "string"}}}`)
	write(t, dir, "templates/web.yaml", `{{- if eq .Values.mode "c" }}{{ fail "there is no such mode" }}{{ end }}
{{- if and .Values.monitor (not (.Capabilities.APIVersions.Has "example.org/v1")) }}{{ fail "no CRD" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  annotations: {version: {{ .Chart.Version | quote }}}
spec:
  replicas: {{ .Values.replicas }}
`+stray+`  selector:
    matchLabels: {`+label+`: web}
  template:
    metadata:
      labels: {`+label+`: web}
    spec:
      containers:
        - name: web
          image: "web:{{ .Values.image.tag }}"
          resources: {{- toYaml .Values.resources | nindent 12 }}
`)
	return dir
}
