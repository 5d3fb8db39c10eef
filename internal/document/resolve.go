package document

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"yamlsplit/internal/problem"
)

// resolver turns what a reader produced into JSON's data model. One pass types
// the scalars in place and marks the rare mappings whose keys need settling;
// only if there are any is the tree rewritten. It keeps its first fault.
type resolver struct {
	*tree
	parser     *Parser
	kubernetes bool
	unsettled  bool
	fault      *problem.Problem
}

func (r *resolver) resolve() *problem.Problem {
	schema := r.parser.Schema
	r.kubernetes = schema == Kubernetes || schema != Core && r.isKubernetes()
	nodes := r.nodes
	if r.needsTyping(&nodes[0]) {
		r.value(&nodes[0], nil)
	}
	r.checkGluedMarker()
	for i := 0; i < len(nodes) && r.fault == nil; i++ {
		switch nodes[i].kind {
		case Mapping:
			r.mapping(i)
		case Sequence:
			for c, end := i+1, i+nodes[i].span(); c < end; c += nodes[c].span() {
				if r.needsTyping(&nodes[c]) {
					r.value(&nodes[c], nil)
				}
			}
		default:
		}
	}
	if r.unsettled && r.fault == nil {
		r.settleKeys()
	}
	// An alias's copy repeats the remarks on its anchor.
	slices.SortStableFunc(r.doc.Remarks, func(a, b Remark) int { return cmp.Or(a.Offset-b.Offset, int(a.Kind)-int(b.Kind)) })
	r.doc.Remarks = slices.Compact(r.doc.Remarks)
	return r.fault
}

func (r *resolver) fail(n *node, message, hint string) {
	if r.fault == nil {
		r.fault = r.doc.fail(int(n.pos), message, hint)
	}
}

// notJSON records valid YAML that JSON cannot hold. In a Kubernetes object, which must become JSON, that is a fault.
func (r *resolver) notJSON(n *node, message, hint string) {
	if r.kubernetes {
		r.fail(n, message, hint)
	} else if r.doc.NotJSON == nil {
		r.doc.NotJSON = r.doc.fail(int(n.pos), message, hint)
	}
}

func (r *resolver) needsTyping(n *node) bool {
	return n.kind == String && mayBeTyped(n, r.text(n))
}

func mayBeTyped(n *node, text []byte) bool {
	return n.tag != noTag || n.style == plain && !isSurelyString(text)
}

func (r *resolver) mapping(i int) {
	nodes := r.nodes
	var seen [4]uint64 // one bit for each key so far, chosen by a crude hash
	var repeated uint64
	settled := true
	for k, end := i+1, i+nodes[i].span(); k < end; {
		key, v := &nodes[k], k+nodes[k].span()
		k = v + nodes[v].span()
		if key.isCollection() {
			r.collectionKey(key)
			key, settled = nil, false
		} else {
			text := r.text(key)
			if r.isMergeKey(key) {
				key.flags |= mergeKey
				settled = false
			} else if r.kubernetes && mayBeTyped(key, text) {
				r.key(key)
				text = r.text(key)
			}
			hash := crudeHash(text)
			repeated |= seen[hash/64] & (1 << (hash % 64))
			seen[hash/64] |= 1 << (hash % 64)
		}
		// This is needsTyping spelt out, because the compiler does not inline that.
		if value := &nodes[v]; value.kind == String && mayBeTyped(value, r.text(value)) {
			r.value(value, key)
		}
	}
	if !settled || repeated != 0 && r.repeatsKey(i) {
		nodes[i].flags |= unsettled
		r.unsettled = true
	}
}

func crudeHash(key []byte) uint8 {
	if len(key) == 0 {
		return 0
	}
	return uint8(len(key))*37 + key[0]*11 + key[len(key)-1]
}

// repeatsKey reports whether a mapping with scalar keys may have one twice.
func (r *resolver) repeatsKey(i int) bool {
	hashes := r.parser.hashes[:0]
	for key := range (Node{r.tree, i}).Pairs() {
		hashes = append(hashes, hashText(key.Bytes()))
	}
	r.parser.hashes = hashes
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) < len(hashes)
}

func (r *resolver) readPlain(text string) scalar {
	if r.kubernetes {
		return readKubernetes(text)
	}
	return readCore(text)
}

