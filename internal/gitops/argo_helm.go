package gitops

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
)

// argoRelease reads a source's settings for Helm. Top is "" if the chart is not in this repository,
// and the chart is nil unless it was pulled.
func (r *Reader) argoRelease(d *Deployment, source layered, top string, pulled *helm.Chart) *helm.Release {
	get := func(name string) document.Node { return source.get("helm", name) }
	release := &helm.Release{
		Chart: pulled,
		Name:  cmp.Or(get("releaseName").Text(), d.Owner.Name), Namespace: cmp.Or(get("namespace").Text(), d.Namespace),
		KubeVersion: get("kubeVersion").Text(), IncludesCRDs: !get("skipCrds").Is("true"),
		SkipsSchema: get("skipSchemaValidation").Is("true"), SkipsTests: get("skipTests").Is("true"),
	}
	for version := range get("apiVersions").Items() {
		release.APIVersions = append(release.APIVersions, version.Text())
	}
	for entry := range get("valueFiles").Items() {
		if pulled != nil && !strings.ContainsAny(entry.Text(), "$:{*") {
			d.addPulledValues(release, entry, get("ignoreMissingValueFiles").Is("true"))
			continue
		}
		f, isHere := r.argoFile(d, entry, top)
		f.isOptional = get("ignoreMissingValueFiles").Is("true")
		if !isHere {
			release.HasUnknownValues = true
			r.checkEncryptedValues(d, entry, top)
			continue
		}
		for _, f.path = range r.expand(f) {
			r.addValuesFile(d, release, f)
		}
	}
	if get("valuesObject").IsNull() && get("values").Text() != "" {
		release.Add(helm.TextValues(r.outputs, d.take(get("values"))))
	}
	for _, layer := range source {
		if tree := d.take(layer.Get("helm", "valuesObject")); !tree.IsNull() {
			release.Add(helm.TreeValues(tree))
		}
	}
	for parameter := range get("parameters").Items() {
		d.addParameter(release, parameter)
	}
	for parameter := range get("fileParameters").Items() {
		r.addFileParameter(d, release, parameter, top)
	}
	return release
}

// encryptedValues matches a file that the plugin helm-secrets is to decrypt, unless a "?" makes it optional.
var encryptedValues = pattern.Lazy(`^secrets://([\w.][\w./-]*)$`)

// checkEncryptedValues gives a warning, since a setting outside the repository may make the file optional too.
func (r *Reader) checkEncryptedValues(d *Deployment, entry document.Node, top string) {
	match := encryptedValues().FindStringSubmatch(entry.Text())
	if match == nil || d.Folder == "" || len(r.writtenWith("HELM_SECRETS_IGNORE_MISSING_VALUES")) > 0 {
		return
	}
	f := valuesFile{top: top, path: filepath.Join(d.Folder, match[1])}
	if _, err := r.gate(d).Follow(f.path); errors.Is(err, fs.ErrNotExist) && !r.mayBeElsewhere(d, f) {
		p := d.take(entry).Problem("there is no values file "+problem.Quote(r.tree.Shown(f.path))+" in this repository",
			`correct the path, or write "secrets://?" if the file is optional`)
		d.Problems = append(d.Problems, p.Under(problem.MissingFile, 0).AsWarning())
	}
}

// argoFile finds a file that a source names. It may lie in another source, which "$name/" stands for.
func (r *Reader) argoFile(d *Deployment, entry document.Node, top string) (f valuesFile, isHere bool) {
	name := d.withBuildEnvironment(entry.Text())
	first, rest, _ := strings.Cut(name, "/")
	switch {
	case entry.IsNull() || helm.HasVariable(name) || strings.Contains(name, "://") || strings.Contains(name, "{{"):
		return f, false
	case strings.HasPrefix(name, "$"):
		top = r.referredTop(d, entry, first[1:], rest)
		f.path = filepath.Join(top, rest)
	case strings.HasPrefix(name, "/"):
		f.path = filepath.Join(top, name)
	default:
		f.path = filepath.Join(d.Folder, name)
	}
	f.top = top
	f.at = entry
	return f, top != ""
}

// referredTop returns the top of the source that has a "ref", or "" if that is not this repository.
func (r *Reader) referredTop(d *Deployment, at document.Node, ref, path string) string {
	var refs []string
	for _, other := range argoSources(d.Owner.spec()) {
		if !other.Get("ref").Is(ref) {
			refs = append(refs, other.Get("ref").Text())
			continue
		}
		s := argoSource(other.Get("repoURL").Text(), other.Get("targetRevision").Text())
		if r.judge(&s, d.Owner, filepath.Dir(path)); !s.IsHere {
			return ""
		}
		d.IsPinned = d.IsPinned || !s.isMain
		if d.Folder == "" { // the chart is elsewhere, so the files are all that is asked of this repository
			d.Source.IsSure = s.IsSure
		}
		return r.top(d.Owner, s, filepath.Dir(path))
	}
	hint := `give the source that has the file a "ref"`
	if nearest := problem.Nearest(ref, refs); nearest != "" {
		hint = "did you mean " + problem.Quote("$"+nearest) + "?"
	}
	d.fail(at, problem.BuildError, "no source of this Application has the ref "+problem.Quote(ref), hint)
	return ""
}

// expand returns the files that a pattern matches. What is no pattern, or matches nothing, is a name.
func (r *Reader) expand(f valuesFile) (files []string) {
	if strings.ContainsAny(f.at.Text(), "*?[") {
		glob := strings.Join(partsBelow(f.top, f.path), "/")
		for _, file := range r.listing(f.top) {
			if doublestar.MatchUnvalidated(glob, strings.Join(partsBelow(f.top, file), "/")) {
				files = append(files, file)
			}
		}
	}
	if len(files) == 0 {
		return []string{f.path}
	}
	return files
}

func (d *Deployment) addParameter(release *helm.Release, parameter document.Node) {
	p := helm.Parameter{Flag: "--set", Name: parameter.Get("name").Text(), At: d.take(parameter.Get("value"))}
	if parameter.Get("forceString").Is("true") {
		p.Flag = "--set-string"
	}
	p.Value = d.withBuildEnvironment(p.At.Text())
	if !strings.HasPrefix(p.Value, "{") || !strings.HasSuffix(p.Value, "}") { // Argo CD keeps commas as text
		p.Value = strings.ReplaceAll(strings.ReplaceAll(p.Value, `\,`, ","), ",", `\,`)
	}
	release.HasUnknownValues = release.HasUnknownValues || helm.HasVariable(p.Value)
	release.Parameters = append(release.Parameters, p)
}

func (r *Reader) addFileParameter(d *Deployment, release *helm.Release, parameter document.Node, top string) {
	f, isHere := r.argoFile(d, parameter.Get("path"), top)
	if !isHere || !r.hasValuesFile(d, f) || r.tree.IsPrivate(f.path) {
		release.HasUnknownValues = true
		return
	}
	text := r.tree.Read(r.tree.Resolve(f.path))
	release.Files = append(release.Files, helm.FileParameter{Name: parameter.Get("name").Text(), Text: text})
}
