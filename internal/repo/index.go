package repo

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"yamlsplit/internal/document"
)

// layer is one step that completes objects: a kustomization, or what Flux or Argo CD adds when it builds a folder.
type layer struct {
	file, folder string
	settings     document.Node

	resources  []listing
	components []*layer
	users      []*layer // the layers that list this one

	changes    []change
	hasChanges bool // they are worked out when first needed
}

// listing is an entry of a kustomization's resources.
type listing struct {
	file  string
	layer *layer // set in place of file, for a folder
	node  document.Node
}

// index is what the kustomizations say, as far as they have been looked for.
type index struct {
	gitRules map[string]*gitRules // by top folder
	gitTops  map[string]string    // by named folder

	scanned  map[string]bool
	layers   map[string]*layer   // by folder; nil if it has no kustomization
	listedBy map[string][]*layer // by file, among resources
	uses     map[string]Use      // by file, for the other uses

	// commented has the paths that a kustomization lists in a comment, as a scaffold does its optional parts.
	commented map[string]bool

	roles map[string]Role
	names map[string]map[kindAndName]bool // by file, or by the folder of a kustomization

	unread    []string // files among which to look for deployers
	deployers []*layer
}

func newIndex() index {
	return index{
		gitRules: map[string]*gitRules{}, gitTops: map[string]string{}, scanned: map[string]bool{},
		layers: map[string]*layer{}, listedBy: map[string][]*layer{}, uses: map[string]Use{},
		commented: map[string]bool{}, roles: map[string]Role{}, names: map[string]map[kindAndName]bool{},
	}
}

// lookAround finds the kustomizations that may concern a file. An overlay can be anywhere, so that takes a
// walk of the repository. With no repository, a stray file must not set off a walk of someone's home folder.
func (t *Tree) lookAround(file string) {
	folder := t.folderOf(file)
	for at := range folder.upwards() {
		t.layerIn(at.path)
	}
	if root := folder.root(); root != nil {
		t.scanFrom(root.path)
	} else if own := folder.nearest(kustomizationNames...); own != nil {
		top := filepath.Dir(own.path)
		if holds(t.working, top) {
			top = t.working
		}
		if top != filepath.Dir(top) {
			t.scanFrom(top)
		}
	}
	if named := t.walkOf(file); named != "" && t.finder.Recurse {
		t.scanFrom(named)
	}
}

// walkOf returns the named folder in which a file was found, or "".
func (t *Tree) walkOf(file string) string {
	for _, named := range t.walked {
		if holds(named, file) {
			return named
		}
	}
	return ""
}

func (t *Tree) scanFrom(top string) { t.scan(top, top) }

func (t *Tree) scan(top, folder string) {
	if t.scanned[folder] {
		return
	}
	t.scanned[folder] = true
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case entry.IsDir():
			if entry.Name() != ".git" && t.ignoredInWalk(top, path, true) == "" && t.chartOf(path) == "" {
				t.scan(top, path)
			}
		case slices.Contains(kustomizationNames, entry.Name()):
			t.layerIn(folder)
			fallthrough
		case t.finder.Wants(entry.Name()):
			t.unread = append(t.unread, path)
		}
	}
}

// layerIn returns a folder's kustomization, or nil. It reads that and those that it lists.
func (t *Tree) layerIn(folder string) *layer {
	if l, known := t.layers[folder]; known {
		return l
	}
	t.layers[folder] = nil
	for _, name := range kustomizationNames {
		if !t.folder(folder).has(name) {
			continue
		}
		file := filepath.Join(folder, name)
		if nodes := t.readNodes(file); len(nodes) > 0 && IsKustomization(file, nodes[0]) {
			l := &layer{file: file, folder: folder, settings: nodes[0]}
			t.layers[folder] = l
			t.link(l)
			return l
		}
	}
	return nil
}

var commentedEntry = lazyPattern(`# *(?:- +path: *|path: *|- +)["']?([^\s"']+)`)

func (t *Tree) link(l *layer) {
	for _, match := range commentedEntry().FindAllSubmatch(l.settings.Document().Text, -1) {
		t.commented[filepath.Join(l.folder, string(match[1]))] = true
	}
	for _, r := range References(l.settings) {
		path := r.In(l.folder)
		if isFolder(path) {
			t.linkFolder(l, r, t.layerIn(t.realFolder(path)))
			continue
		}
		file := t.Resolve(path)
		if r.Use == Resource {
			l.resources = append(l.resources, listing{file: file, node: r.Node})
			t.listedBy[file] = append(t.listedBy[file], l)
			continue
		}
		t.uses[file] = r.Use
		if r.Use == Plugin {
			t.linkPlugin(l, file)
		}
	}
}

func (t *Tree) linkFolder(l *layer, r Reference, listed *layer) {
	switch {
	case listed == nil:
	case r.Use == Resource:
		l.resources = append(l.resources, listing{layer: listed, node: r.Node})
		listed.users = append(listed.users, l)
	case r.Use == Component:
		l.components = append(l.components, listed)
		listed.users = append(listed.users, l)
	}
}

// linkPlugin notes the patches that a transformer reads.
func (t *Tree) linkPlugin(l *layer, file string) {
	for _, plugin := range t.readNodes(file) {
		for _, n := range slices.Concat(valuesAt(plugin, "path"), valuesAt(plugin, "paths")) {
			t.uses[t.Resolve(filepath.Join(l.folder, n.Text()))] = Patch
		}
	}
}

// deployersOf returns the settings of Flux and Argo CD for the folders that hold a path.
// Any file may have some, so they are looked for only when an error is otherwise certain.
func (t *Tree) deployersOf(path string) (found []*layer) {
	for _, file := range t.unread {
		text := readSmall(file)
		if bytes.Contains(text, []byte("kustomize.toolkit.fluxcd.io/v")) || bytes.Contains(text, []byte("kustomize:")) {
			for _, root := range t.readNodes(file) {
				t.addDeployers(file, root)
			}
		}
	}
	t.unread = nil
	for _, l := range t.deployers {
		if holds(l.folder, path) {
			found = append(found, l)
		}
	}
	return found
}

func (t *Tree) addDeployers(file string, root document.Node) {
	spec := root.Get("spec")
	switch root.Get("kind").Text() {
	case "Kustomization":
		t.addDeployer(file, spec.Get("path"), spec)
	case "ApplicationSet":
		spec = spec.Get("template", "spec")
		fallthrough
	case "Application":
		for _, source := range slices.Concat(valuesAt(spec, "source"), valuesAt(spec, "sources")) {
			t.addDeployer(file, source.Get("path"), source.Get("kustomize"))
		}
	}
}

func (t *Tree) addDeployer(file string, path, settings document.Node) {
	if settings.IsNull() {
		return
	}
	top := t.working
	if root := t.folderOf(file).root(); root != nil {
		top = root.path
	}
	// Of a path with a template in it, the part before that holds every folder that it can name.
	fixed, _, isTemplate := bytes.Cut(path.Bytes(), []byte("{{"))
	folder := filepath.Join(top, string(fixed))
	if isTemplate && !isFolder(folder) {
		folder = filepath.Dir(folder)
	}
	l := &layer{file: file, folder: t.realFolder(folder), settings: settings}
	for _, n := range valuesAt(settings, "components") {
		if component := t.layerIn(t.realFolder(filepath.Join(l.folder, n.Text()))); component != nil {
			l.components = append(l.components, component)
		}
	}
	t.deployers = append(t.deployers, l)
}
