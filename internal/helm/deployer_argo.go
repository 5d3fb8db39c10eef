package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

func (d *deployer) argoReleases() (releases []*Release) {
	spec := d.root.Get("spec")
	sources := slices.Collect(spec.Get("sources").Items())
	if len(sources) == 0 {
		sources = []document.Node{spec.Get("source")}
	}
	for _, source := range sources {
		isOther := slices.ContainsFunc([]string{"chart", "plugin", "kustomize", "directory"},
			func(field string) bool { return !source.Get(field).IsNull() })
		if isOther || source.Get("path").IsNull() {
			continue
		}
		root, isLocal := d.LocalTop(source.Get("repoURL").Text(), source.Get("path"))
		if !isLocal {
			continue
		}
		// A values file may lie in another source, which "$name/" stands for.
		roots := map[string]string{}
		for _, other := range sources {
			if other.Get("repoURL").Is(source.Get("repoURL").Text()) {
				roots["$"+other.Get("ref").Text()] = root
			}
		}
		if r := d.newRelease(Argo, root, source.Get("path").Text()); r != nil {
			settings := source.Get("helm")
			r.setName(cmp.Or(settings.Get("releaseName").Text(), d.root.Get("metadata", "name").Text()),
				cmp.Or(settings.Get("namespace").Text(), spec.Get("destination", "namespace").Text()))
			r.addArgoFiles(settings, root, filepath.Join(root, source.Get("path").Text()), roots)
			r.addArgoSettings(settings)
			releases = append(releases, r)
		}
	}
	return releases
}

func (r *Release) addArgoFiles(settings document.Node, root, chart string, roots map[string]string) {
	for entry := range settings.Get("valueFiles").Items() {
		name := entry.Text()
		first, rest, _ := strings.Cut(name, "/")
		var path string
		switch {
		case roots[first] != "":
			path = filepath.Join(roots[first], rest)
		case strings.HasPrefix(name, "$"), strings.Contains(name, "://"):
			r.HasUnknownValues = true
			continue
		case strings.HasPrefix(name, "/"):
			path = filepath.Join(root, name)
		default:
			path = filepath.Join(chart, name)
		}
		paths, _ := filepath.Glob(path) // what is no pattern is a name
		if len(paths) == 0 {
			paths = []string{path}
		}
		for _, path := range paths {
			r.addFile(root, path, entry, settings.Get("ignoreMissingValueFiles").Is("true"))
		}
	}
}

func (r *Release) addArgoSettings(settings document.Node) {
	if tree := settings.Get("valuesObject"); !tree.IsNull() {
		r.addTree(tree)
	} else {
		r.addText(settings.Get("values"))
	}
	for parameter := range settings.Get("parameters").Items() {
		flag, value := "--set=", parameter.Get("value").Text()
		if parameter.Get("forceString").Is("true") {
			flag = "--set-string="
		}
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") { // Argo CD keeps commas as text
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		r.HasUnknownValues = r.HasUnknownValues || hasVariable(value)
		r.flags = append(r.flags, flag+parameter.Get("name").Text()+"="+value)
	}
	r.HasUnknownValues = r.HasUnknownValues || settings.Get("fileParameters").Len() > 0
	for version := range settings.Get("apiVersions").Items() {
		r.flags = append(r.flags, "--api-versions="+version.Text())
	}
	if settings.Get("skipSchemaValidation").Is("true") {
		r.flags = append(r.flags, skipSchema)
	}
	if settings.Get("skipTests").Is("true") {
		r.flags = append(r.flags, "--skip-tests")
	}
}
