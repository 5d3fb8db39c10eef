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
	at, _ := pathTo(parsed.Root, p.Place)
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
		return firstKey(o.writers[0].node)
	case root.deployer != nil:
		return root.deployer.path
	default:
		return firstKey(root.root)
	}
}

// hop is a step from a collection in the output to one of its values.
type hop struct {
	key   string
	index int // -1 in a mapping
	value document.Node
}

type path []hop

// pathTo returns the way to the value at a place, and whether the place is that of its key.
func pathTo(n document.Node, at problem.Place) (p path, isKey bool) {
	isReached := func(n document.Node) bool {
		place := n.Place()
		return cmp.Or(place.Line-at.Line, place.Column-at.Column) <= 0
	}
	for {
		var hops []hop
		for key, value := range n.Pairs() {
			hops = append(hops, hop{key.Text(), -1, value})
		}
		for item := range n.Items() {
			hops = append(hops, hop{"", len(hops), item})
		}
		count := sort.Search(len(hops), func(i int) bool { return !isReached(hops[i].start()) })
		if count == 0 {
			return p, false
		}
		p = append(p, hops[count-1])
		n = hops[count-1].value
		if hops[count-1].index < 0 && (!isReached(n) || n.Key().Place() == at) {
			return p, true
		}
	}
}

func (h hop) start() document.Node {
	if h.index < 0 {
		return h.value.Key()
	}
	return h.value
}

// match is how far a path leads in one step's text.
type match struct {
	node  document.Node
	depth int  // the hops that it has
	isKey bool // node is the value of the last of them, in a mapping
}

// trace returns the node that wrote a place in the build's text. It may lie in another build's output.
func (b *Build) trace(at, lacking problem.Place) document.Node {
	o := b.outputAt(at.Line)
	parsed := b.object(o)
	if parsed == nil || len(o.writers) == 0 {
		return b.firstSource(o)
	}
	p, isKey := pathTo(parsed.Root, at)
	if lacking.Line > 0 {
		mapping, _ := pathTo(parsed.Root, lacking)
		if len(mapping) > 0 && mapping.value(parsed.Root).Place() == lacking && parsed.Root.Place() != lacking {
			mapping = mapping[:slices.IndexFunc(mapping, func(h hop) bool { return h.value.Place() == lacking })+1]
		}
		return traceLack(o.writers, mapping, mapping.value(parsed.Root), len(p) == len(mapping) && isKey)
	}
	value := p.value(parsed.Root)
	var best match
	isSame := false
	for _, s := range o.writers {
		m := s.follow(p)
		same := m.depth == len(p) && (isKey || isEqual(m.node, value))
		// A name in a patch only says which object or item is meant.
		isNamed := isSame && len(p) > 0 && (p[len(p)-1].key == "name" || p.isIdentity()) && s.kind == mergePatch
		if !isNamed && (same || !isSame && m.depth >= best.depth && m.depth > 0 || best.node == document.Node{}) {
			best = m
			isSame = same
		}
	}
	if !isSame && !(best.depth == len(p) && isToBlame(best.node, value)) {
		if setting := b.attempt.findSetting(p, value, isKey); setting != (document.Node{}) {
			return setting
		}
	}
	if best.isKey && (isKey || best.depth < len(p)) {
		return best.node.Key()
	}
	return cmp.Or(best.node, b.firstSource(o))
}

func (p path) value(root document.Node) document.Node {
	if len(p) == 0 {
		return root
	}
	return p[len(p)-1].value
}

