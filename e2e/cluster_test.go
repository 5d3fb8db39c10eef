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

// cluster is etcd and kube-apiserver on loopback. It has no nodes, so no Pod runs.
type cluster struct {
	t         *testing.T
	dir       string
	url       string
	token     string
	client    *http.Client
	resources map[string]resource // by "apiVersion/kind"
}

// server is a kube-apiserver.
type server struct {
	program string
	gates   string // the feature gates to turn on
	// standsFor is a later release that has those gates on, and whose server is not to be had.
	standsFor string
}

var (
	plainServer = server{program: "kube-apiserver"}
	oldServer   = server{program: "kube-apiserver-1.29"}
	newServer   = server{program: "kube-apiserver", standsFor: "1.37", gates: `ClusterTrustBundle
		ClusterTrustBundleProjection ContainerRestartRules DRAConsumableCapacity DRADeviceBindingConditions
		DRADeviceTaints DRAExtendedResource DRAPartitionableDevices EnvFiles HostnameOverride
		HPAConfigurableTolerance HPAScaleToZero ImageVolume MaxUnavailableStatefulSet MutableCSINodeAllocatableCount
		PodCertificateRequest RelaxedServiceNameValidation SELinuxMount StrictIPCIDRValidation`}
)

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
		_ = command.Wait()
		if command.ProcessState.Exited() {
			t.Errorf("%s stopped by itself:\n%s", name, log.Bytes()[max(0, log.Len()-2000):])
		}
	})
}

// startCluster points kubectl and Terraform at a new server until the test ends. It has no
// controllers, so that it keeps just what a test gives it and admits a Pod with no ServiceAccount.
func startCluster(t *testing.T) *cluster { return startServer(t, plainServer, "ServiceAccount") }

// startFullCluster is startCluster with ServiceAccount admission and kube-controller-manager, which opens no port.
func startFullCluster(t *testing.T) *cluster {
	c := startServer(t, plainServer)
	background(t, "kube-controller-manager", "--kubeconfig", c.file("kubeconfig"),
		"--bind-address", "127.0.0.1", "--secure-port", "0", "--leader-elect=false",
		"--kube-api-qps", "200", "--kube-api-burst", "400", "--flex-volume-plugin-dir", c.file("flexvolume"),
		"--service-account-private-key-file", c.file("sa.key"), "--root-ca-file", c.file(authority))
	c.await("the controllers' start", func() bool {
		_, err := c.request("GET", "/api/v1/namespaces/default/serviceaccounts/default", nil)
		return err == nil
	})
	return c
}

// authority is the file in which the server puts its own certificate.
const authority = "certs/apiserver.crt"

func (c *cluster) file(name string) string { return filepath.Join(c.dir, name) }

// startServer turns webhooks off and routes aggregated APIs by endpoints, of
// which there are none, so the server dials nothing whatever is applied to it.
func startServer(t *testing.T, s server, pluginsOff ...string) *cluster {
	ports := freePorts(t)
	c := &cluster{
		t: t, dir: t.TempDir(), url: fmt.Sprint("https://127.0.0.1:", ports[0]),
		token: rand.Text(), resources: map[string]resource{},
	}
	client := fmt.Sprint("http://127.0.0.1:", ports[1])
	peer := fmt.Sprint("http://127.0.0.1:", ports[2])
	background(t, "etcd", "--data-dir", c.file("etcd"), "--initial-cluster", "default="+peer,
		"--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer)

	key := write(t, c.dir, "sa.key", newSigningKey(t))
	tokens := write(t, c.dir, "tokens.csv", c.token+",admin,admin,system:masters\n")
	pluginsOff = append(pluginsOff, "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook")
	background(t, s.program, "--etcd-servers", client, "--cert-dir", filepath.Dir(c.file(authority)),
		"--feature-gates", strings.Join(append(strings.Fields(s.gates), ""), "=true,"),
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", fmt.Sprint(ports[0]),
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/16",
		"--token-auth-file", tokens, "--authorization-mode", "RBAC", "--allow-privileged",
		"--service-account-issuer", "https://127.0.0.1",
		"--service-account-key-file", key, "--service-account-signing-key-file", key,
		// This etcd is too old to tell the server's cache that it is up to date, and new watches would time out.
		"--watch-cache-sizes", "deployments.apps#0,statefulsets.apps#0,daemonsets.apps#0",
		"--enable-aggregator-routing", "--disable-admission-plugins", strings.Join(pluginsOff, ","))

	config := write(t, c.dir, "kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config",
		"current-context": "test", "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
		"clusters": [{"name": "test", "cluster": {"server": %q, "certificate-authority": %q}}],
		"users": [{"name": "test", "user": {"token": %q}}]}`, c.url, c.file(authority), c.token))
	t.Setenv("KUBECONFIG", config)
	t.Setenv("KUBE_CONFIG_PATH", config)
	t.Setenv("KUBECACHEDIR", c.file("cache"))
	c.await("the server's start", c.isReady)
	return c
}

func newSigningKey(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

// await waits for something that the cluster does in its own time.
func (c *cluster) await(what string, happened func() bool) {
	c.t.Helper()
	for range 720 {
		if happened() {
			return
		}
		time.Sleep(250 * time.Millisecond)
	}
	c.t.Fatal("gave up waiting for " + what)
}

func (c *cluster) isReady() bool {
	certificate, _ := os.ReadFile(c.file(authority)) // the server may not have written it yet
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	_, notReady := c.request("GET", "/readyz", nil)
	_, noNamespace := c.request("GET", "/api/v1/namespaces/default", nil)
	return notReady == nil && noNamespace == nil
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
		if name == "" || leaveOut[name] {
			continue
		}
		if _, err := c.request("GET", "/api/v1/namespaces/"+name, nil); err != nil {
			_, err = c.request("POST", "/api/v1/namespaces", object{"metadata": object{"name": name}}.json())
			must(c.t, err)
		}
	}
}

// live returns the object of the same name in the cluster, or nil.
func (c *cluster) live(o object) (stored object) {
	answer, err := c.request("GET", c.collection(o)+"/"+o.text("metadata", "name"), nil)
	if err == nil {
		must(c.t, json.Unmarshal(answer, &stored))
	}
	return stored
}
