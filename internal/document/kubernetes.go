package document

import (
	"bytes"
	"slices"

	"yamlsplit/internal/syntax"
)

// This file decides, before a tree is typed, whether kubectl is the program that will read it.

// foreignGroups are the API groups, with those below them, of tools that borrow apiVersion and
// kind, and read their files with a YAML 1.2 parser.
var foreignGroups = []string{"backstage.io", "garden.io", "score.dev", "skaffold", "kind.x-k8s.io", "k3d.io"}

// isKubernetes reports whether an untyped tree is an object or a List, which
// kubectl takes even without an apiVersion.
func (t *tree) isKubernetes() bool {
	kind := t.rawValue(0, "kind")
	if kind == nil || kind.IsCollection() {
		return false
	}
	if version := t.rawValue(0, "apiVersion"); version != nil {
		return version.IsCollection() || !isForeignVersion(t.Bytes(version))
	}
	return bytes.Equal(t.Bytes(kind), []byte("List")) && t.rawValue(0, "items") != nil
}

func isForeignVersion(apiVersion []byte) bool {
	group, _, hasGroup := bytes.Cut(apiVersion, []byte("/"))
	if !hasGroup {
		return len(group) > 0 && group[0] >= '0' && group[0] <= '9' // as in Azure's 2023-01-01
	}
	return slices.ContainsFunc(foreignGroups, func(foreign string) bool {
		start := len(group) - len(foreign)
		return start >= 0 && string(group[start:]) == foreign && (start == 0 || group[start-1] == '.')
	})
}

// rawValue looks a key up in an untyped mapping and in what it merges.
func (t *tree) rawValue(mapping int, name string) *syntax.Node {
	if t.Nodes[mapping].Kind != Mapping {
		return nil
	}
	var merged *syntax.Node
	for k, end := mapping+1, mapping+t.Nodes[mapping].Span(); k < end; {
		key, v := &t.Nodes[k], k+t.Nodes[k].Span()
		k = v + t.Nodes[v].Span()
		switch {
		case key.IsCollection():
		case string(t.Bytes(key)) == name:
			return &t.Nodes[v]
		case t.isMergeKey(key):
			for source, end := t.mergeSources(v); source < end && merged == nil; source += t.Nodes[source].Span() {
				merged = t.rawValue(source, name)
			}
		}
	}
	return merged
}
