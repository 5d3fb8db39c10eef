package document

import (
	"bytes"
	"fmt"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// resolver turns what a reader produced into JSON's data model. One pass types
// the scalars in place and marks the rare mappings whose keys need merging;
// only if there are any is the tree rewritten. It keeps its first problem.
type resolver struct {
	*tree
	parser     *Parser
	kubernetes bool
	counts     [deferredKinds]int
	prob       *problem.Problem
}

func (r *resolver) resolve() *problem.Problem {
	merger := &r.parser.merger
	merger.resolver, merger.pending = r, merger.pending[:0]
	r.reportForms()
	if len(r.TagNames) > 0 {
		r.resolveTags()
	}
	nodes := r.Nodes
	if r.needsTyping(&nodes[0]) {
		r.value(&nodes[0], nil)
	}
	r.checkGluedMarker()
	for i := 0; i < len(nodes) && r.prob == nil; i++ {
		switch nodes[i].Kind {
		case Mapping:
			r.mapping(i)
		case Sequence:
			for c, end := i+1, i+nodes[i].Span(); c < end; c += nodes[c].Span() {
				if r.needsTyping(&nodes[c]) {
					r.value(&nodes[c], nil)
				}
			}
		default:
		}
	}
	if len(merger.pending) > 0 && r.prob == nil {
		merger.merge()
	}
	return r.prob
}

func (r *resolver) fail(n *syntax.Node, message, hint string) {
	if r.prob == nil {
		r.prob = r.doc.SyntaxProblem(int(n.Pos), message, hint)
	}
}

// notJSON records valid YAML that JSON cannot hold.
func (r *resolver) notJSON(n *syntax.Node, message, hint string) {
	if r.doc.NotJSON == nil {
		r.doc.NotJSON = r.doc.SyntaxProblem(int(n.Pos), message, hint)
	}
}

func (r *resolver) needsTyping(n *syntax.Node) bool {
	return n.Kind == String && mayBeTyped(n, r.Bytes(n))
}

func mayBeTyped(n *syntax.Node, text []byte) bool {
	return n.Tag != syntax.NoTag || n.Style == syntax.Plain && !isSurelyString(text)
}

func (r *resolver) mapping(i int) {
	nodes := r.Nodes
	var seen [4]uint64 // one bit for each key so far, chosen by a crude hash
	var repeated uint64
	needsMerging := false
	for k, end := i+1, i+nodes[i].Span(); k < end; {
		key, v := &nodes[k], k+nodes[k].Span()
		k = v + nodes[v].Span()
		if key.IsCollection() {
			r.collectionKey(key)
			key, needsMerging = nil, true
		} else {
			text := r.Bytes(key)
			if key.Tag == syntax.AppTag {
				r.refuseTag(key, "a key")
			}
			if r.isMergeKey(key) {
				key.Flags |= syntax.MergeKey
				needsMerging = true
			} else if r.kubernetes && mayBeTyped(key, text) {
				r.key(key)
				text = r.Bytes(key)
			}
			hash := crudeHash(text)
			repeated |= seen[hash/64] & (1 << (hash % 64))
			seen[hash/64] |= 1 << (hash % 64)
		}
		// This is needsTyping spelt out, because the compiler does not inline that.
		if value := &nodes[v]; value.Kind == String && mayBeTyped(value, r.Bytes(value)) {
			r.value(value, key)
		}
	}
	if needsMerging || repeated != 0 && r.repeatsKey(i) {
		r.parser.merger.pending = append(r.parser.merger.pending, i)
	}
}

func crudeHash(key []byte) uint8 {
	if len(key) == 0 {
		return 0
	}
	return uint8(len(key))*37 + key[0]*11 + key[len(key)-1]
}

func (r *resolver) readPlain(text string) scalar {
	if r.kubernetes {
		return readKubernetes(text)
	}
	return readCore(text)
}

// read types a scalar by its tag or, if it has none, by its text.
func (r *resolver) read(n *syntax.Node, text string) scalar {
	if n.Tag == syntax.NoTag {
		if !r.kubernetes && r.parser.Typing != Core && hasLeadingZero(text) {
			return scalar{kind: String, text: text}
		}
		return r.readPlain(text)
	}
	s, ok := r.readTagged(n.Tag, text)
	if r.kubernetes && n.Tag == syntax.BinaryTag {
		n.Tag = syntax.StrTag // the text is decoded now
	}
	if !ok {
		r.fail(n, "the value does not fit its tag", "correct the value, or delete the tag")
	}
	return s
}

// value types a scalar value. Key is nil in a sequence.
func (r *resolver) value(n, key *syntax.Node) {
	switch text := r.Bytes(n); {
	case n.Tag != syntax.NoTag:
	case syntax.IsDecimal(text):
		n.Kind = Number
		return
	case string(text) == "true", string(text) == "false":
		n.Kind = Bool
		return
	case bytes.HasPrefix(text, []byte("--")): // a program's flag
		return
	}
	written := string(r.Bytes(n))
	s := r.read(n, written)
	switch {
	case !s.isFinite():
		r.notJSON(n, "JSON has no infinity or NaN", "put the value in quotes to keep it as text")
	case len(written) > longestRadixNumber && !r.kubernetes && n.Tag == syntax.NoTag && hasRadix(written):
		r.notJSON(n, fmt.Sprintf("this number is longer than the limit of %d digits", longestRadixNumber),
			"put the value in quotes to keep it as text")
	case r.doc.JSON && s.kind == String && isDecimalFloat(written):
		r.fail(n, "the number is too large for kubectl", "put it in quotes, or use --schema core")
	}
	if r.kubernetes && n.Tag == syntax.NoTag && r.wants(Ambiguity) {
		r.compareValue(n, key, written, s)
	}
	n.Kind = s.kind
	if s.text != written {
		r.SetText(n, s.text)
	}
}

// key turns a key of a Kubernetes object into kubectl's string. Other keys stay as written.
func (r *resolver) key(n *syntax.Node) {
	written := string(r.Bytes(n))
	text, ok := kubernetesKey(r.read(n, written))
	if !ok {
		r.fail(n, "kubectl takes neither null nor a number over 63 bits as a key", "put the key in quotes")
	} else if text != written {
		if n.Tag == syntax.NoTag && r.wants(Ambiguity) {
			r.report(Ambiguity, int(n.Pos), fmt.Sprintf("kubectl reads the key %s as %s, YAML 1.2 tools as written",
				r.Quote(int(n.Pos), []byte(written), "here"), r.Quote(int(n.Pos), []byte(text),
					"a boolean or number")), "put the key in quotes")
		}
		r.SetText(n, text)
	}
}

// compareValue reports a plain scalar that YAML 1.2 reads differently from kubectl.
func (r *resolver) compareValue(n, key *syntax.Node, written string, kubectl scalar) {
	core := readCore(written)
	if sameValue(kubectl, core) {
		return
	}
	deferred := DeferredProblem{Kind: Ambiguity, Offset: int(n.Pos)}
	if key != nil {
		deferred.Field = string(r.Bytes(key))
	}
	if r.MayBeSecret(int(n.Pos), int(n.Pos)+len(written)) {
		deferred.Message = fmt.Sprintf("kubectl reads the value as %s, YAML 1.2 tools as %s of another value",
			kubectl.kind, core.kind)
		deferred.Hint = "put it in quotes if it is text; write true, false or a decimal number if not"
	} else {
		deferred.Message = fmt.Sprintf("kubectl reads %.80s as %s, YAML 1.2 tools as %s", written, kubectl, core)
		deferred.Hint = fmt.Sprintf("write %s or %s, whichever you mean", kubectl, core)
	}
	r.addDeferred(deferred)
}

// collectionKey handles a list or mapping used as a key, which is what "{{ name }}" is to YAML.
func (r *resolver) collectionKey(key *syntax.Node) {
	// The key is the inner of the two braces.
	if at := int(key.Pos) - 1; at >= 0 && bytes.HasPrefix(r.Src[at:], []byte("{{")) {
		if r.prob == nil {
			r.prob = r.Unrendered(at)
		}
		return
	}
	const message, hint = "this key is a list or a mapping, and JSON keys are text", "put the key in quotes"
	if r.kubernetes {
		r.fail(key, message, hint)
	}
	r.notJSON(key, message, hint)
}

// checkGluedMarker refuses a top-level key such as "---apiVersion". It is
// valid YAML, but it merges two documents.
func (r *resolver) checkGluedMarker() {
	root := &r.Nodes[0]
	if root.Kind != Mapping || root.Style != syntax.Plain {
		return
	}
	for k := 1; k < len(r.Nodes); k += r.Nodes[k].Span() {
		key := &r.Nodes[k]
		if r.prob == nil && key.Kind == String && key.Style == syntax.Plain &&
			bytes.HasPrefix(r.Bytes(key), []byte("---")) {
			r.prob = r.GluedMarker(int(key.Pos))
			r.prob.Rule = problem.DuplicateKey
		}
		k += key.Span()
	}
}
