//go:build e2e

package e2e

import (
	"flag"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var bundleFolder = flag.String("bundles", "", "a folder with two releases of each bundle: NAME.1.yaml, NAME.2.yaml")

var applySummary = regexp.MustCompile(`\d+ added, \d+ changed, \d+ destroyed`)

// TestBundles takes each bundle from one release to the next, and then destroys it.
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
				forEachModule(t, func(t *testing.T, m module) { upgradeAndDestroy(t, program, m, stem) })
			})
		}
	}
}

func upgradeAndDestroy(t *testing.T, program string, m module, stem string) {
	c := startFullCluster(t)
	before := objectsOf(t, "-n", "default", stem+".1.yaml")
	after := objectsOf(t, "-n", "default", stem+".2.yaml")
	w := newWorkspace(t, program, m.block(fromFile))
	w.give(before)
	w.applyFirst(m)
	w.settle()
	old := c.snapshot(before)

	w.give(after)
	w.applyFirst(m)
	t.Logf("%d objects, then %d: %s", len(before), len(after), applySummary.FindString(w.settle()))
	var kept []string
	for _, o := range after {
		kept = append(kept, o.String())
		c.requireUpgraded(o, old[o.String()])
	}
	c.awaitGone(slices.DeleteFunc(before, func(o object) bool { return slices.Contains(kept, o.String()) }))

	w.run("destroy", "-auto-approve")
	c.awaitGone(after)
}

// requireUpgraded holds a live object to a fresh one. One that holds data must also be the object that it was.
func (c *cluster) requireUpgraded(o, old object) {
	live := c.live(o)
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
