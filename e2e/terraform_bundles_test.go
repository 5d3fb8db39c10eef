//go:build e2e

package e2e

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var bundleFolder = flag.String("bundles", "", "a folder with two releases of each bundle: NAME.1.yaml, NAME.2.yaml")

// TestBundles takes each bundle from one release to the next, through the provider back again, and then destroys it.
func TestBundles(t *testing.T) {
	if *bundleFolder == "" {
		t.Skip("needs -bundles")
	}
	paths, err := filepath.Glob(filepath.Join(*bundleFolder, "*.1.yaml"))
	must(t, err)
	for _, program := range []string{"terraform", "tofu"} {
		for _, path := range paths {
			stem := strings.TrimSuffix(path, ".1.yaml")
			t.Run(program+"/"+filepath.Base(stem), func(t *testing.T) {
				forEachApplier(t, func(t *testing.T, a applier) { upgradeAndDestroy(t, program, a, stem) })
			})
		}
	}
}

func upgradeAndDestroy(t *testing.T, program string, a applier, stem string) {
	c := startFullCluster(t)
	configuration, releases := a.givenBlock(), []string{"1", "2"}
	if a == byProvider {
		c.runPods()
		configuration = needsProvider + manifests("app", `path = "objects.json"`, "delete_data = true")
		releases = append(releases, "1")
	}
	w := newWorkspace(t, program, configuration)
	var before []object
	for _, release := range releases {
		after := objectsOf(t, "-n", "default", stem+"."+release+".yaml")
		old := c.snapshot(before)
		w.give(after)
		w.applyFirst()
		w.settle()
		t.Logf("release %s: %d objects", release, len(after))
		for _, o := range after {
			c.requireUpgraded(o, old[o.String()])
		}
		c.awaitGone(without(before, after))
		before = after
	}
	w.run("destroy", "-auto-approve")
	c.awaitGone(before)
}

// without returns the objects whose names are not among the others.
func without(objects, others []object) []object {
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool {
		return slices.ContainsFunc(others, func(other object) bool { return o.String() == other.String() })
	})
}

// requireUpgraded compares a live object with a fresh one. One that holds data must also be the object that it was.
func (c *cluster) requireUpgraded(o, old object) {
	live := c.live(o)
	if live == nil && o.at("spec")["ttlSecondsAfterFinished"] != nil { // the Job has completed and expired
		return
	}
	switch o.text("kind") {
	case "CustomResourceDefinition": // it can have no other name, so there is no fresh one
		got, want := flatten(live.at("spec")), flatten(o.at("spec"))
		isOutsideSchema := func(path, _ string) bool { return !strings.Contains(path, ".schema.") }
		maps.DeleteFunc(got, isOutsideSchema)
		maps.DeleteFunc(want, isOutsideSchema)
		if lines := differences(got, want); lines != nil {
			c.t.Errorf("%s has another schema: %.2000q", o, lines)
		}
	case "Namespace", "PersistentVolume", "PersistentVolumeClaim":
	default:
		c.requireFresh([]object{o})
		return
	}
	if old != nil && uid(live) != uid(old) {
		c.t.Errorf("%s was replaced", o)
	}
}

func (c *cluster) awaitGone(objects []object) {
	for _, o := range objects {
		c.await("the end of "+o.String(), func() bool { return c.live(o) == nil })
	}
}
