package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/lifecycle"
)

// reportUnknown reports a key that the struct v does not have, and guesses what was meant.
func (v Value) reportUnknown(key document.Node, outer *Type) {
	name := key.Text()
	if strings.HasPrefix(name, "$") && !v.w.swamped { // "$patch" and its kin, in a kustomize patch
		return
	}
	owner := v.structName()
	hint, meant := v.guess(key, outer)
	f := Fault{Class: UnknownField, Node: key, At: key, Hint: hint}
	if hint == "" {
		f = f.Suggesting(meant)
	}
	f.Message = fmt.Sprintf("%s has no field %s", owner, problem.Quote(name))
	if f.Suggestion == "" && key.MayBeSecret() { // it may be a value that lost its indentation
		f.Message = owner + " has no such field"
	}
	if v.addUnknown(f) {
		v.w.astray[meant] = true
		if home := v.Fields[meant]; home.Type != nil && home.Shape == Map {
			v.w.faulty[v.Get(meant)] = true
		}
	}
}

// reportLater reports a key that the struct v has only in later releases.
func (v Value) reportLater(key document.Node, added lifecycle.Release) {
	v.addUnknown(Fault{
		Class: UnknownField, Node: key, At: key,
		Message: fmt.Sprintf("%s has no field %s before Kubernetes %s", v.structName(), quote(key), added),
		Hint:    "delete it, or give the cluster's release with --kubernetes-version",
	})
}

func (v Value) structName() string {
	return cmp.Or(v.Name[strings.LastIndexByte(v.Name, '.')+1:], v.Label())
}

// addUnknown records the fault of a key, and reports whether the server refuses it.
func (v Value) addUnknown(f Fault) (refused bool) {
	if v.w.lenient {
		f.Class = Unwise
		f.Message += ", and the server drops it"
	}
	v.w.add(f)
	if !v.w.lenient {
		v.w.astray[f.Node.Text()] = true
	}
	return !v.w.lenient
}

// guess returns a remedy for an unknown key, and the field of v that is absent because of it, if any.
// There is no remedy to word if the key is that field, misspelt.
func (v Value) guess(key document.Node, outer *Type) (hint, meant string) {
	name := key.Text()
	if len(v.Fields) > mostCandidates || v.Len() > mostCandidates {
		return "delete it, or check its spelling and indentation", ""
	}
	fields := slices.Sorted(maps.Keys(v.Fields))
	nearest := Nearest(name, fields)
	belongsOutside := outer != nil && outer.Fields[name].Type != nil
	home := v.homeOf(name, fields)
	switch {
	case nearest != "" && (strings.EqualFold(nearest, name) || home == "" && !belongsOutside):
		return "", nearest
	case home != "":
		return fmt.Sprintf("indent it under %q", home), home
	case belongsOutside:
		return "indent it less: it belongs one level further out", ""
	}
	if above := v.mapAbove(key); above != "" {
		return fmt.Sprintf("indent it under %q, or delete it", above), above
	}
	return "delete it, or check its indentation", ""
}

// homeOf returns the field of v that is written and could take the name, or else the only field that could.
func (v Value) homeOf(name string, fields []string) string {
	var homes []string
	for _, field := range fields {
		inner := v.Fields[field].Type
		if inner.Shape == List {
			inner = inner.Elem
		}
		if inner.Fields[name].Type != nil && field != "status" {
			homes = append(homes, field)
		}
	}
	if len(homes) > 1 {
		homes = slices.DeleteFunc(homes, func(field string) bool { return v.Get(field).Kind() == document.Missing })
	}
	if len(homes) != 1 {
		return ""
	}
	return homes[0]
}

// mapAbove returns the known field before a key, if that is a map, whose last entries may have slipped out.
func (v Value) mapAbove(key document.Node) (name string) {
	for other := range v.Pairs() {
		if other == key {
			break
		}
		if field := v.Fields[string(other.Bytes())]; field.Type != nil && field.Shape == Map {
			name = other.Text()
		} else if field.Type != nil {
			name = ""
		}
	}
	return name
}

// These bound the work of a suggestion, which is made once for each finding.
const (
	mostCandidates   = 200
	longestCandidate = 100
	// mostSuggestions is how many of an object's faults get one from among the object's own names.
	mostSuggestions = 20
)

// Nearest is problem.Nearest, in bounded time. Its result suits Fault.Suggesting.
func Nearest(word string, names []string) string {
	isLong := func(name string) bool { return len(name) > longestCandidate }
	if len(names) > mostCandidates || isLong(word) {
		return ""
	}
	return problem.Nearest(word, slices.DeleteFunc(slices.Clone(names), isLong))
}

// SuggestFrom returns a hint that names the nearest of some names, or the other hint if none is near.
func SuggestFrom(word string, names []string, otherwise string) string {
	return Fault{Hint: otherwise}.Suggesting(Nearest(word, names)).Hint
}
