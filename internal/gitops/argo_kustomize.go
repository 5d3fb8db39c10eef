package gitops

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/kustomize"
	"yamlsplit/internal/repo"
)

// This file does to a kustomization what Argo CD does with "kustomize edit".

func (r *Reader) argoBuild(d *Deployment, source layered, top string, at document.Node) {
	files := r.artifactOf(d, top)
	if !files.hasKustomization(d.Folder) {
		d.fail(at, problem.MissingPath, "the folder "+problem.Quote(d.Source.Path)+" has no kustomization.yaml",
			`add one, or delete "kustomize" from the source`)
		return
	}
	d.title = r.tree.Shown(d.Folder) + ", as " + d.title + " deploys it"
	d.Build = &kustomize.Request{Folder: d.Folder, At: at, Source: files, OutsideFile: problem.Error}
	if r.liftsLoadRestriction() {
		d.Build.OutsideFile = ""
	}
	e := editor{Deployment: d, tree: r.tree, source: source, own: r.kustomizationIn(d.Folder)}
	e.edit()
	d.Build.From = r.from(d)
}

type editor struct {
	*Deployment
	tree   *repo.Tree
	source layered
	own    document.Node // the kustomization
}

func (e *editor) get(name string) document.Node { return e.take(e.source.get("kustomize", name)) }

func (e *editor) add(s kustomize.Setting) { e.Build.Settings = append(e.Build.Settings, s) }

func (e *editor) edit() {
	for _, field := range []string{"namePrefix", "nameSuffix", "namespace"} {
		if n := e.get(field); n.Text() != "" {
			e.add(kustomize.Setting{Field: field, Node: n})
		}
	}
	for entry := range e.get("images").Items() {
		e.add(e.parseImage(e.withBuildEnvironment(entry.Text())).setting(e.take(entry)))
	}
	for entry := range e.get("replicas").Items() {
		e.setReplicas(e.take(entry))
	}
	e.addLabels(e.get("commonLabels"))
	if annotations := e.get("commonAnnotations"); annotations.Len() > 0 {
		merged := e.merge("commonAnnotations", annotations, "forceCommonAnnotations")
		e.add(kustomize.Setting{Field: "commonAnnotations", Node: annotations, JSON: merged})
	}
	for patch := range e.get("patches").Items() {
		e.add(kustomize.Setting{Field: "patches", Node: e.take(patch)})
	}
	for component := range e.get("components").Items() {
		isListed := slices.ContainsFunc(slices.Collect(e.own.Get("components").Items()),
			func(own document.Node) bool { return filepath.Clean(own.Text()) == filepath.Clean(component.Text()) })
		isMissing := !e.tree.IsFolder(filepath.Join(e.Folder, component.Text()))
		if !isListed && (!isMissing || !e.get("ignoreMissingComponents").Is("true")) {
			e.add(kustomize.Setting{Field: "components", Node: e.take(component)})
		}
	}
}

// parseImage reads [NAME=]NEW_NAME[:TAG][@DIGEST], in which "*" keeps a part as the kustomization has it.
func (e *editor) parseImage(text string) (i image) {
	name, rest, isRenamed := strings.Cut(text, "=")
	if !isRenamed {
		rest = text
	}
	rest, i.digest, _ = strings.Cut(rest, "@")
	if colon := strings.LastIndex(rest, ":"); colon > strings.LastIndex(rest, "/") {
		i.newTag = rest[colon+1:]
		rest = rest[:colon]
	}
	i.name = rest
	if isRenamed {
		i.name = name
		i.newName = rest
	}
	own := ownImage(e.own, i.name)
	for part, kept := range map[*string]string{&i.newName: own.newName, &i.newTag: own.newTag, &i.digest: own.digest} {
		if *part == "*" {
			*part = kept
		}
	}
	return i
}

func (e *editor) setReplicas(entry document.Node) {
	name, count := entry.Get("name").Text(), entry.Get("count")
	number, err := strconv.Atoi(count.Text())
	switch {
	case err == nil:
		value := fmt.Sprintf(`{"name":%s,"count":%d}`, emit.String(nil, []byte(name)), number)
		e.add(kustomize.Setting{Field: "replicas", Node: entry, JSON: value, Replaces: name})
	case !isUnknown(count.Text()):
		e.fail(count, problem.FieldType, `"count" must be a whole number`, "correct it")
	}
}

func (e *editor) addLabels(labels document.Node) {
	switch {
	case labels.Len() == 0:
	case e.get("labelWithoutSelector").Is("true"):
		value := fmt.Sprintf(`{"pairs":%s,"includeTemplates":%t}`,
			e.merge("", labels, ""), e.get("labelIncludeTemplates").Is("true"))
		e.add(kustomize.Setting{Field: "labels", Node: labels, JSON: value})
	default:
		e.add(kustomize.Setting{Field: "commonLabels", Node: labels,
			JSON: e.merge("commonLabels", labels, "forceCommonLabels")})
	}
}

// merge returns the kustomization's own mapping with more pairs, as JSON. A key that it has fails unless it is forced.
func (e *editor) merge(field string, added document.Node, force string) string {
	pairs := map[string]string{}
	for key, value := range e.own.Get(field).Pairs() {
		pairs[key.Text()] = value.Text()
	}
	for key, value := range added.Pairs() {
		if _, isTaken := pairs[key.Text()]; isTaken && !e.get(force).Is("true") {
			e.fail(key, problem.BuildError, "the kustomization's "+field+" already has "+problem.Quote(key.Text()),
				"delete one of the two, or set "+force)
		}
		pairs[key.Text()] = e.withBuildEnvironment(value.Text())
	}
	text, _ := json.Marshal(pairs) // it has only strings
	return string(text)
}
