//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// tree is the working folder as the real tools see it. It finds what they deploy without yamlsplit's help.
type tree struct {
	court
	toolset
	kustomizations map[string]object  // by folder
	readers        map[string][]*unit // by file
	apiVersions    string             // those of the server, for Helm
}

// unit is what is deployed together: a kustomization, a chart with one set of values, or a file that none lists.
type unit struct {
	path     string
	deployer object // the spec of a Flux Kustomization, if one deploys it
	isChart  bool
	values   string // a chart's file in ci/, if any
	// refusals is what the server said to each of its objects, by their JSON, before any mistake.
	refusals map[string]string
}

func readTree(t *testing.T, c court, tools toolset) *tree {
	tr := &tree{court: c, toolset: tools, kustomizations: map[string]object{}, readers: map[string][]*unit{}}
	var units, plain, charts []*unit
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "templates", "testdata", "vendor"}, entry.Name()):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || filepath.Ext(path) != ".yaml" && filepath.Ext(path) != ".yml":
			return nil
		}
		if entry.Name() == "Chart.yaml" && tools.catalogue != "" {
			charts = append(charts, chartUnits(filepath.Dir(path))...)
		}
		objects, _ := decodeAsKubectl(readOrEmpty(path))
		if strings.HasPrefix(entry.Name(), "kustomization.") && len(objects) == 1 && objects[0]["spec"] == nil {
			tr.kustomizations[filepath.Dir(path)] = objects[0]
			return nil
		}
		plain = append(plain, &unit{path: path})
		for _, o := range objects {
			if strings.HasPrefix(o.text("apiVersion"), "kustomize.toolkit.fluxcd.io/") {
				units = append(units, &unit{path: filepath.Clean(o.text("spec", "path")), deployer: o.at("spec")})
			}
		}
		return nil
	}))
	units = slices.DeleteFunc(units, func(u *unit) bool { return tr.kustomizations[u.path] == nil })
	isListed := map[string]bool{}
	for _, u := range units {
		maps.Copy(isListed, tr.named(u))
		isListed[u.path] = true
	}
	for folder := range tr.kustomizations {
		maps.Copy(isListed, tr.named(&unit{path: folder}))
	}
	for _, folder := range slices.Sorted(maps.Keys(tr.kustomizations)) {
		if !isListed[folder] && tr.kustomizations[folder]["kind"] != "Component" {
			units = append(units, &unit{path: folder})
		}
	}
	if len(charts) > 0 {
		tr.apiVersions = servedAPIs(t)
	}
	tr.add(slices.Concat(units, charts, slices.DeleteFunc(plain, func(u *unit) bool { return isListed[u.path] })))
	return tr
}

func readOrEmpty(path string) []byte {
	text, _ := os.ReadFile(path)
	return text
}

// add renders the units, installs their CRDs, and keeps the units of which the server or kustomize can judge anything.
func (tr *tree) add(units []*unit) {
	rendered := map[*unit][]object{}
	var all []object
	for _, u := range units {
		if objects, err := tr.render(u); err == nil {
			rendered[u] = objects
			all = append(all, objects...)
		}
	}
	if tr.serverCRDs != "" {
		all = append(all, objectsOf(tr.t, "-r", tr.serverCRDs)...)
	}
	tr.install(all)
	for _, u := range units {
		u.refusals = map[string]string{}
		isJudged := tr.kustomizations[u.path] != nil && len(rendered[u]) > 0
		for _, o := range rendered[u] {
			u.refusals[string(o.json())] = tr.refusal(o)
			isJudged = isJudged || u.refusals[string(o.json())] == ""
		}
		for path := range tr.named(u) {
			isSource := strings.HasSuffix(path, "ml") || strings.HasSuffix(path, ".tpl")
			if info, err := os.Stat(path); isJudged && err == nil && !info.IsDir() && isSource {
				tr.readers[path] = append(tr.readers[path], u)
			}
		}
	}
}

var remoteEntry = regexp.MustCompile(`^(\w+://|git::|github\.com|[\w-]+@)`)

// needsMore is among the paths of a unit that kustomize could not build without fetching or running something.
const needsMore = "needs more"

