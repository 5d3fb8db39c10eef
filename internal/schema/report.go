package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// Report records a fault of the value.
func (v Value) Report(class Class, message, hint string) {
	v.reportSuggesting("", class, message, hint)
}

// reportSuggesting is like Report. A suggestion that is not empty takes the hint's place.
func (v Value) reportSuggesting(suggestion string, class Class, message, hint string) {
	f := Fault{Class: class, Node: v.Node, At: v.place(), Message: message, Hint: hint}.Suggesting(suggestion)
	if class == Conflict && v.w.running != nil {
		f.Node = v.w.running.Node
	}
	v.w.add(f)
	if !class.IsWarning() && !v.w.doubt {
		v.w.faulty[v.Node] = true
	}
}

// Add records a fault that Try returned.
func (v Value) Add(f Fault) { v.w.add(f) }

// Label names the value for a message.
func (v Value) Label() string {
	switch {
	case v.Above.Kind() == document.Missing:
		return "this " + problem.Printable(v.kindName())
	case v.Above.MayBeSecret() && !IsDataKey(v.Above.Text()): // a value that lost its indentation can become a key
		return "this key's value"
	case v.Key() == v.Above, v.Node == v.Above:
		return quote(v.Above)
	}
	return "an item of " + quote(v.Above)
}

func (v Value) kindName() string {
	if kind := v.Get("kind").Bytes(); len(kind) > 0 && len(kind) <= longestCandidate {
		return string(kind)
	}
	return "object"
}

// quote is problem.Quote, in a time that does not grow with the text.
func quote(n document.Node) string {
	const enough = 400
	text := n.Bytes()
	return problem.Quote(string(text[:min(len(text), enough)]))
}

// Show returns a scalar for a message, or problem.Hidden if it may be a Secret's.
func (v Value) Show() string {
	switch {
	case v.Kind() == document.Missing:
		return v.fallback
	case v.Kind() >= document.Sequence:
		return "the value"
	case v.MayBeSecret():
		return problem.Hidden
	case v.Kind() == document.Number && len(v.Bytes()) <= longestCandidate, v.Kind() == document.Bool:
		return v.Text()
	}
	return quote(v.Node)
}

// place returns where to point for the value. One that is absent borrows the nearest key above.
func (v Value) place() document.Node {
	isScalar := !v.IsNull() && v.Kind() < document.Sequence
	hasKey := v.Above.Kind() != document.Missing
	switch {
	case isScalar:
		return v.Node
	case hasKey && (v.Kind() == document.Missing || v.Key() == v.Above):
		return v.Above
	case v.Kind() == document.Missing:
		v = v.object()
	}
	for key := range v.Pairs() {
		return key
	}
	return v.Node
}

// lacks reports that the struct v needs one of some fields.
func (v Value) lacks(names ...string) { v.lacksBecause("", names...) }

// lacksBecause is like lacks. The reason ends the message, as in ` when "type" is A`.
func (v Value) lacksBecause(reason string, names ...string) {
	f := Fault{Class: Missing, Node: v.Node, At: v.place(), Lacks: names, Hint: "add it"}
	if v.Kind() == document.Missing {
		f.Node = v.object().Node
	}
	owner := strings.Replace(v.Label(), "an item", "this item", 1)
	f.Message = fmt.Sprintf("%s needs %s%s", owner, eitherField(names), reason)
	written := v.Get(names[0])
	switch field := v.Fields[names[0]]; {
	case len(names) > 1:
		f.Hint = "add one of them"
	case field.Type != nil && field.Shape == Bool:
		f.Message = fmt.Sprintf("%q must be true%s", names[0], reason)
		f.Hint = "write " + names[0] + ": true"
	case written.Kind() != document.Missing:
		f.At = written.Key()
		f.Message = fmt.Sprintf("%q cannot be empty%s", names[0], reason)
		if written.Kind() == document.Number {
			f.Message = fmt.Sprintf("%q cannot be 0%s", names[0], reason)
		}
		f.Hint = "give it a value"
	case field.Type != nil && len(field.Choices) > 0 && len(field.Choices) <= mostListed:
		f.Hint = "add it, as " + either(field.Choices)
	}
	v.w.add(f)
}

// lacksPath reports that v needs the field at the end of a path, of which the first is absent.
func (v Value) lacksPath(path []string, reason string) {
	if len(path) == 1 {
		v.lacksBecause(reason, path[0])
		return
	}
	v.lacksBecause(reason, strings.Join(path, "."))
}

// refersToNothing reports that v names something that the object lacks.
func refersToNothing[T any](v Value, what string, names map[string]T, otherwise string) {
	message := fmt.Sprintf("there is no %s named %s", what, v.Show())
	v.reportSuggesting(nearestKey(v, v.Text(), names), Missing, message, otherwise)
}

// nearestKey is Nearest for the keys of a map, while the object has few faults.
func nearestKey[T any](v Value, word string, names map[string]T) string {
	if v.w.doubt || len(v.w.faults) >= mostSuggestions || len(names) > mostCandidates {
		return ""
	}
	return Nearest(word, slices.Sorted(maps.Keys(names)))
}

// forbid reports a field that cannot be set. The reason ends the message.
func (v Value) forbid(reason string) {
	if v.isSet() {
		v.key().Report(Conflict, fmt.Sprintf("%s cannot be set%s", v.Label(), reason), "delete it")
		v.markFaulty()
	}
}

// markFaulty keeps later checks from reporting on a value whose fault was shown elsewhere.
func (v Value) markFaulty() {
	if v.w.faulty != nil && !v.w.doubt {
		v.w.faulty[v.Node] = true
	}
}

func forbidden(v Value) { v.key().Report(BadValue, v.Label()+" cannot be set here", "delete it") }

// mostListed is how many choices a message spells out.
const mostListed = 8

func listed(words []string) int {
	if len(words) == mostListed+1 { // "one of 1 others" would save nothing
		return len(words)
	}
	return min(len(words), mostListed)
}

// either joins words as in "A, B or C".
func either(words []string) string {
	shown := make([]string, listed(words))
	for i := range shown {
		shown[i] = words[i]
		if !isWord(words[i], inLabelValue) || len(words[i]) > longestCandidate {
			shown[i] = problem.Quote(words[i][:min(len(words[i]), longestCandidate)])
		}
	}
	return join(shown, len(words))
}

func eitherField(names []string) string {
	shown := make([]string, listed(names))
	for i := range shown {
		shown[i] = problem.Quote(names[i])
	}
	return join(shown, len(names))
}

func join(shown []string, total int) string {
	if total > len(shown) {
		shown = append(shown, fmt.Sprintf("one of %d others", total-len(shown)))
	}
	last := len(shown) - 1
	if last == 0 {
		return shown[0]
	}
	return strings.Join(shown[:last], ", ") + " or " + shown[last]
}

func (v Value) reportDropped() {
	v.key().Report(Unwise, fmt.Sprintf("Kubernetes %s drops %s", v.w.release(), v.Label()),
		"delete it, unless the cluster has its feature gate on")
}

func hasNoEffect(v Value) { v.key().Report(Unwise, v.Label()+" has no effect", "delete it") }

// lineOf is for a message that points back at an earlier value.
func lineOf(v Value) string { return "line " + strconv.Itoa(v.place().Place().Line) }
