package repo

import (
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// This file guesses which of the files that no kustomization lists are patches.

type kindAndName struct{ kind, name string }

// holding is how the files around hold one object.
type holding struct {
	files   int
	isBuilt bool
}

// MayBePatch goes by a folder or a file that is called "patches" or the like. Near a kustomization, it
// also goes by objects that other files have too, since a script may add the patch. Elsewhere, such an object must lack
// a field, and a build must have it.
func (t *Tree) MayBePatch(file string, isBuilt func(file string) bool, lacksField bool) bool {
	if hasPart(strings.TrimSuffix(t.inProject(file), filepath.Ext(file)), "patch", "patches", "overlay", "overlays") {
		return true
	}
	own := t.folderOf(file)
	isNear := own.has(KustomizationNames...) || own.parent != nil && own.parent.has(KustomizationNames...)
	if !isNear && !lacksField {
		return false
	}
	if t.holders == nil {
		t.holders = map[kindAndName]holding{}
		for _, other := range t.around {
			for _, o := range t.objectsIn(other) {
				t.holders[o] = holding{t.holders[o].files + 1, t.holders[o].isBuilt || isBuilt(other)}
			}
		}
	}
	objects := t.objectsIn(file)
	isOnlyHere := func(o kindAndName) bool { return t.holders[o].files < 2 || !isNear && !t.holders[o].isBuilt }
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
