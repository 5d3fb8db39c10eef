//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

// groups is a --format terraform file.
type groups map[string]map[string]struct {
	Manifest object
	Inexact  string
}

func convert(t *testing.T, path string) (g groups) {
	text := run(t, "yamlsplit", "to-json", "--format", "terraform", "--disable", beyondTheServer, "-n", "default", path)
	must(t, json.Unmarshal(text, &g))
	return g
}

// applyFile makes a first apply, and allows what the kubernetes provider would alter.
func applyFile(t *testing.T, program string, a applier, path string) {
	g := convert(t, path)
	own := map[string]bool{}
	for _, entry := range g["first"] {
		own[entry.Manifest.text("metadata", "name")] = true
	}
	arguments := []string{`path = "input.json"`, `namespace = "default"`}
	var inexact []string
	for _, group := range g {
		for key, entry := range group {
			if entry.Inexact != "" && a == byModule {
				inexact = append(inexact, key)
			}
		}
	}
	if inexact != nil {
		arguments = append(arguments, `allow_inexact = ["`+strings.Join(inexact, `", "`)+`"]`)
	}
	objects := objectsOf(t, path)
	startFullCluster(t).addNamespaces(objects, own)
	w := newWorkspace(t, program, a.block(arguments...))
	write(t, w.dir, "input.json", string(jsonLines(objects)))
	if len(g["custom"]) > 0 {
		w.applyFirst()
	}
	w.settle()
	t.Logf("first %d, secrets %d, main %d, custom %d; inexact: %q",
		len(g["first"]), len(g["secrets"]), len(g["main"]), len(g["custom"]), inexact)
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("runs only in the full suite")
	}
}

func TestAwkwardObjectsSettle(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) {
		applyFile(t, "terraform", a, testkit.Shared(t, "cases/terraform-awkward.jsonl"))
	})
}

func TestOurAwkwardObjectsSettleWithOpenTofu(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) { applyFile(t, "tofu", a, "testdata/awkward.yaml") })
}

func TestStrayNamespacesAndHooksSettle(t *testing.T) {
	skipIfShort(t)
	applyFile(t, "terraform", byProvider, testkit.Shared(t, "cases/terraform/migration.yaml"))
}

func TestCorpusSettles(t *testing.T) {
	skipIfShort(t)
	forEachApplier(t, func(t *testing.T, a applier) {
		for _, path := range testkit.Corpus(t) {
			t.Run(filepath.Base(path), func(t *testing.T) { applyFile(t, "terraform", a, path) })
		}
	})
}

// steadyDefault matches the defaults that yamlsplit leaves to the server, because they cannot go stale.
var steadyDefault = regexp.MustCompile(strings.Join([]string{
	// An empty mapping says nothing to the provider.
	`=map\[string\]interface \{\}\{\}$`, `=<nil>$`,
	// Constants in a part that every object of the kind has.
	`^\w+(\.spec)?\.\w+=`,
	`\.template\.spec\.(dnsPolicy|restartPolicy|schedulerName|terminationGracePeriodSeconds)=`,
	`^StatefulSet\.spec\.persistentVolumeClaimRetentionPolicy\.`,
	`^CustomResourceDefinition\.spec\.(names|conversion\.strategy)`,
	`^CSIDriver\.spec\.volumeLifecycleModes`, `\.roleRef\.apiGroup=`,
	// What the server allocates, or what only a replacement changes.
	`^Service\.spec\.(clusterIPs|ipFamilies)`, `^(Job|ReplicationController)\.spec\.selector\.`,
	`^StatefulSet\.spec\.volumeClaimTemplates`, `^Pod\.`, `^Namespace\.spec\.finalizers`,
	// Computed fields.
	`\.metadata\.(labels|annotations|finalizers)`,
}, "|"))

// TestDefaultsAgreeWithTheServer has the server fill in its defaults for each built-in object, as it was written and
// as yamlsplit completes it. The two must be the same, and the server must have had nothing of note to add to ours.
func TestDefaultsAgreeWithTheServer(t *testing.T) {
	c := startCluster(t)
	others := []string{
		"testdata/awkward.yaml", "testdata/defaults.yaml", "testdata/upgrade.1.yaml", "testdata/upgrade.2.yaml",
		testkit.Shared(t, "cases/terraform-awkward.jsonl"),
	}
	compared := 0
	for _, path := range append(testkit.Corpus(t), others...) {
		completed := map[string]object{}
		for _, group := range convert(t, path) {
			for _, entry := range group {
				completed[c.collection(entry.Manifest)+"/"+entry.Manifest.text("metadata", "name")] = entry.Manifest
			}
		}
		originals := objectsOf(t, "-n", "default", path)
		c.addNamespaces(originals, nil)
		for _, original := range originals {
			manifest := completed[c.collection(original)+"/"+original.text("metadata", "name")]
			// This server has no admission, which would give the original the token volume that yamlsplit adds.
			gainsToken := original.text("kind") == "Pod" && original.at("spec")["volumes"] != nil
			if gainsToken && manifest != nil {
				_, err := c.fresh(manifest)
				must(t, err)
			} else if c.collection(original) != "" && manifest != nil {
				compareStored(c, original, manifest)
				compared++
			}
		}
	}
	t.Logf("%d objects", compared)
}

func compareStored(c *cluster, original, manifest object) {
	var stored []map[string]string
	for _, o := range []object{original, manifest} {
		if o.text("kind") == "Namespace" { // it may exist by now
			o.at("metadata")["name"] = "another"
		}
		delete(o.at("metadata"), "resourceVersion") // refused on creation
		answer, err := c.dryRun(c.collection(o), o)
		if err != nil {
			c.t.Errorf("%s: %v", original, err)
			return
		}
		stored = append(stored, essence(answer))
	}
	if !maps.Equal(stored[1], stored[0]) {
		c.t.Errorf("%s has another meaning: %q", original, differences(stored[1], stored[0]))
	}
	written := flatten(manifest)
	for path, text := range stored[1] {
		added := original.text("kind") + path + "=" + text
		if written[path] == "" && !steadyDefault.MatchString(added) {
			c.t.Errorf("%s: the server adds %s", original, added)
		}
	}
}

func TestWhatTheKubernetesProviderWouldAlterIsRefused(t *testing.T) {
	skipIfShort(t)
	startFullCluster(t)
	w := newWorkspace(t, "terraform", byModule.givenBlock())
	w.give(objectsOf(t, write(t, w.dir, "late.yaml", lateObjects)))
	w.refuses("cannot apply ConfigMap/default/late as it is written")
}
