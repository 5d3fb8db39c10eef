//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"testing"
)

var (
	mishapCount = flag.Int("mishaps", 30, "how many upgrades TestBlindMishaps disturbs")
	mishapSeed  = flag.Uint64("mishap-seed", 1, "the seed of the mishaps")
)

// gate stands between the provider and the server, and counts the requests that write.
type gate struct {
	http.Handler

	lock sync.Mutex
	// At write number at, mishap is called. If it is nil, the gate refuses that object from then on.
	writes, at int
	mishap     func()
	refused    string
}

func (g *gate) arm(at int, mishap func()) (writesBefore int) {
	g.lock.Lock()
	defer g.lock.Unlock()
	writesBefore = g.writes
	g.writes, g.at, g.mishap, g.refused = 0, at, mishap, ""
	return writesBefore
}

func (g *gate) refuses(r *http.Request) bool {
	if r.Method == http.MethodGet || r.URL.Query().Has("dryRun") {
		return false
	}
	target := r.URL.Path
	if r.Method == http.MethodPost {
		body, _ := io.ReadAll(r.Body) // an interrupted request may be cut short
		r.Body = io.NopCloser(bytes.NewReader(body))
		var o object
		_ = json.Unmarshal(body, &o)
		target += "/" + o.text("metadata", "name")
	}
	g.lock.Lock()
	defer g.lock.Unlock()
	g.writes++
	if g.writes == g.at && g.mishap != nil {
		g.mishap()
	} else if g.writes == g.at {
		g.refused = target
	}
	return target == g.refused
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if g.refuses(r) {
		http.Error(w, "not today", http.StatusForbidden)
		return
	}
	g.Handler.ServeHTTP(w, r)
}

func (c *cluster) openGate() (g *gate, address string) {
	server, err := url.Parse(c.url)
	must(c.t, err)
	g = &gate{Handler: &httputil.ReverseProxy{
		Transport: c.client.Transport, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(server)
			r.Out.Header.Set("Authorization", "Bearer "+c.token)
		},
	}}
	front := httptest.NewServer(g)
	c.t.Cleanup(front.Close)
	return g, front.URL
}

// TestBlindMishaps disturbs an upgrade at a random write, and then tries again or goes back.
func TestBlindMishaps(t *testing.T) {
	skipIfShort(t)
	c := startFullCluster(t)
	g, address := c.openGate()
	t.Setenv("KUBE_CONFIG_PATH", "")
	w := newWorkspace(t, "terraform", fmt.Sprintf("provider \"yamlsplit\" { host = %q }\n", address)+
		byProvider.replacingBlock())
	releases := mishapReleases(t, w)

	// An undisturbed apply shows how many writes there are, and what each release is in the cluster.
	var writes [2]int
	var want [2]map[string]map[string]string
	for _, release := range []int{0, 1, 0, 1, 0} {
		w.give(releases[release])
		w.settle()
		writes[release] = g.arm(0, nil)
		want[release] = c.essences(slices.Concat(releases[:]...))
	}
	claims := func() string { return string(run(t, "kubectl", "get", "pvc", "-o", "jsonpath={..metadata.uid}")) }
	oldClaims := claims()

	random := rand.New(rand.NewPCG(*mishapSeed, 0))
	now, tally := 0, map[string]int{}
	for range *mishapCount {
		next := 1 - now
		at := 1 + random.IntN(writes[next])
		signal := []syscall.Signal{0, syscall.SIGINT, syscall.SIGKILL}[random.IntN(3)]
		what := fmt.Sprintf("%s at write %d towards release %d", signal, at, next)
		t.Log(what)
		w.give(releases[next])
		if w.applyDisturbed(g, at, signal) == nil {
			tally["ended before the mishap took effect"]++
			c.requireEssences(releases, want[next], what)
		} else if signal == 0 {
			w.failsToApply("not today")
		}
		g.arm(0, nil)
		if goesOn := random.IntN(2) == 0; goesOn {
			now = next
		}
		w.give(releases[now])
		w.settle()
		c.requireEssences(releases, want[now], fmt.Sprint(what, ", then release ", now))
		if claims() != oldClaims {
			t.Fatalf("%s: a claim was lost", what)
		}
		tally[fmt.Sprintf("%s, retried: %v", signal, now == next)]++
	}
	t.Logf("%d and %d objects, %v writes; %v", len(releases[0]), len(releases[1]), writes, tally)
}

// mishapReleases differ by everyday edits, immutable ones, and objects of kinds that only one of them has.
func mishapReleases(t *testing.T, w *workspace) (releases [2][]object) {
	own := [2]string{
		claimText + configMapText("old") + "---\n{apiVersion: v1, kind: PodTemplate, metadata: {name: old}, " +
			"template: {spec: {containers: [{name: c, image: app}]}}}",
		edited(claimText, "name: data", "name: logs") + configMapText("new") +
			"---\n{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: new}}",
	}
	for i, step := range []string{"1", "2"} {
		releases[i] = slices.Concat(sharedCase(t, "edits."+step, "default"), sharedCase(t, "crd."+step, "default"),
			objectsOf(t, "-n", "default", "testdata/upgrade."+step+".yaml", write(t, w.dir, "own.yaml", own[i])))
	}
	return releases
}

// applyDisturbed sends the signal to Terraform and its provider, as a terminal does. For 0, the gate refuses.
func (w *workspace) applyDisturbed(g *gate, at int, signal syscall.Signal) error {
	command := w.command("apply", "-auto-approve")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(w.t, command.Start())
	if group := -command.Process.Pid; signal != 0 {
		g.arm(at, func() { _ = syscall.Kill(group, signal) })
	} else {
		g.arm(at, nil)
	}
	return command.Wait()
}

// essences has nothing for an object that does not exist.
func (c *cluster) essences(objects []object) map[string]map[string]string {
	all := map[string]map[string]string{}
	for name, live := range c.snapshot(objects) {
		if live != nil {
			all[name] = essence(live)
		}
	}
	return all
}

func (c *cluster) requireEssences(releases [2][]object, want map[string]map[string]string, what string) {
	c.t.Helper()
	objects := slices.Concat(releases[:]...)
	got := c.essences(objects)
	for _, o := range objects {
		if name := o.String(); !maps.Equal(got[name], want[name]) {
			c.t.Fatalf("%s: the apply was green, but in %s %q", what, name, differences(got[name], want[name]))
		}
	}
}
