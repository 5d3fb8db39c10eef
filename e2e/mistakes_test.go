//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"yamlsplit/internal/testkit"
)

// place is a field or a list's item, anywhere in an object.
type place struct {
	object object
	path   string
	value  any
	set    func(any)
	remove func()
	repeat func() // nil unless it is an item

	key       string
	in, outer map[string]any // the mapping that has the key, and the nearest one around that
}

func fieldPlaces(path string, in, outer map[string]any) (found []place) {
	for _, key := range slices.Sorted(maps.Keys(in)) {
		p := place{path: path + "." + key, value: in[key], key: key, in: in, outer: outer}
		p.set = func(v any) { in[key] = v }
		p.remove = func() { delete(in, key) }
		found = append(found, p.andBelow(in)...)
	}
	return found
}

// andBelow returns the place and all those in its value. around is the nearest mapping that holds it.
func (p place) andBelow(around map[string]any) []place {
	found := []place{p}
	switch v := p.value.(type) {
	case map[string]any:
		found = append(found, fieldPlaces(p.path, v, around)...)
	case []any:
		for i := range v {
			item := place{path: fmt.Sprintf("%s[%d]", p.path, i), value: v[i]}
			item.set = func(x any) { v[i] = x }
			item.remove = func() { p.set(slices.Delete(v, i, i+1)) }
			item.repeat = func() { p.set(append(v, v[i])) }
			found = append(found, item.andBelow(around)...)
		}
	}
	return found
}

func (p place) text() string {
	text, _ := p.value.(string)
	return text
}

func (p place) rename(key string) string {
	p.remove()
	p.in[key] = p.value
	return fmt.Sprintf("to the key %.70q", key)
}

func (p place) replace(value any) string {
	p.set(value)
	text, _ := json.Marshal(value) // the values below are all JSON
	return fmt.Sprintf("to %.70s", text)
}

// mistake is a sort of slip. It knows nothing of what check looks for, and the server may well accept the result.
type mistake struct {
	name   string
	weight int
	suits  func(place) bool
	commit func(*testkit.Generator, place) (how string)
}

func anywhere(place) bool  { return true }
func isField(p place) bool { return p.in != nil }
func isText(p place) bool  { return p.text() != "" }

func isNumber(p place) bool {
	_, ok := p.value.(float64)
	return ok
}

func textUnder(parts ...string) func(place) bool {
	return func(p place) bool {
		return isText(p) && slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(p.path, part) })
	}
}

func oneOf(values ...any) func(*testkit.Generator, place) string {
	return func(g *testkit.Generator, p place) string { return p.replace(values[g.IntN(len(values))]) }
}

var awkwardNames = []any{
	"Upper", "under_score", "a.b", "a:b", "a/b", "-a", "a-", "1a", "a b", "é", "fine", "1.0+x", "Example.org/a",
	"a/b/c", strings.Repeat("n", 53), strings.Repeat("n", 64), strings.Repeat("n", 254),
}

var mistakes = []mistake{
	{"deleted", 4, anywhere, func(_ *testkit.Generator, p place) string {
		p.remove()
		return ""
	}},
	{"misspelt key", 2, isField, func(g *testkit.Generator, p place) string { return p.rename(misspell(g, p.key)) }},
	{"misspelt value", 2, isText, func(g *testkit.Generator, p place) string {
		return p.replace(misspell(g, p.text()))
	}},
	{"outdented", 2, func(p place) bool { return p.outer != nil }, func(_ *testkit.Generator, p place) string {
		p.remove()
		p.outer[p.key] = p.value
		return ""
	}},
	{"repeated", 2, func(p place) bool { return p.repeat != nil }, func(_ *testkit.Generator, p place) string {
		p.repeat()
		return ""
	}},
	{"emptied", 4, anywhere, empty},
	{"key's case", 1, isField, func(g *testkit.Generator, p place) string { return p.rename(recase(g, p.key)) }},
	{"value's case", 2, isText, func(g *testkit.Generator, p place) string { return p.replace(recase(g, p.text())) }},
	{"out of range", 2, isNumber, oneOf(-1, 0, 101, 512, 65536, 1000001, 1<<31-1, 1<<31, uint64(1<<63))},
	{"wrong type", 2, anywhere, oneOf(8080, "80", true, "yes", 1.5, 1<<40, []any{"a"}, map[string]any{"a": "b"})},
	{"awkward text", 2, isText, oneOf(awkwardNames...)},
	{"awkward name", 1, textUnder(".name"), oneOf(awkwardNames...)},
	{"awkward label", 1, textUnder("abels.", "elector.", ".annotations."), func(g *testkit.Generator, p place) string {
		name := awkwardNames[g.IntN(len(awkwardNames))]
		if isField(p) && g.IntN(2) == 0 {
			return p.rename(fmt.Sprint(name))
		}
		return p.replace(name)
	}},
	{"base64", 1, textUnder(".data.", ".binaryData.", ".caBundle"), oneOf(
		"aGk=", "aGk", "aGl=", "aG k=", "aG\nk=\n", "aGk==", "-_-_", "aGk=aGk=", "not base64!", 1234, []any{104, 105})},
	{"quantity", 1, textUnder(".limits", ".requests.", ".hard.", ".capacity."), oneOf(
		"1GB", "1gi", "100 Mi", "1K", "1e3", "0.5", 0.25, "100m", " 1", "1Mi ", "1.5.2", "+1", "1,5", "-1", "Mi",
		"9Ti")},
}

func empty(g *testkit.Generator, p place) string {
	if g.IntN(2) == 0 {
		return p.replace(nil)
	}
	switch p.value.(type) {
	case map[string]any:
		return p.replace(map[string]any{})
	case []any:
		return p.replace([]any{})
	default:
		return p.replace("")
	}
}

// misspell drops or doubles a letter, or swaps two.
func misspell(g *testkit.Generator, word string) string {
	letters := []rune(word)
	if len(letters) < 2 {
		return word + "x"
	}
	i := g.IntN(len(letters) - 1)
	switch g.IntN(3) {
	case 0:
		letters = slices.Delete(letters, i+1, i+2)
	case 1:
		letters = slices.Insert(letters, i, letters[i])
	default:
		slices.Reverse(letters[i : i+2])
	}
	return string(letters)
}

func recase(g *testkit.Generator, word string) string {
	letters := []rune(word)
	if len(letters) > 0 {
		letters[0] = unicode.SimpleFold(letters[0])
	}
	return g.Pick(strings.ToLower(word), strings.ToUpper(word), string(letters))
}

// makeMistake changes the object at one place, and says how. It returns "" if the object has no place for it.
func makeMistake(g *testkit.Generator, all []mistake, o object) string {
	var urn []mistake
	for _, m := range all {
		urn = append(urn, slices.Repeat([]mistake{m}, m.weight)...)
	}
	m := urn[g.IntN(len(urn))]
	places := slices.DeleteFunc(fieldPlaces("", o, nil), func(p place) bool { return !m.suits(p) })
	if len(places) == 0 {
		return ""
	}
	p := places[g.IntN(len(places))]
	p.object = o
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", m.name, p.path, m.commit(g, p)))
}
