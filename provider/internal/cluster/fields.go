package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
)

// This file works on decoded JSON, in which a value is a map[string]any, an []any or a scalar.

// Path leads to a field. A step into a list is an index, or "*" for every item.
type Path []string

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]"\s]+)|\[(\d+|\*)\]|\["([^"]+)"\])`)

// ParsePath reads a path such as spec.ports[0].port or metadata.labels["example.org/a"].
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := "." + text; rest != ""; {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return nil, fmt.Errorf(`%q is not a path such as spec.ports[0].port or metadata.labels["a.b/c"]`, text)
		}
		path = append(path, step[1]+step[2]+step[3])
		rest = rest[len(step[0]):]
	}
	return path, nil
}

// Set writes a value at the path, or in place of the last value on the way that exists.
func (p Path) Set(root, value any) {
	if next := Child(root, p[0]); len(p) > 1 && len(Steps(next)) > 0 {
		p[1:].Set(next, value)
	} else {
		setChild(root, p[0], value)
	}
}

// ToJSON encodes decoded JSON, with its keys sorted.
func ToJSON(value any) []byte {
	text, _ := json.Marshal(value) // it came from JSON
	return text
}

// Steps returns a map's keys or a list's indexes.
func Steps(value any) (all []string) {
	if fields, isMap := value.(map[string]any); isMap {
		return slices.Sorted(maps.Keys(fields))
	}
	items, _ := value.([]any)
	for i := range items {
		all = append(all, strconv.Itoa(i))
	}
	return all
}

// Child returns nil if there is no such field or item.
func Child(parent any, step string) any {
	switch parent := parent.(type) {
	case map[string]any:
		return parent[step]
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
			return parent[i]
		}
	}
	return nil
}

// setChild never makes a list longer.
func setChild(parent any, step string, value any) {
	switch parent := parent.(type) {
	case map[string]any:
		parent[step] = value
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
			parent[i] = value
		}
	}
}

// leaveToOthers gives a field of wanted its live value, unless the user has changed it since previous.
func leaveToOthers(wanted, previous, live any, path Path) {
	next := path[:1]
	if path[0] == "*" {
		next = Steps(wanted)
	}
	for _, step := range next {
		want, was, now := Child(wanted, step), Child(previous, step), Child(live, step)
		fields, _ := wanted.(map[string]any)
		switch {
		case len(path) > 1:
			leaveToOthers(want, was, now, path[1:])
		case want != nil && was != nil && !reflect.DeepEqual(want, was):
		case now != nil:
			setChild(wanted, step, now)
		case was != nil:
			delete(fields, step)
		}
	}
}

// project returns the fields of live that the manifest has. A list is taken whole.
func project(live, manifest any) any {
	fields, _ := manifest.(map[string]any)
	if _, isMap := live.(map[string]any); !isMap || fields == nil {
		return live
	}
	projected := map[string]any{}
	for name, field := range fields {
		projected[name] = project(Child(live, name), field)
	}
	return projected
}

// isPartOf reports whether live has all that the manifest has. It may have more fields, but no more items.
func isPartOf(manifest, live any) bool {
	switch manifest := manifest.(type) {
	case nil:
		return true
	case []any:
		if len(manifest) != len(Steps(live)) {
			return false
		}
	case map[string]any:
	default:
		return manifest == live
	}
	return !slices.ContainsFunc(Steps(manifest), func(step string) bool {
		return !isPartOf(Child(manifest, step), Child(live, step))
	})
}

// differences returns the paths at which two values differ.
func differences(a, b any, path Path) (paths []Path) {
	if reflect.DeepEqual(a, b) {
		return nil
	}
	_, isList := a.([]any)
	both := slices.Concat(Steps(a), Steps(b))
	if len(both) == 0 || reflect.TypeOf(a) != reflect.TypeOf(b) || isList && len(Steps(a)) != len(Steps(b)) {
		return []Path{slices.Clone(path)}
	}
	slices.Sort(both)
	for _, step := range slices.Compact(both) {
		paths = append(paths, differences(Child(a, step), Child(b, step), append(path, step))...)
	}
	return paths
}
