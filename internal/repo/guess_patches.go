package repo

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// This file guesses which of the files that no kustomization lists are patches.

type kindAndName struct{ kind, name string }

var patchWords = []string{"patch", "patches", "overlay", "overlays"}

// mayBePatch goes by a word in the path, unless the file is named after an object such as the Job "admission-patch".
// Near a kustomization, it also goes by objects that other files have too, since a script may add the patch.
func (t *Tree) mayBePatch(file string) bool {
	objects := t.objectsIn(file)
	isNamedSo := func(o kindAndName) bool { return hasWord(o.name, patchWords...) }
	if hasWord(t.inProject(file), patchWords...) && !slices.ContainsFunc(objects, isNamedSo) {
		return true
	}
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

// isOptionalPatch finds the patches that a scaffold lists in comments.
func (t *Tree) isOptionalPatch(file string) bool {
	near := t.folderOf(file).nearest(KustomizationNames[0])
	if near == nil {
		return false
	}
	relative, _ := below(near.path, file)
	name := regexp.QuoteMeta(strings.ToValidUTF8(relative, ""))
	entry := regexp.MustCompile(`(?m)# *(- +)?(path: *)?(\./)?` + name + `\s*$`)
	return entry.Match(t.Read(filepath.Join(near.path, KustomizationNames[0]))) && t.mayBePatch(file)
}