// read types a scalar by its tag or, if it has none, by its text.
func (r *resolver) read(n *node, text string) scalar {
	if n.tag == noTag {
		return r.readPlain(text)
	}
	s, ok := r.readTagged(n.tag, text)
	if !ok {
		r.fail(n, "the value does not fit its tag", "correct the value, or delete the tag")
	}
	return s
}

// value types a scalar value. Key is nil in a sequence.
func (r *resolver) value(n, key *node) {
	switch text := r.text(n); {
	case n.tag != noTag:
	case isDecimal(text):
		n.kind = Number
		return
	case string(text) == "true", string(text) == "false":
		n.kind = Bool
		return
	}
	written := string(r.text(n))
	s := r.read(n, written)
	switch {
	case !s.isFinite():
		r.notJSON(n, "JSON has no infinity or NaN", "put the value in quotes to keep it as text")
	case len(written) > longestRadixNumber && !r.kubernetes && n.tag == noTag && hasRadix(written):
		r.notJSON(n, fmt.Sprintf("this number is longer than the limit of %d digits", longestRadixNumber), "put the value in quotes to keep it as text")
	case r.doc.JSON && s.kind == String && isDecimalFloat(written):
		r.fail(n, "the number is too large for kubectl", "put it in quotes, or use --schema core")
	}
	if r.kubernetes && n.tag == noTag {
		r.compareValue(n, key, written, s)
	}
	if n.kind = s.kind; s.text != written {
		r.setText(n, s.text)
	}
}

// key turns a key of a Kubernetes object into kubectl's string. Other keys stay as written.
func (r *resolver) key(n *node) {
	written := string(r.text(n))
	text, ok := kubernetesKey(r.read(n, written))
	if !ok {
		r.fail(n, "kubectl takes neither null nor a number over 63 bits as a key", "put the key in quotes")
	} else if text != written {
		if n.tag == noTag {
			r.doc.remark(Ambiguity, int(n.pos), fmt.Sprintf("kubectl reads the key %s as %s, YAML 1.2 tools as written",
				r.doc.quote([]byte(written), "here"), r.doc.quote([]byte(text), "a boolean or number")), "put the key in quotes")
		}
		r.setText(n, text)
	}
}

// compareValue remarks on a plain scalar that YAML 1.2 reads differently from kubectl.
func (r *resolver) compareValue(n, key *node, written string, kubectl scalar) {
	core := readCore(written)
	if sameValue(kubectl, core) {
		return
	}
	remark := Remark{Kind: Ambiguity, Offset: int(n.pos)}
	if key != nil {
		remark.Field = string(r.text(key))
	}
	if r.doc.MayHoldSecret() {
		remark.Message = fmt.Sprintf("kubectl reads the value as %s, YAML 1.2 tools as %s of another value", kubectl.kind, core.kind)
		remark.Hint = "put it in quotes if it is text; write true, false or a decimal number if not"
	} else {
		remark.Message = fmt.Sprintf("kubectl reads %.80s as %s, YAML 1.2 tools as %s", written, kubectl, core)
		remark.Hint = fmt.Sprintf("write %s or %s, whichever you mean", kubectl, core)
	}
	r.doc.Remarks = append(r.doc.Remarks, remark)
}

// collectionKey handles a list or mapping used as a key, which is what "{{ name }}" is to YAML.
func (r *resolver) collectionKey(key *node) {
	// The key is the inner of the two braces.
	if at := int(key.pos) - 1; at >= 0 && bytes.HasPrefix(r.src[at:], []byte("{{")) {
		if r.fault == nil {
			r.fault = r.doc.unrendered(at)
		}
		return
	}
	r.notJSON(key, "this key is a list or a mapping, and JSON keys are text", "put the key in quotes")
}

// checkGluedMarker refuses a top-level key such as "---apiVersion". It is
// valid YAML, but it merges two documents.
func (r *resolver) checkGluedMarker() {
	root := &r.nodes[0]
	if root.kind != Mapping || root.style != plain {
		return
	}
	for k := 1; k < len(r.nodes); k += r.nodes[k].span() {
		key := &r.nodes[k]
		if r.fault == nil && key.kind == String && key.style == plain && bytes.HasPrefix(r.text(key), []byte("---")) {
			r.fault = r.doc.gluedMarker(int(key.pos))
			r.fault.Rule = problem.DuplicateKey
		}
		k += key.span()
	}
}
