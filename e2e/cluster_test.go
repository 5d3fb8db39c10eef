//go:build e2e

package e2e

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// cluster is etcd and kube-apiserver on loopback, with no nodes and no controllers.
type cluster struct {
	t         *testing.T
	url       string
	token     string
	client    *http.Client
	resources map[string]resource // by "apiVersion/kind"
}

type resource struct {
	Name, Kind string
	Namespaced bool
}

func freePorts(t *testing.T) (ports [3]int) {
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports
}

func background(t *testing.T, name string, args ...string) {
	var log bytes.Buffer
	command := exec.Command(name, args...)
	command.Stderr = &log
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		if _ = command.Wait(); command.ProcessState.Exited() {
			t.Errorf("%s stopped by itself:\n%s", name, log.Bytes()[max(0, log.Len()-2000):])
		}
	})
}

// startCluster points kubectl and Terraform at a new server until the test ends.
// Webhooks are off and aggregated APIs route by endpoints, of which there are
// none, so the server dials nothing whatever is applied to it.
func startCluster(t *testing.T) *cluster {
	dir, ports := t.TempDir(), freePorts(t)
	client, peer := fmt.Sprint("http://127.0.0.1:", ports[0]), fmt.Sprint("http://127.0.0.1:", ports[1])
	c := &cluster{t: t, url: fmt.Sprint("https://127.0.0.1:", ports[2]), token: rand.Text(), resources: map[string]resource{}}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	keyFile := write(t, dir, "sa.key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	authority := filepath.Join(dir, "certs", "apiserver.crt")

	background(t, "etcd", "--data-dir", filepath.Join(dir, "etcd"), "--initial-cluster", "default="+peer,
		"--listen-client-urls", client, "--advertise-client-urls", client, "--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer)
	background(t, "kube-apiserver", "--etcd-servers", client, "--cert-dir", filepath.Dir(authority),
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", fmt.Sprint(ports[2]),
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/16",
		"--token-auth-file", write(t, dir, "tokens.csv", c.token+",admin,admin,system:masters\n"), "--authorization-mode", "RBAC", "--allow-privileged",
		"--service-account-issuer", "https://127.0.0.1", "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		"--enable-aggregator-routing", "--disable-admission-plugins", "ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook")

	config := write(t, dir, "kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": %q, "certificate-authority": %q}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`, c.url, authority, c.token))
	t.Setenv("KUBECONFIG", config)
	t.Setenv("KUBE_CONFIG_PATH", config)
	t.Setenv("KUBECACHEDIR", filepath.Join(dir, "cache"))
	c.waitUntilReady(authority)
	return c
}

func (c *cluster) waitUntilReady(authority string) {
	for range 240 {
		time.Sleep(500 * time.Millisecond)
		certificate, _ := os.ReadFile(authority)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(certificate)
		c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
		_, notReady := c.request("GET", "/readyz", nil)
		if _, err := c.request("GET", "/api/v1/namespaces/default", nil); notReady == nil && err == nil {
			return
		}
	}
	c.t.Fatal("the server did not start")
}

func (c *cluster) request(method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(method, c.url+path, bytes.NewReader(body))
	must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return nil, fmt.Errorf("%s: %.400s", response.Status, answer)
	}
	return answer, err
}

// collection returns where such objects are created, or "" if the server does not know the kind.
func (c *cluster) collection(o object) string {
	version, base := o.text("apiVersion"), "/api/v1"
	if version != "v1" {
		base = "/apis/" + version
	}
	if _, known := c.resources[version+"/"+o.text("kind")]; !known {
		var list struct{ Resources []resource }
		answer, _ := c.request("GET", base, nil)
		_ = json.Unmarshal(answer, &list) // an unknown group has none
		for _, r := range list.Resources {
			if !strings.Contains(r.Name, "/") {
				c.resources[version+"/"+r.Kind] = r
			}
		}
	}
	r, known := c.resources[version+"/"+o.text("kind")]
	if !known {
		return ""
	}
	if r.Namespaced {
		base += "/namespaces/" + o.text("metadata", "namespace")
	}
	return base + "/" + r.Name
}

// dryRun returns the object that the server would store.
func (c *cluster) dryRun(collection string, o object) (stored object, err error) {
	answer, err := c.request("POST", collection+"?dryRun=All", o.json())
	if err == nil {
		err = json.Unmarshal(answer, &stored)
	}
	return stored, err
}

// addNamespaces creates the namespaces that the objects live in, other than those to leave out.
func (c *cluster) addNamespaces(objects []object, leaveOut map[string]bool) {
	for _, o := range objects {
		name := o.text("metadata", "namespace")
		if _, err := c.request("GET", "/api/v1/namespaces/"+name, nil); err != nil && name != "" && !leaveOut[name] {
			_, err = c.request("POST", "/api/v1/namespaces", object{"metadata": object{"name": name}}.json())
			must(c.t, err)
		}
	}
}
