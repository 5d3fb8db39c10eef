package emit

import (
	"bytes"

	"yamlsplit/internal/document"
)

// pair is an entry of a mapping or, with no key, an item of a sequence.
type pair struct {
	key, value document.Node
}

func pairsOf(n document.Node) []pair {
	pairs := make([]pair, 0, n.Len())
	for key, value := range n.Pairs() {
		pairs = append(pairs, pair{key, value})
	}
	for item := range n.Items() {
		pairs = append(pairs, pair{value: item})
	}
	return pairs
}

func pairsByKey(mapping document.Node) map[string]pair {
	pairs := make(map[string]pair, mapping.Len())
	for key, value := range mapping.Pairs() {
		pairs[key.Text()] = pair{key, value}
	}
	return pairs
}

// text returns the entry as YAML at the margin.
func (p pair) text() []byte {
	b := document.NewBuilder(p.value)
	if p.key.Kind() == document.Missing {
		b.Open(document.Sequence)
	} else {
		b.Open(document.Mapping)
		b.Copy(p.key)
	}
	b.Copy(p.value)
	b.Close()
	return YAML(nil, b.Root())
}

// keepsOrder reports whether a mapping's keys are in their old order, with any new ones last.
func keepsOrder(old, edited document.Node) bool {
	places := make(map[string]int, old.Len())
	for key := range old.Pairs() {
		places[key.Text()] = len(places)
	}
	last := 0
	for key := range edited.Pairs() {
		place, isOld := places[string(key.Bytes())]
		if !isOld {
			place = len(places)
		}
		if place < last {
			return false
		}
		last = place
	}
	return true
}

// isLeftOf reports whether part is what would be left of whole, were some entries removed at any depth.
func isLeftOf(part, whole document.Node) bool {
	if part.Kind() != whole.Kind() || part.Len() > whole.Len() || !bytes.Equal(part.Bytes(), whole.Bytes()) {
		return false
	}
	if part.Kind() == document.Mapping {
		pairs := pairsByKey(whole)
		for key, value := range part.Pairs() {
			if !isLeftOf(value, pairs[string(key.Bytes())].value) {
				return false
			}
		}
		return true
	}
	items := pairsOf(part)
	for item := range whole.Items() {
		if len(items) > 0 && isLeftOf(items[0].value, item) {
			items = items[1:]
		}
	}
	return len(items) == 0
}
