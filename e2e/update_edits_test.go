//go:build e2e

package e2e

import (
	"slices"
	"strings"

	apiresource "k8s.io/apimachinery/pkg/api/resource"

	"yamlsplit/internal/testkit"
)

// These edits know nothing of which fields are immutable.

func (c court) updateEdits(originals []object) []mistake {
	added := c.addedField()
	added.weight = 6
	return []mistake{
		added,
		atTop(added),
		{"replaced everywhere", 3, isText, replaceEverywhere},
		borrowedField(originals),
		otherValue(originals),
		{"deleted", 5, anywhere, func(_ *testkit.Generator, p place) string {
			p.remove()
			return ""
		}},
		{"emptied", 1, anywhere, empty},
		{"other text", 4, isText, func(g *testkit.Generator, p place) string {
			return p.replace(p.text() + g.Pick("x", "0"))
		}},
		{"other number", 2, isNumber, func(g *testkit.Generator, p place) string {
			return p.replace(p.value.(float64) + float64(2*g.IntN(2)-1))
		}},
		{"flipped", 1, isBool, func(_ *testkit.Generator, p place) string { return p.replace(p.value == false) }},
		{"reversed", 1, isLongList, func(_ *testkit.Generator, p place) string {
			slices.Reverse(p.value.([]any))
			return ""
		}},
		{"other quantity", 2, isQuantity, oneOf("1", "100m", "64Mi", "1G", "1Gi", "1Ti")},
		{"respelt quantity", 2, isQuantity, func(_ *testkit.Generator, p place) string {
			quantity := apiresource.MustParse(p.text())
			return p.replace(quantity.AsDec().String())
		}},
	}
}

// atTop makes an edit that adds a field to the object itself, which is not among the places.
func atTop(m mistake) mistake {
	return mistake{m.name, 1, anywhere, func(g *testkit.Generator, p place) string {
		top := place{object: p.object, value: map[string]any(p.object)}
		if !m.suits(top) {
			return ""
		}
		return "or rather the object " + m.commit(g, top)
	}}
}

// replaceEverywhere keeps alike what must be alike, such as a selector and the labels that it selects.
func replaceEverywhere(_ *testkit.Generator, p place) string {
	for _, other := range fieldPlaces("", p.object, nil) {
		if other.text() == p.text() && !strings.HasPrefix(other.path, ".metadata.name") {
			other.set(p.text() + "x")
		}
	}
	return "gains an x"
}

func isBool(p place) bool { return p.value == true || p.value == false }

func isLongList(p place) bool {
	items, _ := p.value.([]any)
	return len(items) > 1
}

func isQuantity(p place) bool {
	_, err := apiresource.ParseQuantity(p.text())
	return err == nil && textUnder(".limits.", ".requests.", ".hard.", "apacity", ".sizeLimit", ".divisor")(p)
}

// otherValue takes what any object has under the same key, and so finds the other choices of a field.
func otherValue(objects []object) mistake {
	texts := map[string][]string{}
	for _, o := range objects {
		if o.text("kind") == "CustomResourceDefinition" {
			continue
		}
		for _, p := range fieldPlaces("", o, nil) {
			if isField(p) && isText(p) && !slices.Contains(texts[p.key], p.text()) {
				texts[p.key] = append(texts[p.key], p.text())
			}
		}
	}
	suits := func(p place) bool { return isText(p) && len(texts[p.key]) > 1 }
	return mistake{"other value", 3, suits, func(g *testkit.Generator, p place) string {
		return p.replace(g.Pick(texts[p.key]...))
	}}
}

// writtenDefault writes out a field that the server filled in.
func writtenDefault(export object) mistake {
	live := map[string]place{"": {value: map[string]any(export)}}
	for _, p := range fieldPlaces("", export, nil) {
		live[p.path] = p
	}
	unwritten := func(p place) (fields []place) {
		written, isMapping := p.value.(map[string]any)
		filled, _ := live[p.path].value.(map[string]any)
		if !isMapping || strings.HasPrefix(p.path, ".metadata") {
			return nil
		}
		for _, field := range fieldPlaces("", filled, nil) {
			if field.path == "."+field.key && written[field.key] == nil {
				fields = append(fields, field)
			}
		}
		return fields
	}
	suits := func(p place) bool { return len(unwritten(p)) > 0 }
	return mistake{"written default", 4, suits, func(g *testkit.Generator, p place) string {
		fields := unwritten(p)
		field := fields[g.IntN(len(fields))]
		return p.add(field.key, field.value)
	}}
}
