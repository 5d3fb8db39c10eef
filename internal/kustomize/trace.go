package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// This file leads a place in a build's output back to the step that last wrote the field.

// Locate moves a problem from the build's text to its source, whose file it names by an absolute path.
// Lacking is the mapping that lacks a field, if that is the problem.
func (b *Build) Locate(p *problem.Problem, lacking problem.Place) {
	n := b.attempt.origin(b.trace(p.Place, lacking))
	located := n.Problem(p.Message, p.Hint)
	if o := b.outputAt(p.Line); o.kind == "Secret" || p.Excerpt == (problem.Excerpt{}) {
		located = n.MaskedProblem(p.Message, p.Hint) // its patch need not say that it is for a Secret
	}
	p.Message = earlierLine().ReplaceAllStringFunc(p.Message, func(words string) string {
		word, digits, _ := strings.Cut(words, " line ")
		line, _ := strconv.Atoi(digits)
		earlier := b.Place(problem.Place{Line: line, Column: lastColumn})
		if earlier.File != located.File {
			return fmt.Sprintf("%s line %d of %s", word, earlier.Line, b.attempt.tree.Shown(earlier.File))
		}
		return fmt.Sprintf("%s line %d", word, earlier.Line)
	})
	b.hideCopiedSecret(p, n)
	p.Place = located.Place
	p.Excerpt = located.Excerpt
	p.Build = b.Name
}

// hideCopiedSecret takes out of a problem any value that a replacement or a var may have copied from a Secret.
func (b *Build) hideCopiedSecret(p *problem.Problem, source document.Node) {
	parsed := b.object(b.outputAt(p.Line))
	if parsed == nil || !b.attempt.copiesSecrets {
		return
	}
	at, _ := pathTo(parsed.Root, b.outputAt(p.Line).offset(p.Place))
	if value := at.value(parsed.Root); len(value.Bytes()) > 0 && !isEqual(value, source) {
		hide := strings.NewReplacer(problem.Quote(value.Text()), "the value", " "+value.Text(), "")
		p.Message = hide.Replace(p.Message)
		p.Hint = "check the value that the build puts here"
		p.Key = hide.Replace(strings.TrimSuffix(p.Key, value.Text()))
	}
}

// earlierLine finds where a message points back at another value.
var earlierLine = lazyPattern(`\bon line \d+`)

const lastColumn = 1 << 30

// Place returns the source of a place in the build's text.
func (b *Build) Place(at problem.Place) problem.Place {
	return b.attempt.origin(b.trace(at, problem.Place{})).Place()
}

// ObjectPlace returns the source of the object at a line of the build's text. It is much faster than Place.
func (b *Build) ObjectPlace(line int) problem.Place {
	return b.attempt.origin(b.firstSource(b.outputAt(line))).Place()
}

func (b *Build) outputAt(line int) *output {
	return b.objects[max(0, sort.Search(len(b.objects), func(i int) bool { return b.objects[i].line > line })-1)]
}

// firstSource returns where an object was first written. One that a plugin made has no mark.
func (b *Build) firstSource(o *output) document.Node {
	switch root := b.attempt.root; {
	case len(o.writers) > 0:
		return o.writers[0].node.FirstKey()
	case root.deployer != nil:
		return root.deployer.path
	default:
		return root.root.FirstKey()
	}
}

// trace returns the node that wrote a place in the build's text. It may lie in another build's output.
func (b *Build) trace(at, lacking problem.Place) document.Node {
	o := b.outputAt(at.Line)
	parsed := b.object(o)
	if parsed == nil || len(o.writers) == 0 {
		return b.firstSource(o)
	}
	p, isKey := pathTo(parsed.Root, o.offset(at))
	if lacking.Line > 0 {
		mapping, _ := pathTo(parsed.Root, o.offset(lacking))
		return traceLack(o.writers, mapping, mapping.value(parsed.Root), len(p) == len(mapping) && isKey)
	}
	value := p.value(parsed.Root)
	best, isSame := lastWriter(o.writers, p, value, isKey)
	if !isSame && (best.depth < len(p) || !isToBlame(best.node, value)) {
		if setting := b.attempt.findSetting(p, value, isKey); setting.Kind() != document.Missing {
			return setting
		}
	}
	if best.isKey && (isKey || best.depth < len(p)) {
		return best.node.Key()
	}
	return cmp.Or(best.node, b.firstSource(o))
}

