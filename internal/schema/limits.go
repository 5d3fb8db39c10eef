package schema

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

func (t *Type) hasLimits() bool {
	return t.Format != nil || t.Choices != nil || t.Range != nil || t.Size != nil
}

// checkLimits checks a value against what its type asks of it alone, and reports the first fault.
func (v Value) checkLimits() {
	before := len(v.w.faults)
	switch {
	case v.Kind() == document.Missing:
	case v.Choices != nil && v.Kind() < document.Sequence && !v.isChoice():
		v.reportChoice()
	case v.Range != nil && !v.isInRange():
		v.reportRange()
	case v.Size != nil && !v.hasRightSize():
		v.reportSize()
	case v.Format != nil:
		v.checkFormat(v.Format)
	}
	if v.limitedIn != 0 && len(v.w.faults) > before {
		v.w.faults[before].Message += " in Kubernetes " + v.limitedIn.String()
	}
}

func (v Value) isChoice() bool {
	if v.choiceSet != nil {
		return v.choiceSet[string(v.Bytes())]
	}
	return v.IsOneOf(v.Choices)
}

// butIs ends a message that says what a value must be.
func (v Value) butIs() string {
	if v.Kind() != document.Missing && v.MayBeSecret() {
		return ""
	}
	return ", not " + v.Show()
}

func (v Value) reportChoice() {
	hint, nearest := "choose one of these", ""
	if len(v.Choices) == 1 {
		hint = "write " + either(v.Choices)
	} else if !v.MayBeSecret() {
		nearest = Nearest(v.Text(), v.Choices)
	}
	v.reportSuggesting(nearest, BadValue, fmt.Sprintf("%s must be %s%s", v.Label(), either(v.Choices), v.butIs()), hint)
}

func (v Value) isInRange() bool {
	f, isNumber := v.number()
	return !isNumber || v.Range.holds(f)
}

func (v Value) reportRange() {
	hint := "lower it"
	if f, _ := v.number(); f <= v.Range.Min {
		hint = "raise it"
	}
	v.Report(BadValue, fmt.Sprintf("%s must be %s%s", v.Label(), v.Range, v.butIs()), hint)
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
	if v.Kind() != document.String && v.Kind() != document.Null || v.w.memo.isValid(f, v.Bytes()) {
		return
	}
	text := v.Text()
	fault, found := f.Judge(v.Node, text)
	if !found {
		v.w.memo.noteValid(f, text)
		return
	}
	if _, err := strconv.Atoi(text); err == nil && v.Shape == IntOrString {
		fault.Hint = "remove the quotes"
	}
	v.Report(fault.Class, fault.Message, fault.Hint)
}

// Judge checks text against the format. The text is the node's, or made from it.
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
