package schema

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/schema/lifecycle"
)

// ruleTable holds what the server asks of built-in types beyond their markers. Its head explains its words.
//
//go:embed rules.txt
var ruleTable string

// ruleIndex holds the text of each section, by type. A type's lines are read when it is built.
type ruleIndex map[string][]string

var sections = sync.OnceValue(func() ruleIndex { return indexRules(ruleTable) })

func indexRules(text string) ruleIndex {
	index := make(ruleIndex, 400)
	for section := range strings.SplitSeq(text, "\n\n") {
		names, lines, _ := strings.Cut(section, "\n\t")
		if strings.HasPrefix(names, "#") {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			index[name] = append(index[name], lines)
		}
	}
	return index
}

// everyKind heads the rules that each kind's own struct begins with.
const everyKind = "object"

func (tb *table) addRules(t *Type) {
	rules := tb.rules()[t.Name]
	if t.Fields["kind"].Type != nil && t.Fields["metadata"].Type != nil {
		rules = slices.Concat(tb.rules()[everyKind], rules)
	}
	for _, lines := range rules {
		for line := range strings.Lines(lines) {
			line, _, _ = strings.Cut(line, "#")
			if words := tb.inForce(strings.Fields(line)); len(words) > 0 {
				t.addRule(words[0], words[1:])
			}
		}
	}
}

// inForce takes "from 1.30" or "before 1.30" off a line, and returns nothing if the line is for other releases.
func (tb *table) inForce(words []string) []string {
	last := len(words) - 2
	if last < 0 || words[last] != "from" && words[last] != "before" {
		return words
	}
	bound, err := lifecycle.ParseRelease(words[last+1])
	switch {
	case err != nil:
		panic("rules.txt: " + err.Error())
	case (tb.release >= bound) != (words[last] == "from"):
		return nil
	case words[last] == "before":
		return tb.inForce(slices.Insert(words[:last], 1, "in:"+tb.release.String()))
	}
	return words[:last]
}

func (t *Type) addRule(paths string, words []string) {
	for path := range strings.SplitSeq(paths, ",") {
		last := len(words) - 2
		switch {
		case path == "status" && t.Fields[path].Type == nil: // not every kind has one
		case last > 0 && (words[last] == "if" || words[last] == "unless"):
			t.addConditional(path, words[:last], newCondition(words[last], words[last+1]))
		case path == ".":
			t.apply(words)
		default:
			t.constrain(path, words)
		}
	}
}

// constrain applies words to the field at a path. Types are shared, so each along the path is copied.
func (t *Type) constrain(path string, words []string) {
	name, rest, isDeeper := strings.Cut(path, ".")
	if isDeeper {
		t.ownStruct(name).constrain(rest, words)
		return
	}
	for _, word := range words {
		if word == "required" || word == "optional" {
			t.Required = slices.DeleteFunc(slices.Clone(t.Required), func(other string) bool { return other == name })
		}
		if word == "required" {
			t.Required = append(t.Required, name)
		}
		if word == "dropped" {
			f := t.Fields[name]
			f.dropped = true
			t.Fields[name] = f
		}
	}
	t.own(name).apply(words)
}

// own gives a field a copy of its type, and returns that.
func (t *Type) own(name string) *Type {
	f, ok := t.Fields[name]
	if !ok {
		panic("rules.txt: " + t.Name + " has no field " + name)
	}
	f.Type = f.copy()
	t.Fields[name] = f
	return f.Type
}

// ownStruct is like own for a field that is a struct or a list of them, and returns the struct.
func (t *Type) ownStruct(name string) *Type {
	inner := t.own(name)
	if inner.Shape == List {
		inner.Elem = inner.Elem.copy()
		inner = inner.Elem
	}
	inner.Fields = maps.Clone(inner.Fields)
	return inner
}

func (t *Type) copy() *Type {
	c := *t
	c.Checks = slices.Clip(c.Checks)
	return &c
}

func (t *Type) apply(words []string) {
	for _, word := range words {
		t.applyWord(word)
	}
}

func (t *Type) applyWord(word string) {
	name, argument, _ := strings.Cut(word, ":")
	switch {
	case word == "required", word == "optional", word == "dropped": // these concern the struct
	case name == "in": // inForce adds this word
		t.limitedIn, _ = lifecycle.ParseRelease(argument)
	case word == "unchecked":
		t.unchecked = true
	case word == "unchecked:ifReplacedByClaim":
		t.overlooked = isReplacedByClaim
	case word == "unchecked:ifOnDelete":
		t.overlooked = isOnDelete
	case word == "any":
		*t = Type{Name: t.Name, Shape: t.Shape, Elem: t.Elem, Fields: t.Fields}
	case word == "forbidden":
		t.Checks = []Check{forbidden}
		t.unchecked = false
	case word[0] == '=':
		t.Choices = strings.Split(strings.ReplaceAll(word[1:], "%20", " "), "|")
	case name == "each":
		t.Elem = t.Elem.copy()
		t.Elem.limitedIn = t.limitedIn
		t.Elem.applyWord(argument)
	case name == "default":
		t.defaulted, t.fallback = true, argument
	case name == "size":
		t.Size = parseRange(argument)
	case strings.Contains(word, ".."):
		t.Range = parseRange(word)
	case name == "keys":
		t.Keys = formatNamed(argument)
	case name == "merge-by":
		t.Unique = &Unique{Keys: fieldList(argument), OnlyApply: true}
	case name == "check":
		t.Checks = append(t.Checks, checkNamed(argument))
	default:
		if check := checkOfFields(name, fieldList(argument)); check != nil {
			t.Checks = append(t.Checks, check)
		} else {
			t.Format = formatNamed(word)
		}
	}
}

func fieldList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

// parseRange reads "1..9", "1.." or "..9". A ">" before it leaves the lower end out.
func parseRange(text string) *Range {
	r := Unbounded()
	text, r.ExclusiveMin = strings.CutPrefix(text, ">")
	low, high, _ := strings.Cut(text, "..")
	if bound, err := strconv.ParseFloat(low, 64); err == nil {
		r.Min = bound
	}
	if bound, err := strconv.ParseFloat(high, 64); err == nil {
		r.Max = bound
	}
	return r
}