// lastWriter prefers the last step that has the built value at a path, and then the one that has most of the path.
func lastWriter(writers []*step, p path, value document.Node, isKey bool) (best match, isSame bool) {
	for _, s := range writers {
		m := s.follow(p)
		same := m.depth == len(p) && (isKey || isEqual(m.node, value))
		// A name in a patch only says which object or item is meant.
		isNamed := isSame && len(p) > 0 && (p[len(p)-1].key == "name" || p.isIdentity()) && s.kind == mergePatch
		isDeeper := !isSame && m.depth >= max(1, best.depth) || best.node.Kind() == document.Missing
		if !isNamed && (same || isDeeper) {
			best = m
			isSame = same
		}
	}
	return best, isSame
}

func isEqual(a, b document.Node) bool {
	if a.Kind() < document.Sequence && b.Kind() < document.Sequence {
		return a.Kind() != document.Missing && bytes.Equal(a.Bytes(), b.Bytes())
	}
	return a.Kind() == b.Kind() && a.Digest() == b.Digest()
}

var validName = lazyPattern(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)

// isToBlame reports whether a source's value, which a build has changed, is still the likely cause of a finding.
func isToBlame(written, built document.Node) bool {
	isAffixed := len(written.Bytes()) > 0 && bytes.Contains(built.Bytes(), written.Bytes())
	return built.Kind() >= document.Sequence || bytes.Contains(written.Bytes(), []byte("${")) ||
		isAffixed && !validName().Match(written.Bytes())
}

// traceLack blames the step that removed a field from a mapping, or else the first that wrote the mapping as it is.
func traceLack(writers []*step, p path, built document.Node, atKey bool) document.Node {
	var best match
	isSettled := false
	for _, s := range writers {
		m := s.follow(p)
		if removal := s.removalIn(p, m); removal.Kind() != document.Missing {
			return removal
		}
		if m.depth >= best.depth && !isSettled {
			best = m
			isSettled = m.depth == len(p)
			for key := range m.node.Pairs() {
				isSettled = isSettled && built.Get(key.Text()).Kind() != document.Missing
			}
		}
	}
	if best.isKey && (atKey || best.depth < len(p)) {
		return best.node.Key()
	}
	return cmp.Or(best.node, writers[0].node).FirstKey()
}

// removalIn returns where a patch removes a field of the mapping at a path, if it does.
func (s *step) removalIn(p path, m match) document.Node {
	for _, value := range m.node.Pairs() {
		if s.kind == mergePatch && m.depth == len(p) && value.Kind() == document.Null {
			return value.Key()
		}
	}
	for op := range s.node.Items() {
		keys := pointerKeys(op)
		if op.Get("op").Is("remove") && len(keys) == len(p)+1 && p.commonHops(keys, op) == len(p) {
			return op.Get("path")
		}
	}
	return document.Node{}
}

// findSetting returns the setting that most likely wrote a value: the one that has the most of its text.
func (a *attempt) findSetting(p path, value document.Node, isKey bool) (best document.Node) {
	if len(p) == 0 {
		return best
	}
	var keys []string
	for _, h := range p {
		keys = append(keys, strings.ToLower(h.key))
	}
	joined, last, text := strings.Join(keys, "."), p[len(p)-1].key, value.Text()
	if isKey {
		text = last
	}
	longest := 0
	for _, s := range a.order {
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
