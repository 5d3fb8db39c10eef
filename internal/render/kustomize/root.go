package kustomize

import (
	"path/filepath"
	"slices"

	"yamlsplit/internal/problem"
)

// rootOf returns the layer that a request stands for: the folder's own, or a copy with the request's changes.
func (b *Builder) rootOf(r Request) *layer {
	l := &layer{folder: r.Folder, isRewritten: true}
	switch own := b.layerIn(r.Folder); {
	case r.Input != nil:
		l.entries = []*entry{{field: fieldNamed("resources"), node: r.At, isItem: true, input: r.Input}}
	case r.IsListed || own == nil:
		for _, path := range r.Resources {
			l.entries = append(l.entries, b.listedEntry(r, path))
		}
	case len(r.Settings) == 0 && (!r.MayBeEmpty || !own.isEmpty):
		return own
	default:
		*l = *own
		l.entries = slices.Clone(own.entries)
		l.isRewritten = true
	}
	for _, setting := range r.Settings {
		l.apply(b.settingEntry(setting, r.Folder), setting.Replaces)
	}
	l.sort()
	return l
}

func (b *Builder) listedEntry(r Request, path string) *entry {
	relative, _ := filepath.Rel(r.Folder, path)
	written := "./" + filepath.ToSlash(relative) // which kustomize cannot take for a repository
	e := &entry{field: fieldNamed("resources"), node: r.At, isItem: true, json: quote(written)}
	b.resolvePath(e, r.At, written, r.Folder)
	return e
}

func (b *Builder) settingEntry(s Setting, folder string) *entry {
	e := &entry{field: fieldNamed(s.Field), node: s.Node, json: s.JSON, isSetting: true}
	e.isItem = e.isList
	if s.JSON == "" {
		e.problem = b.validateEntry(e)
	}
	if e.problem == nil {
		b.resolvePaths(e, folder)
	}
	if e.problem != nil && e.problem.Rule == problem.MissingFile {
		e.problem = e.problem.Under(problem.MissingPath, problem.WhenDeployed)
	}
	return e
}

// apply adds a setting's entry. A field that is no list keeps its earlier entry too, as a place for findings.
func (l *layer) apply(e *entry, replaces string) {
	l.entries = slices.DeleteFunc(l.entries, func(other *entry) bool {
		return replaces != "" && other.field == e.field && get(other.node, "name").Is(replaces)
	})
	l.entries = append(l.entries, e)
}
