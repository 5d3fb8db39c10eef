package repo

import (
	"bytes"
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
	Pattern              // a test runner compares objects with it
)

// Role returns the role of a file.
func (t *Tree) Role(file string) Role { return t.role(t.Resolve(file)) }

func (t *Tree) role(file string) Role {
	t.lookAround(file)
	folder := t.folderOf(file)
	name := filepath.Base(file)
	_, hasOtherUse := t.uses[file]
	switch listers := t.listedBy[file]; {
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
	case hasWord(name, "patch"), slices.Contains([]string{"patch", "patches"}, filepath.Base(folder.path)):
		return Fragment
	case t.isCommentedOut(file), isKuttlStep(folder, name):
		return Fragment
	case t.layers[folder.path] != nil:
		return Unlisted
	}
	return Finished
}

func (t *Tree) isResource(file string) bool {
	t.lookAround(file)
	return len(t.listedBy[file]) > 0
}

func (t *Tree) isGeneratorInput(file string) bool {
	return !t.isResource(file) && t.uses[file] == Input
}

// isMeantAsBase goes by the names that are customary, since the overlays may be in another repository.
func (t *Tree) isMeantAsBase(l *layer) bool {
	top := filepath.Dir(t.working)
	if root := t.folder(l.folder).root(); root != nil {
		top = root.path
	}
	relative, _ := below(top, l.folder)
	return l.isComponent || hasWord(relative, "base", "bases")
}

// isCommentedOut finds the patches that a scaffold ships, with a line for each to switch on.
func (t *Tree) isCommentedOut(file string) bool {
	for at := range t.folderOf(file).upwards() {
		relative, _ := below(at.path, file)
		if l := t.layers[at.path]; l != nil && bytes.Contains(readSmall(l.file), []byte(" "+relative)) {
			return true
		}
	}
	return false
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
func isKuttlStep(f *folder, name string) bool {
	if !isNumbered(name) {
		return false
	}
	entries, _ := os.ReadDir(f.path)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return isNumbered(entry.Name()) && hasWord(entry.Name(), "assert")
	})
}

func isNumbered(name string) bool { return strings.IndexAny(name, "0123456789") == 0 }
