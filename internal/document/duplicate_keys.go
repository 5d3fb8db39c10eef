package document

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// repeat is a key written twice in one mapping.
type repeat struct {
	earlier, later Node
	differs        bool
}

// repeats yields the keys of a mapping that were written before.
func (r *resolver) repeats(m Node) iter.Seq[repeat] {
	return func(yield func(repeat) bool) {
		if !r.repeatsKey(m.i) {
			return
		}
		last := map[string]*Node{}
		for k := range r.pairs(m.i) {
			key := Node{r.tree, k}
			if key.node().IsCollection() || key.node().Flags&syntax.MergeKey != 0 {
				continue
			}
			earlier := last[string(key.Bytes())]
			if earlier == nil {
				last[key.Text()] = new(key)
				continue
			}
			differs := !sameContent(*earlier, key) || !sameContent(Node{r.tree, earlier.i + 1}, Node{r.tree, k + 1})
			if !yield(repeat{*earlier, key, differs}) {
				return
			}
			*earlier = key
		}
	}
}

// repeatsKey reports whether a mapping may have a scalar key twice.
func (r *resolver) repeatsKey(m int) bool {
	hashes := r.parser.hashes[:0]
	for key := range r.pairs(m) {
		if n := &r.Nodes[key]; !n.IsCollection() {
			hashes = append(hashes, hashText(r.Bytes(n)))
		}
	}
	r.parser.hashes = hashes
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) < len(hashes)
}

// sameContent looks at the sizes first, so that repeats within repeats are not each read again.
func sameContent(a, b Node) bool {
	return a.node().Span() == b.node().Span() && a.Digest() == b.Digest()
}

func (r *resolver) reportRepeats(m Node) {
	if r.prob != nil || m.i == 0 && !r.parser.LastKeyWins && r.missingMarker(m) {
		return
	}
	for rep := range r.repeats(m) {
		kind, how, hint := Repeat, "the same", "delete one of the two"
		if rep.differs {
			how = "a different"
		}
		if rep.differs && !r.parser.LastKeyWins {
			kind = Conflict
		}
		if !r.wants(kind) {
			continue
		}
		if kind == Conflict && m.i == 0 {
			hint += `, or add "---" if a new document starts between them`
		}
		if kind == Conflict {
			hint += "; --duplicate-keys last keeps the later, as kubectl does"
		}
		name := problem.Quote(rep.later.Text())
		if m.node().Style == syntax.Flow { // braces in a password make keys of it
			name = r.Quote(rep.later.Offset(), rep.later.Bytes(), "here")
		}
		r.report(kind, rep.later.Offset(),
			fmt.Sprintf("the key %s is also on line %d, with %s value", name, rep.earlier.Place().Line, how), hint)
	}
}

// missingMarker fails the document if its repeated top-level keys show two objects run together.
func (r *resolver) missingMarker(root Node) bool {
	var first, conflict repeat
	count, repeatsKind := 0, false
	for rep := range r.repeats(root) {
		if count == 0 {
			first = rep
		}
		if !conflict.differs {
			conflict = rep
		}
		count++
		repeatsKind = repeatsKind || rep.later.Is("kind")
	}
	if !conflict.differs || count < 2 || !repeatsKind {
		return false
	}
	start, hint := first.later.Offset(), `add a "---" line above this one`
	if above := r.LineAbove(start); above >= 0 && bytes.Contains(r.Text[above:start], []byte("---")) {
		hint = `the "---" above is indented or glued to other text: give it a line of its own`
	}
	message := fmt.Sprintf(`a second object starts here with no "---" before it: %s is on line %d and again on line %d`,
		problem.Quote(conflict.later.Text()), conflict.earlier.Place().Line, conflict.later.Place().Line)
	r.prob = r.SyntaxProblem(start, message, hint)
	r.prob.Rule = problem.DuplicateKey
	return true
}
