package repo

import (
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// This file guesses which of the files that no kustomization lists are patches.

type kindAndName struct{ kind, name string }

// MayBePatch goes by a folder or a file that is called "patches" or the like. Near a kustomization, it
// also goes by objects that other files have too, since a script may add the patch.
func (t *Tree) MayBePatch(file string) bool {
	if hasPart(strings.TrimSuffix(t.inProject(file), filepath.Ext(file)), "patch", "patches", "overlay", "overlays") {
		return true
	}
	objects := t.objectsIn(file)
	own := t.folderOf(file)
	if !own.has(KustomizationNames...) && (own.parent == nil || !own.parent.has(KustomizationNames...)) {
		return false
	}
	if t.holders == nil {
		t.holders = map[kindAndName]int{}
		for _, other := range t.around {
			for _, o := range t.objectsIn(other) {
				t.holders[o]++
			}
		}
	}
	isOnlyHere := func(o kindAndName) bool { return t.holders[o] < 2 }
	return len(objects) > 0 && !slices.ContainsFunc(objects, isOnlyHere)
}

func (t *Tree) objectsIn(file string) (objects []kindAndName) {
	for doc := range document.Each(t.Read(file)) {
		if doc != nil {
			objects = append(objects, kindAndName{doc.Root.Get("kind").Text(), doc.Root.Get("metadata", "name").Text()})
		}
	}
	return objects
}