func (p path) isIdentity() bool {
	return len(p) == 1 && p[0].key != "spec" || len(p) == 2 && p[0].key == "metadata" && p[1].key == "namespace"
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
		if removal := s.removalIn(p, m); removal != (document.Node{}) {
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
	return firstKey(cmp.Or(best.node, writers[0].node))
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

// follow finds a path of the output in the step's own text.
func (s *step) follow(p path) (m match) {
	switch s.kind {
	case generator:
		return s.followGenerator(p)
	case jsonPatch:
		for op := range s.node.Items() {
			keys := pointerKeys(op)
			if len(keys) == 0 || op.Get("op").Is("test") || op.Get("op").Is("remove") {
				continue
			}
			found := match{node: op.Get("path"), depth: p.commonHops(keys, op)}
			if found.depth < len(keys) {
				continue
			}
			if value := op.Get("value"); value.Kind() != document.Missing {
				found = descend(match{node: value, depth: found.depth}, p, false)
			}
			if found.depth >= m.depth {
				m = found
			}
		}
		return m
	default:
		return descend(match{node: s.node}, p, s.kind == object)
	}
}

// descend follows the rest of a path. Only a whole object's items keep their positions.
func descend(m match, p path, byPosition bool) match {
	for _, h := range p[m.depth:] {
		next := m.node.Get(h.key)
		if h.index >= 0 {
			next = findItem(m.node, h, byPosition)
		}
		if next.Kind() == document.Missing {
			break
		}
		m = match{next, m.depth + 1, h.index < 0}
	}
	return m
}

// mergeKeys tell the items of Kubernetes' lists apart.
var mergeKeys = []string{"mountPath", "containerPort", "port", "name", "devicePath", "ip", "topologyKey", "type"}

func findItem(list document.Node, h hop, byPosition bool) document.Node {
	items := slices.Collect(list.Items())
	var atIndex document.Node
	if h.index < len(items) {
		atIndex = items[h.index]
	}
	// Of two items that are alike, the one in the same position is meant.
	items = slices.Insert(items, 0, atIndex)
	if i := slices.IndexFunc(items, func(item document.Node) bool { return isEqual(item, h.value) }); i >= 0 {
		return items[i]
	}
	if i := slices.IndexFunc(items, func(item document.Node) bool { return isSameItem(item, h.value) }); i >= 0 {
		return items[i]
	}
	if byPosition {
		return atIndex
	}
	return document.Node{}
}

func isSameItem(written, built document.Node) bool {
	for _, key := range mergeKeys {
		if !built.Get(key).IsNull() {
			return isEqual(written.Get(key), built.Get(key))
		}
	}
	return isEqual(written, built)
}

var (
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
)

func pointerKeys(op document.Node) []string { return strings.Split(op.Get("path").Text(), "/")[1:] }

// commonHops returns how far a path agrees with the keys of an operation.
func (p path) commonHops(keys []string, op document.Node) int {
	for i, key := range keys[:min(len(keys), len(p))] {
		agrees := p[i].index < 0 && unescapePointer.Replace(key) == p[i].key || key == strconv.Itoa(p[i].index)
		if p[i].index >= 0 && i == len(keys)-1 && key == "-" {
			agrees = isSameItem(op.Get("value"), p[i].value)
		}
		if !agrees {
			return i
		}
	}
	return min(len(keys), len(p))
}

// followGenerator finds the literal or file of a key, or else the field of the same name.
func (s *step) followGenerator(p path) match {
	if len(p) == 0 {
		return match{node: firstKey(s.node)}
	}
	last := p[len(p)-1].key
	for _, n := range slices.Concat(valuesAt(s.node, "literals"), valuesAt(s.node, "files")) {
		if key, _, _ := strings.Cut(n.Text(), "="); key == last || strings.HasSuffix(key, "/"+last) {
			return match{node: n, depth: len(p)}
		}
	}
	if n := get(s.node, last); len(p) == 1 && last == "type" || len(p) == 2 && p[0].key == "metadata" {
		if !n.IsNull() {
			return match{node: n, depth: len(p)}
		}
	}
	if len(p) == 3 && p[0].key == "metadata" && !get(s.node, "options").Get(p[1].key, last).IsNull() {
		return match{get(s.node, "options").Get(p[1].key, last), len(p), true}
	}
	return match{node: firstKey(s.node), depth: 1}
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
