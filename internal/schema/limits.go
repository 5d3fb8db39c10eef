package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// checkLimits holds a value to what its type asks of it alone, and reports the first fault.
func (v Value) checkLimits() {
	switch {
	case v.Choices != nil && v.Kind() < document.Sequence && !slices.ContainsFunc(v.Choices, v.Is):
		v.reportChoice()
	case v.Range != nil && !v.isInRange():
		v.Report(BadValue, fmt.Sprintf("%s must be %s%s", v.Label(), v.Range, v.butIs()), "choose a value in that range")
	case v.Size != nil && !v.hasRightSize():
		v.reportSize()
	case v.Format != nil:
		v.checkFormat(v.Format)
	}
}

// butIs ends a message that says what a value must be.
func (v Value) butIs() string {
	if v.Kind() != document.Missing && v.MayBeSecret() {
		return ""
	}
	return ", not " + v.Show()
}

func (v Value) reportChoice() {
	hint := "choose one of these"
	if len(v.Choices) == 1 {
		hint = "write " + either(v.Choices)
	} else if nearest := nearestOf(v.Text(), v.Choices); nearest != "" && !v.MayBeSecret() {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	v.Report(BadValue, fmt.Sprintf("%s must be %s%s", v.Label(), either(v.Choices), v.butIs()), hint)
}

func (v Value) isInRange() bool {
	f, isNumber := v.number()
	return !isNumber || v.Range.holds(f)
}

func (r *Range) holds(f float64) bool {
	return (f > r.Min || f == r.Min && !r.ExclusiveMin) && (f < r.Max || f == r.Max && !r.ExclusiveMax)
}

// String words the range, as in "from 1 to 9" or "above 0".
func (r *Range) String() string {
	spell := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	low, high := "at least "+spell(r.Min), "at most "+spell(r.Max)
	if r.ExclusiveMin {
		low = "above " + spell(r.Min)
	}
	if r.ExclusiveMax {
		high = "below " + spell(r.Max)
	}
	switch {
	case math.IsInf(r.Max, 1):
		return low
	case math.IsInf(r.Min, -1):
		return high
	case r.ExclusiveMin || r.ExclusiveMax:
		return low + " and " + high
	case r.Min == r.Max:
		return spell(r.Min)
	}
	return "from " + spell(r.Min) + " to " + spell(r.Max)
}

// size counts what Type.Size bounds. The unit is empty for a value that has no size.
func (v Value) size() (count int, unit string) {
	switch {
	case v.Kind() == document.Sequence:
		return v.Len(), "item"
	case v.Kind() == document.Mapping:
		return v.Len(), "key"
	case v.Kind() == document.String, v.IsNull() && v.Shape == String:
		return utf8.RuneCount(v.Bytes()), "character"
	}
	return 0, ""
}

func (v Value) hasRightSize() bool {
	count, unit := v.size()
	return unit == "" || v.Size.holds(float64(count))
}

func (v Value) reportSize() {
	count, unit := v.size()
	has := fmt.Sprintf("%s has %s", v.Label(), problem.Count(count, unit))
	switch {
	case float64(count) > v.Size.Max:
		v.Report(BadValue, fmt.Sprintf("%s, and the limit is %.0f", has, v.Size.Max), "shorten it")
	case count == 0:
		v.Report(BadValue, v.Label()+" cannot be empty", "give it a value, or delete it")
	default:
		v.Report(BadValue, fmt.Sprintf("%s, and needs at least %.0f", has, v.Size.Min), "lengthen it")
	}
}

func (v Value) checkFormat(f *Format) {
	if v.Kind() != document.String && !v.IsNull() {
		return
	}
	if fault, found := f.Judge(v.Node, v.Text()); found {
		v.Report(fault.Class, fault.Message, fault.Hint)
	}
}

// Judge holds text to the format. The text is the node's, or made from it.
func (f *Format) Judge(n document.Node, text string) (fault Fault, found bool) {
	isLong := f.Longest > 0 && len(text) > f.Longest
	if !isLong && f.Fits(text) {
		return fault, false
	}
	fault = Fault{Class: f.Class, Node: n, At: n, Hint: f.Hint}
	switch {
	case isLong:
		fault.Message = fmt.Sprintf("this %s has %d characters, and the limit is %d", f.Noun, len(text), f.Longest)
		fault.Hint = "shorten it"
	case n.MayBeSecret():
		fault.Message = "this is not a valid " + f.Noun
	default:
		fault.Message = quote(n) + " is not a valid " + f.Noun
	}
	return fault, true
}

// checkOfFields returns the check for a word of rules.txt that takes a list of fields, or nil for another word.
func checkOfFields(word string, names []string) Check {
	switch word {
	case "unique":
		unique := &Unique{Keys: names}
		return func(v Value) { v.checkUnique(unique) }
	case "one-of":
		return func(v Value) { v.checkCount(names, 1, 1) }
	case "some-of":
		return func(v Value) { v.checkCount(names, 1, len(names)) }
	case "at-most-one":
		return func(v Value) { v.checkCount(names, 0, 1) }
	case "ascending":
		return func(v Value) { v.field(names[0]).checkAtMost(v.field(names[1])) }
	}
	return nil
}

// checkCount holds the number of some fields that are set between two bounds.
func (v Value) checkCount(names []string, least, most int) {
	var last Value
	count := 0
	for key, n := range v.Pairs() {
		if !slices.ContainsFunc(names, key.Is) || n.IsNull() || v.Fields[string(key.Bytes())].isZero(n) {
			continue
		}
		field := v.Child(key, n, unknownType).noted()
		count++
		if count > most {
			field.key().Report(Conflict, fmt.Sprintf("%s cannot be set together with %s", field.Label(), last.Label()),
				"delete one of the two")
			return
		}
		last = field
	}
	if count < least && !slices.ContainsFunc(names, func(name string) bool { return v.w.astray[name] }) {
		v.lacks(names...)
	}
}

// checkAtMost compares two numbers, either of which may be a default or absent.
func (v Value) checkAtMost(limit Value) {
	low, hasLow := v.number()
	high, hasHigh := limit.number()
	switch {
	case !hasLow || !hasHigh || low <= high:
	case v.isSet() && limit.isSet():
		v.Report(Conflict, fmt.Sprintf("%s is %s, which is above %s (%s)", v.Label(), v.Show(), limit.Label(), limit.Show()),
			"lower the one, or raise the other")
	case v.isSet():
		v.Report(Conflict, fmt.Sprintf("%s must be at most %s%s", v.Label(), limit.Show(), v.butIs()),
			"lower it, or set the field that bounds it")
	default:
		limit.Report(Conflict, fmt.Sprintf("%s must be at least %s%s", limit.Label(), v.Show(), limit.butIs()),
			"raise it, or set the field that bounds it")
	}
}

// lineOf is for a message that points back at an earlier value.
func lineOf(v Value) string { return "line " + strconv.Itoa(v.place().Place().Line) }

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
