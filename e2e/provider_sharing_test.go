//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"yamlsplit/internal/testkit"
)

var (
	sharingDays = flag.Int("sharing-days", 20, "how many applies TestBlindSharing makes")
	sharingSeed = flag.Uint64("sharing-seed", 1, "the seed of TestBlindSharing")
)

// sharedObjects returns what the resources may declare, by key. Between the versions, three must be replaced.
func sharedObjects(s scene, version int) map[string]string {
	label := fmt.Sprint("v", version)
	_, widget, _ := strings.Cut(crdText(s)[len("---\n"):], "---\n")
	return map[string]string{
		"ConfigMap/blind/x":                configMapText("x"),
		"PersistentVolumeClaim/blind/data": claimText,
		"Widget.blind.io/blind/w":          "---\n" + widget,
		"Deployment.apps/blind/web":        edited(deploymentText, "app: web", "app: "+label),
		"Job.batch/blind/j":                jobText("j", label, ""),
		"StatefulSet.apps/blind/db":        edited(statefulSetText, "one", label),
		"ClusterRole.rbac.authorization.k8s.io/blind": "---\n" +
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: blind}}\n",
	}
}

// liveUIDs returns those of the test's objects, by key.
func (s scene) liveUIDs() map[string]string {
	uids := map[string]string{}
	kinds := "configmaps,pvc,widgets.blind.io,deployments,jobs,statefulsets,clusterroles"
	out := pipe(s.t, []byte(s.kubectl("get", kinds, "-o", "json")), "yamlsplit", "to-json")
	for _, o := range testkit.Lines[object](s.t, out) {
		kind := o.text("kind")
		if group, _, hasGroup := strings.Cut(o.text("apiVersion"), "/"); hasGroup {
			kind += "." + group
		}
		key := path.Join(kind, o.text("metadata", "namespace"), o.text("metadata", "name"))
		if o.text("metadata", "deletionTimestamp") == "" && !strings.Contains(key, "/yamlsplit-") {
			uids[key] = uid(o)
		}
	}
	return uids
}

// mayGo returns the keys that a plan names for deletion or replacement. A destroy names all its objects.
func (p savedPlan) mayGo() map[string]bool {
	keys := map[string]bool{}
	for _, r := range p.Resources {
		for key, action := range r.Change.After.Changes {
			keys[key] = keys[key] || action != "adopt"
		}
		for key := range r.Change.Before.Objects {
			keys[key] = keys[key] || slices.Contains(r.Change.Actions, "delete")
		}
	}
	return keys
}

// serveWithFailingLists returns the address of a proxy that answers every list with the status, unless that is 0.
func (c *cluster) serveWithFailingLists(status *atomic.Int32) string {
	g, _ := c.openGate()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isList := strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadataList") ||
			r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/persistentvolumeclaims")
		if code := status.Load(); isList && code != 0 {
			http.Error(w, "not today", int(code))
			return
		}
		g.ServeHTTP(w, r)
	}))
	c.t.Cleanup(front.Close)
	return front.URL
}

// TestBlindSharing gives two or three resources random objects of one pool, so that they share and move them.
// Inputs are unknown at random, and lists fail at random.
func TestBlindSharing(t *testing.T) {
	skipIfShort(t)
	c := startFullCluster(t)
	var listStatus atomic.Int32
	provider := fmt.Sprintf("provider \"yamlsplit\" { host = %q }\n", c.serveWithFailingLists(&listStatus))
	t.Setenv("KUBE_CONFIG_PATH", "")
	s := scene{newWorkspace(t, "terraform", needsProvider), "blind"}
	s.kubectl("create", "namespace", s.namespace)
	crd, _, _ := strings.Cut(crdText(s)[len("---\n"):], "---\n")
	s.create(crd)
	s.kubectl("wait", "--for=condition=Established", "crd/widgets.blind.io")

	random := rand.New(rand.NewPCG(*sharingSeed, 0))
	tally := map[string]int{}
	for day := range *sharingDays {
		blocks, declared := s.randomResources(random, sharedObjects(s, random.IntN(2)))
		s.set(append(blocks, provider)...)
		statuses := []int32{0, 0, 0, 0, 0, 0, http.StatusForbidden, http.StatusInternalServerError}
		listStatus.Store(statuses[random.IntN(len(statuses))])
		before := s.liveUIDs()
		mayGo := s.savePlan().mayGo()
		out, err := s.try("apply", fmt.Sprint("-parallelism=", []int{1, 10}[random.IntN(2)]), "plan")
		after := s.liveUIDs()
		for key, old := range before {
			if after[key] == old {
				continue
			}
			tally["objects deleted or replaced"]++
			if !mayGo[key] || strings.HasPrefix(key, "PersistentVolumeClaim") {
				t.Fatalf("day %d: %s was lost, and the plan named %v\n%s", day, key, mayGo, out)
			}
		}
		for _, key := range declared {
			if err == nil && after[key] == "" {
				t.Fatalf("day %d: the apply was green, and %s is missing\n%s", day, key, out)
			}
		}
		tally[outcomeOf(t, string(out), err)]++
		const owned = "PersistentVolumeClaim/blind/owned"
		if widget := after["Widget.blind.io/blind/w"]; widget != "" && after[owned] == "" {
			s.create(edited(claimText, "name: data", "name: owned, "+
				"ownerReferences: [{apiVersion: blind.io/v1, kind: Widget, name: w, uid: "+widget+"}]"))
		}
	}
	t.Log(tally)
}

func (s scene) randomResources(random *rand.Rand, pool map[string]string) (blocks, declared []string) {
	names := []string{"a", "b", "c"}
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names[:2+random.IntN(2)] {
		text := configMapText(name)
		for _, key := range slices.Sorted(maps.Keys(pool)) {
			if random.IntN(3) == 0 {
				text += pool[key]
				declared = append(declared, key)
			}
		}
		app := s.app
		if random.IntN(3) == 0 {
			app = s.lateApp
		}
		blocks = append(blocks, app(name, text, allowAll, "wait = false"))
	}
	return blocks, declared
}

// outcomeOf requires an apply to have failed, if at all, for a reason that the day gave it.
func outcomeOf(t *testing.T, out string, err error) string {
	out = strings.Join(strings.Fields(out), " ")
	switch {
	case err == nil && strings.Contains(out, "Deletions wait"):
		return "green, with a deletion waiting"
	case err == nil:
		return "green"
	case strings.Contains(out, "what would go with it is not known"):
		return "stopped by a failing list"
	case !strings.Contains(out, "the plan did not name its replacement"):
		t.Errorf("the apply failed: %s", out)
	}
	return "stopped by an unnamed replacement"
}
