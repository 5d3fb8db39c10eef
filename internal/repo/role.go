package repo

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Role is what a file is for.
type Role uint8

// The roles.
const (
	Finished Role = iota // it is applied as it stands
	Built                // a kustomization lists it, and nothing builds on that kustomization
	Base                 // a kustomization lists it, and others in the tree build on that one
	OpenBase             // the same, but the others are not in sight
	Unlisted             // it lies beside a kustomization that does not list it
	Fragment             // it is merged into other objects, or read by a generator
	Dormant              // it would be a patch, but no kustomization uses it
	Scaffold             // it is a sample that Kubebuilder wrote, and nobody has filled in
	Pattern              // a test runner compares objects with it
)

// Role returns the role of a file.
func (t *Tree) Role(file string) Role { return t.role(t.Resolve(file)) }

func (t *Tree) role(file string) Role {
	role, known := t.roles[file]
	if !known {
		role = t.findRole(file)
		t.roles[file] = role
	}
	return role
}

func (t *Tree) findRole(file string) Role {
	t.lookAround(file)
	folder := t.folderOf(file)
	name := filepath.Base(file)
	_, hasOtherUse := t.uses[file]
	listers := t.listedBy[file]
	switch {
	case filepath.Base(folder.path) == "samples" && bytes.Contains(readSmall(file), []byte(" Add fields here")):
		return Scaffold
	case slices.ContainsFunc(listers, func(l *layer) bool { return len(l.users) > 0 }):
		return Base
	case slices.ContainsFunc(listers, t.isMeantAsBase):
		return OpenBase
	case len(listers) > 0:
		return Built
	case hasOtherUse:
		return Fragment
	case isPattern(folder, name):
		return Pattern
	case t.commented[file]:
		return Dormant
	case hasWord(name, "patch"), slices.Contains([]string{"patch", "patches"}, filepath.Base(folder.path)):
		return Fragment
	case isKuttlStep(folder, name), t.restatesResource(file):
		return Fragment
	case t.layers[folder.path] != nil, hasWord(t.inProject(folder.path), "overlay", "overlays"):
		return Unlisted
	}
	return Finished
}

func (t *Tree) isResource(file string) bool {
	t.lookAround(file)
	return len(t.listedBy[file]) > 0
}

// isMeantAsBase goes by what is customary, since the overlays may be in another repository.
func (t *Tree) isMeantAsBase(l *layer) bool {
	return l.settings.Get("kind").Is("Component") || t.commented[l.folder] ||
		hasWord(t.inProject(l.file), "base", "bases")
}

// inProject returns the part of a file's path whose names say something of it: that
// below its repository's root or, if it has none, that from the working folder's name on.
func (t *Tree) inProject(file string) string {
	top := filepath.Dir(t.working)
	if root := t.folderOf(file).root(); root != nil {
		top = root.path
	} else if !holds(top, file) {
		top = filepath.Dir(filepath.Dir(file))
	}
	relative, _ := below(top, file)
	return relative
}

// restatesResource finds the patches that a script adds to the nearest kustomization, by the objects that they name.
func (t *Tree) restatesResource(file string) bool {
	own := t.folderOf(file).nearest(kustomizationNames...)
	if own == nil || t.layers[own.path] == nil {
		return false
	}
	built := t.namesBelow(t.layers[own.path])
	for name := range t.namesIn(file) {
		if !built[name] {
			return false
		}
	}
	return len(t.namesIn(file)) > 0
}

type kindAndName struct{ kind, name string }

func (t *Tree) namesBelow(l *layer) map[kindAndName]bool {
	names, known := t.names[l.folder]
	if known {
		return names
	}
	names = map[kindAndName]bool{}
	t.names[l.folder] = names
	for _, entry := range l.resources {
		if entry.layer != nil {
			maps.Copy(names, t.namesBelow(entry.layer))
		} else {
			maps.Copy(names, t.namesIn(entry.file))
		}
	}
	return names
}

func (t *Tree) namesIn(file string) map[kindAndName]bool {
	names, known := t.names[file]
	if !known {
		names = map[kindAndName]bool{}
		for _, o := range t.readObjects(file) {
			names[kindAndName{o.Kind, o.Name}] = true
		}
		t.names[file] = names
	}
	return names
}

// isPattern knows the test runners that match part of an object, or feed objects to a policy: Chainsaw,
// KUTTL, Kyverno and Gatekeeper.
func isPattern(f *folder, name string) bool {
	if hasWord(name, "assert", "asserts") || isNumbered(name) && hasWord(name, "errors") {
		return true
	}
	return f.nearest("chainsaw-test.yaml", "chainsaw-test.yml", "kyverno-test.yaml", ".kyverno-test") != nil ||
		f.nearest("suite.yaml") != nil && f.nearest("template.yaml") != nil
}

// isKuttlStep finds the files that KUTTL merges into the objects of earlier steps.
func isKuttlStep(f *folder, name string) bool { return isNumbered(name) && f.hasAssertStep() }

func hasAssertStep(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return isNumbered(entry.Name()) && hasWord(entry.Name(), "assert")
	})
}

func isNumbered(name string) bool { return strings.IndexAny(name, "0123456789") == 0 }
