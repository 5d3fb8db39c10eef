package kustomize

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// This file leads a field of a build's output back to the step that last wrote it.

// trace returns what wrote a field of an object, given the steps that wrote any of it.
func (b *Build) trace(writers []*step, f render.Field) render.Spot {
	spot := render.At(b.findWriter(writers, f))
	spot.IsSecret = f.Root.Get("kind").Is("Secret")
	spot.Copied = b.fileCopiedBy(writers, spot.Node)
	return spot
}

// fileCopiedBy returns the file that a node names, if it is one of a configMapGenerator's, or else nil.
func (b *Build) fileCopiedBy(writers []*step, n document.Node) *problem.Origin {
	tree := b.builder.tree
	for _, s := range writers {
		if s.kind != generator || s.name != "configMapGenerator" {
			continue
		}
		for _, named := range s.named {
			if file := tree.Resolve(named.path); named.node == n && !tree.IsPrivate(file) {
				return render.WholeFile(file, tree.Read(file), false)
			}
		}
	}
	return nil
}

func (b *Build) findWriter(writers []*step, f render.Field) document.Node {
	switch {
	case len(writers) == 0: // a plugin made it
		return b.at()
	case f.Root.Kind() == document.Missing:
		return writers[0].node.FirstKey()
	case f.IsLack:
		return traceLack(writers, f.Lacking, f.Lacking.Value(f.Root), len(f.Path) == len(f.Lacking) && f.IsKey)
	}
	p := f.Path
	if len(p) == 3 && p[0].Key == "metadata" && !b.Metadata.Get(p[1].Key, p[2].Key).IsNull() {
		return render.Match{Node: b.Metadata.Get(p[1].Key, p[2].Key), Depth: len(p), IsKey: true}.Spot(f).Node
	}
	value := p.Value(f.Root)
	best, isSame := lastWriter(writers, p, value, f.IsKey)
	if !isSame && (best.Depth < len(p) || !isToBlame(best.Node, value)) {
		if setting := b.findSetting(p, value, f.IsKey); setting.Kind() != document.Missing {
			return setting
		}
	}
	if best.Node.Kind() == document.Missing {
		return writers[0].node.FirstKey()
	}
	return best.Spot(f).Node
}

// lastWriter prefers the last step that has the built value at a path, and then the one that has most of the path.
func lastWriter(writers []*step, p render.Path, value document.Node, isKey bool) (best render.Match, isSame bool) {
	for _, s := range writers {
		m := s.follow(p)
		same := m.Depth == len(p) && (isKey || render.IsEqual(m.Node, value))
		// A name in a patch only says which object or item is meant.
		isNamed := isSame && len(p) > 0 && (p[len(p)-1].Key == "name" || isIdentity(p)) && s.kind == mergePatch
		isDeeper := !isSame && m.Depth >= max(1, best.Depth) || best.Node.Kind() == document.Missing
		if !isNamed && (same || isDeeper) {
			best = m
			isSame = same
		}
	}
	return best, isSame
}

var validName = pattern.Lazy(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)

// isToBlame reports whether a source's value, which a build has changed, is still the likely cause of a finding.
func isToBlame(written, built document.Node) bool {
	isAffixed := len(written.Bytes()) > 0 && bytes.Contains(built.Bytes(), written.Bytes())
	return built.Kind() >= document.Sequence || bytes.Contains(written.Bytes(), []byte("${")) ||
		isAffixed && !validName().Match(written.Bytes())
}

// traceLack blames the step that removed a field from a mapping, or else the first that wrote the mapping as it is.
func traceLack(writers []*step, p render.Path, built document.Node, atKey bool) document.Node {
	var best render.Match
	isSettled := false
	for _, s := range writers {
		m := s.follow(p)
		if removal := s.removalIn(p, m); removal.Kind() != document.Missing {
			return removal
		}
		if m.Depth >= best.Depth && !isSettled {
			best = m
			isSettled = m.Depth == len(p)
			for key := range m.Node.Pairs() {
				isSettled = isSettled && built.Get(key.Text()).Kind() != document.Missing
			}
		}
	}
	if best.IsKey && (atKey || best.Depth < len(p)) {
		return best.Node.Key()
	}
	return cmp.Or(best.Node, writers[0].node).FirstKey()
}

// removalIn returns where a patch removes a field of the mapping at a path, if it does.
func (s *step) removalIn(p render.Path, m render.Match) document.Node {
	for _, value := range m.Node.Pairs() {
		if s.kind == mergePatch && m.Depth == len(p) && value.Kind() == document.Null {
			return value.Key()
		}
	}
	for op := range s.node.Items() {
		keys := pointerKeys(op)
		if op.Get("op").Is("remove") && len(keys) == len(p)+1 && commonHops(p, keys, op) == len(p) {
			return op.Get("path")
		}
	}
	return document.Node{}
}

// findSetting returns the setting that most likely wrote a value: the one that has the most of its text.
func (b *Build) findSetting(p render.Path, value document.Node, isKey bool) (best document.Node) {
	if len(p) == 0 {
		return best
	}
	var keys []string
	for _, h := range p {
		keys = append(keys, strings.ToLower(h.Key))
	}
	joined, last, text := strings.Join(keys, "."), p[len(p)-1].Key, value.Text()
	if isKey {
		text = last
	}
	longest := 0
	for _, s := range b.order {
		if !slices.ContainsFunc(s.writes, func(word string) bool { return strings.Contains(joined, word) }) {
			continue
		}
		for n := range s.node.Scalars() {
			length := len(n.Bytes())
			isPart := strings.Contains(text, n.Text()) && (s.writes[0] != "" || n.Is(text))
			isTarget := s.name == "replacements" && last != "" && strings.HasSuffix(n.Text(), "."+last)
			if (isPart || isTarget) && length > 0 && length >= longest {
				best = n
				longest = length
			}
		}
	}
	return best
}
