//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// site is a place in an object.
type site struct {
	path  string // with "[]" for any index
	value any
	set   func(any)
}

func sitesOf(o object) (found []site) {
	var walk func(path string, v any, set func(any))
	walk = func(path string, v any, set func(any)) {
		found = append(found, site{path, v, set})
		fields, _ := v.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if !isIdentity(path + "." + key) {
				walk(path+"."+key, fields[key], func(v any) { fields[key] = v })
			}
		}
		items, _ := v.([]any)
		for i := range items {
			walk(path+"[]", items[i], func(v any) { items[i] = v })
		}
	}
	walk("", map[string]any(o), nil)
	return found
}

func isIdentity(path string) bool {
	return slices.Contains([]string{".apiVersion", ".kind", ".status", ".metadata.name", ".metadata.namespace"}, path)
}

// editor changes objects at places that it chooses blindly.
// What it inserts, it takes from like places in other objects.
type editor struct {
	*rand.Rand
	donors map[string][]any // by likeness
}

func newEditor(seed uint64, objects []object) *editor {
	e := &editor{rand.New(rand.NewPCG(seed, seed)), map[string][]any{}}
	for _, o := range objects {
		for _, s := range sitesOf(o) {
			e.donors[likeness(o, s)] = append(e.donors[likeness(o, s)], s.value)
		}
	}
	return e
}

// likeness is the same for places that take the same sort of value, such as any kind's Pod template.
func likeness(o object, s site) string {
	if _, inPod, found := strings.Cut(s.path, ".template.spec"); found {
		return strings.Replace(inPod, "initContainers", "containers", 1)
	}
	return o.text("kind") + s.path
}

func anyOf[T any](e *editor, values []T) T { return values[e.IntN(len(values))] }

// edit returns a copy with one edit, and what it was. The copy may turn out the same.
func (e *editor) edit(original object) (object, string) {
	o := original.copy()
	byPath := map[string][]site{}
	for _, s := range sitesOf(o) {
		// A mapping or a list has more ways to change than a scalar, and labels should not crowd out the rest.
		path, _, _ := strings.Cut(strings.ToLower(s.path), "labels.")
		byPath[path] = append(byPath[path], s)
	}
	wantScalar := e.IntN(4) == 0
	for {
		s := anyOf(e, byPath[anyOf(e, slices.Sorted(maps.Keys(byPath)))])
		donor := object{"": anyOf(e, append(e.donors[likeness(o, s)], s.value))}.copy()[""]
		switch v := s.value.(type) {
		case map[string]any:
			return o, e.editMapping(s, v, donor)
		case []any:
			return o, e.editList(s, v, donor)
		default:
			if wantScalar {
				s.set(e.otherScalar(v, donor))
				return o, "changed " + s.path
			}
		}
	}
}

func (e *editor) editMapping(s site, fields map[string]any, donor any) string {
	offered, _ := donor.(map[string]any)
	verb, keys := "set ", slices.Sorted(maps.Keys(offered))
	if e.IntN(2) == 0 {
		verb, keys, offered = "removed ", slices.Sorted(maps.Keys(fields)), nil
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return isIdentity(s.path+"."+key) || key == "metadata" })
	if len(keys) == 0 {
		return ""
	}
	key := anyOf(e, keys)
	delete(fields, key)
	if offered != nil {
		fields[key] = offered[key]
	}
	return verb + s.path + "." + key
}

func (e *editor) editList(s site, items []any, donor any) string {
	offered, _ := donor.([]any)
	i := e.IntN(len(items) + 1)
	switch choice := e.IntN(3); {
	case choice == 0 && i < len(items):
		s.set(slices.Delete(items, i, i+1))
		return fmt.Sprintf("removed %s[%d]", s.path, i)
	case choice == 1 && len(items) > 1:
		e.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
		return "reordered " + s.path
	case len(offered) > 0:
		s.set(slices.Insert(items, i, anyOf(e, offered)))
		return fmt.Sprintf("inserted %s[%d]", s.path, i)
	}
	return ""
}

func (e *editor) otherScalar(v, donor any) any {
	if fmt.Sprint(donor) != fmt.Sprint(v) {
		return donor
	}
	switch v := v.(type) {
	case bool:
		return !v
	case float64:
		return v + 1
	}
	return fmt.Sprint(v, "2")
}
