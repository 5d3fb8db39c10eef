//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yamlsplit/internal/testkit"
)

var (
	treeCount = flag.Int("trees", 1000, "the random trees that kustomize judges")
	treeSeed  = flag.Uint64("tree-seed", 1, "chooses those trees")
)

// TestRandomTreesGetKustomizesVerdict builds overlays of random settings, some with a line broken blindly.
func TestRandomTreesGetKustomizesVerdict(t *testing.T) {
	count := *treeCount
	if testing.Short() {
		count /= 8
	}
	t.Chdir(t.TempDir())
	g := testkit.NewGenerator(*treeSeed)
	trees := make([]map[string]string, count)
	for i := range trees {
		trees[i] = randomTree(g)
		for name, text := range trees[i] {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(fmt.Sprint(i), name)), 0o700))
			write(t, fmt.Sprint(i), name, text)
		}
	}
	isRefused, hasError := verdictsOfCheck(t)
	refusals := 0
	for i, files := range trees {
		root := filepath.Join(fmt.Sprint(i), "top")
		out, err := exec.Command("kustomize", "build", "--load-restrictor", "LoadRestrictionsNone",
			root).CombinedOutput()
		refused, wasBuilt := isRefused[root]
		if err != nil {
			refusals++
		}
		if !wasBuilt || refused != (err != nil) || refused && !hasError[fmt.Sprint(i)] {
			t.Errorf("tree %d: check built it: %t, and refused it: %t; kustomize says %v: %.400s\n%s",
				i, wasBuilt, refused, err, out, asArchive(files))
		}
	}
	t.Logf("kustomize refuses %d of %d trees", refusals, count)
	if refusals < count/5 || refusals > 4*count/5 {
		t.Error("the trees are too alike to tell much")
	}
}

// verdictsOfCheck returns whether each folder's build was refused, and whether each tree has an error.
func verdictsOfCheck(t *testing.T) (isRefused, hasError map[string]bool) {
	type line struct {
		File, Severity, Folder string
		Reasons                []string
	}
	out, _ := exec.Command("yamlsplit", "check", "-r", ".", "--format", "json", "--show-deployments").Output()
	isRefused, hasError = map[string]bool{}, map[string]bool{}
	for _, l := range testkit.Lines[line](t, out) {
		tree, _, _ := strings.Cut(filepath.ToSlash(l.File), "/")
		hasError[tree] = hasError[tree] || l.Severity == "error"
		isRefused[l.Folder] = slices.Contains(l.Reasons, "failed-build")
	}
	return isRefused, hasError
}

func asArchive(files map[string]string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text += "-- " + name + " --\n" + files[name]
	}
	return text
}

// randomTree has no URL, so that kustomize has nothing to fetch.
func randomTree(g *testkit.Generator) map[string]string {
	files := map[string]string{
		"lower/kustomization.yaml": "resources:\n  - objects.yaml\n" + randomSettings(g, 1),
		"lower/objects.yaml":       randomObjects(g, "web"),
		"part/kustomization.yaml":  "kind: Component\nresources:\n  - objects.yaml\n" + randomSettings(g, 1),
		"part/objects.yaml":        randomObjects(g, g.Pick("db", "db", "db", "db", "db", "web")),
		"top/kustomization.yaml": "resources:\n  - ../lower\n" + g.Pick("", "components:\n  - ../part\n") +
			randomSettings(g, 3),
	}
	for _, folder := range []string{"lower", "part", "top"} {
		files[folder+"/a.env"] = g.Pick("A=b\n", "A=b\n", "# none\n", "A=b\nA=c\n")
		files[folder+"/patch.yaml"] = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n" +
			g.Pick("spec:\n  replicas: 2\n", "  annotations: null\n", "$patch: delete\n", "  labels:\n    a: b\n")
	}
	for range g.IntN(4) / 2 {
		name := slices.Sorted(maps.Keys(files))[g.IntN(len(files))]
		files[name], _ = breakLine(g, files[name])
	}
	return files
}

func randomObjects(g *testkit.Generator, name string) string {
	metadata := func() string {
		return "metadata:\n  name: " + name + "\n" +
			g.Pick("", "", "  annotations:\n    note: a\n", "  annotations: {}\n",
				"  labels:\n    tier: a\n", "  namespace: shop\n")
	}
	return "apiVersion: apps/v1\nkind: Deployment\n" + metadata() +
		"spec:\n  template:\n    spec:\n      containers:\n        - name: main\n          image: web\n" +
		g.Pick("---\n", "---\n", "--- # next\n", "...\n---\n") + "apiVersion: v1\nkind: ConfigMap\n" + metadata() +
		g.Pick("data:\n  a: b\n", "data:\n  a: b\n", "data: &d {a: b}\nbinaryData: *d\n", "")
}

func randomSettings(g *testkit.Generator, most int) (text string) {
	target := func() string {
		return g.Pick("{kind: Deployment}", "{kind: ConfigMap, name: web, version: v1}", "{name: w.*}", "{name: none}",
			"{labelSelector: tier=a}", "{annotationSelector: note=a}")
	}
	path := func() string {
		return g.Pick("/metadata/annotations/note", "/metadata/annotations", "/metadata/labels/tier", "/metadata/name",
			"/data/a", "/spec/replicas", "/metadata/namespace")
	}
	operation := func() string {
		return fmt.Sprintf(
			"  - target: %s\n    patch: |\n      - op: %s\n        path: %s\n        from: %s\n        value: %s\n",
			target(), g.Pick("add", "add", "add", "replace", "remove", "copy", "test"), path(), path(),
			g.Pick("a", "{b: c}"))
	}
	field := func() string { return strings.ReplaceAll(path()[1:], "/", ".") }
	choices := []func() string{
		func() string { return "namespace: shop\n" },
		func() string { return "namePrefix: a-\n" },
		func() string { return "commonAnnotations:\n  note: b\n" },
		func() string { return "labels:\n  - pairs: {tier: a}\n    includeSelectors: true\n" },
		func() string { return "images:\n  - name: web\n    newTag: " + g.Pick("v2", "v2", "2") + "\n" },
		func() string { return "replicas:\n  - name: " + g.Pick("web", "web", "db") + "\n    count: 2\n" },
		func() string { return "patches:\n" + operation() + g.Pick("", "  - path: patch.yaml\n") },
		func() string { return "patchesJson6902:\n" + operation() },
		func() string { return "patchesStrategicMerge:\n  - patch.yaml\n" },
		func() string { return "buildMetadata: [" + g.Pick("originAnnotations", "managedByLabel") + "]\n" },
		func() string { return "secretGenerator:\n  - name: keys\n    envs: [a.env]\n" },
		func() string {
			return "configMapGenerator:\n  - name: " + g.Pick("web", "made") + "\n    literals: [b=c]\n" +
				g.Pick("", "    behavior: merge\n")
		},
		func() string {
			return fmt.Sprintf("replacements:\n  - source: {kind: ConfigMap, name: web, fieldPath: %s}\n    targets:\n"+
				"      - select: {kind: Deployment}\n        fieldPaths: [%s]\n        options: {create: %s}\n",
				g.Pick("metadata.name", field()), field(), g.Pick("true", "true", "false"))
		},
	}
	for _, i := range g.Perm(len(choices))[:g.IntN(most+1)] {
		text += choices[i]()
	}
	return text
}
