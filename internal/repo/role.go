package repo

import (
	"bytes"
	"path/filepath"
)

// Role is what an input is for. It comes from evidence, and decides which rules apply. Roles combine as bits.
type Role uint8

// The roles.
const (
	Manifest Role = 1 << iota // it is applied as it stands
	Output                    // a build made it, and it is applied as it stands
	Patch                     // it is part of an object that no build here has
	Text                      // another program reads it, so it only has to be YAML
)

// testFiles are those in which Chainsaw, Kyverno and Gatekeeper name the files of a test.
var testFiles = []string{"chainsaw-test.yaml", "chainsaw-test.yml", "kyverno-test.yaml", "suite.yaml"}

// IsBesideKustomization reports whether a file's folder has a kustomization, and so is not applied as a whole.
func (t *Tree) IsBesideKustomization(file string) bool {
	return t.folderOf(file).has(KustomizationNames...)
}

// Role returns the role of a file that no build reads.
func (t *Tree) Role(file string) Role {
	own := t.folderOf(file)
	for _, name := range testFiles {
		if own.has(name) && bytes.Contains(t.Read(filepath.Join(own.path, name)), []byte(filepath.Base(file))) {
			return Text
		}
	}
	return Manifest
}