// named returns a unit's file, or every path that any text in its kustomizations could name.
func (tr *tree) named(u *unit) map[string]bool {
	if u.isChart {
		return chartFiles(u)
	}
	if tr.kustomizations[u.path] == nil {
		return map[string]bool{u.path: true}
	}
	paths := map[string]bool{}
	var visit func(folder, key string, value any)
	enter := func(folder string) {
		paths[filepath.Join(folder, "kustomization.yaml")] = true
		visit(folder, "", map[string]any(tr.kustomizations[folder]))
	}
	visit = func(folder, key string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for key, inner := range v {
				visit(folder, key, inner)
			}
		case []any:
			for _, inner := range v {
				visit(folder, key, inner)
			}
		case string:
			path := filepath.Join(folder, v[strings.LastIndex(v, "=")+1:])
			isList := slices.Contains([]string{"resources", "bases", "components", "transformers", "generators"}, key)
			if remoteEntry.MatchString(v[strings.Index(v, "=")+1:]) || remoteEntry.MatchString(v) {
				paths[needsMore] = true
			}
			if tr.kustomizations[path] == nil {
				paths[path] = true
			} else if isList && !paths[path] {
				paths[path] = true
				enter(path)
			}
		}
	}
	enter(u.path)
	visit(u.path, "components", u.deployer["components"])
	return paths
}

// render returns a unit's objects. A unit with anything remote is never given to kustomize, which also gets no git,
// and a proxy that is the test's own server and forwards nothing.
func (tr *tree) render(u *unit) ([]object, error) {
	if u.isChart {
		return tr.renderChart(u)
	}
	if tr.kustomizations[u.path] == nil {
		return decodeAsKubectl(readOrEmpty(u.path))
	}
	if tr.named(u)[needsMore] {
		return nil, errors.New(needsMore)
	}
	folder := u.path
	if u.deployer != nil {
		folder = ".deployer"
		defer os.RemoveAll(folder)
		var components []string
		listed, _ := u.deployer["components"].([]any)
		for _, component := range listed {
			components = append(components, filepath.Join("..", u.path, fmt.Sprint(component)))
		}
		must(tr.t, os.Mkdir(folder, 0o700))
		write(tr.t, folder, "kustomization.yaml", string(object{
			"resources": []string{filepath.Join("..", u.path)}, "components": components,
			"namespace": u.deployer["targetNamespace"], "patches": u.deployer["patches"],
		}.json()))
	}
	var stderr bytes.Buffer
	command := exec.Command("kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", "./"+folder)
	command.Env = []string{"HTTP_PROXY=" + tr.url, "HTTPS_PROXY=" + tr.url}
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("kustomize: %s", stderr.Bytes()[max(0, stderr.Len()-280):])
	}
	return decodeAsKubectl(out)
}

// decodeAsKubectl uses the reader that kubectl does.
func decodeAsKubectl(text []byte) (objects []object, err error) {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), 4096)
	for {
		var o object
		switch err := decoder.Decode(&o); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case o != nil:
			objects = append(objects, o)
		}
	}
}

// verdict is what the real tools say of a mistake.
type verdict struct {
	reason string // why it breaks a deployment, or ""
	// isSure is false if it changed an object which the server would not take before, as when its CRD is missing.
	isSure bool
	// pipelineFails is set if rendering fails, or kubeconform finds more than it did.
	pipelineFails bool
}

// judge looks at a file as it is now.
func (tr *tree) judge(file string) verdict {
	isSure := true
	for _, u := range tr.readers[file] {
		objects, err := tr.render(u)
		if err != nil {
			return verdict{err.Error(), true, true}
		}
		gone := maps.Clone(u.refusals)
		var changed []object
		for _, o := range objects {
			if _, isSame := u.refusals[string(o.json())]; !isSame {
				changed = append(changed, o)
			}
			delete(gone, string(o.json()))
		}
		var refusals, now []string
		for _, o := range changed {
			refusals = append(refusals, tr.refusal(o))
			now = append(now, string(o.json()))
		}
		isAccepted := func(refusal string) bool { return refusal == "" }
		refusals = slices.DeleteFunc(refusals, isAccepted)
		earlier := slices.DeleteFunc(slices.Collect(maps.Values(gone)), isAccepted)
		if len(refusals) > len(earlier) {
			pipelineFails := tr.kubeconformErrors(now) > tr.kubeconformErrors(slices.Collect(maps.Keys(gone)))
			return verdict{strings.Join(refusals, "; "), true, pipelineFails}
		}
		isSure = isSure && len(earlier) == 0
	}
	return verdict{isSure: isSure}
}
