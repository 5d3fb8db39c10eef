package schema

import (
	"fmt"
	"slices"
)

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

// checkCount checks how many of some fields are set.
func (v Value) checkCount(names []string, least, most int) {
	var last Value
	count := 0
	for key, n := range v.Pairs() {
		if !key.IsOneOf(names) || n.IsNull() || fieldOf(v.w.memo, v.Type, key.Bytes()).isZero(n) {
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
		kept := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return v.Fields[name].isIgnored() })
		if len(kept) > 0 {
			v.lacks(kept...)
		}
	}
}

// checkAtMost compares two numbers, either of which may be a default or absent.
func (v Value) checkAtMost(limit Value) {
	low, hasLow := v.number()
	high, hasHigh := limit.number()
	switch {
	case !hasLow || !hasHigh || low <= high:
	case v.isSet() && limit.isSet():
		v.Report(Conflict,
			fmt.Sprintf("%s is %s, which is above %s (%s)", v.Label(), v.Show(), limit.Label(), limit.Show()),
			"lower the one, or raise the other")
	case v.isSet():
		v.Report(Conflict, fmt.Sprintf("%s must be at most %s%s", v.Label(), limit.Show(), v.butIs()),
			"lower it, or set the field that bounds it")
	default:
		limit.Report(Conflict, fmt.Sprintf("%s must be at least %s%s", limit.Label(), v.Show(), limit.butIs()),
			"raise it, or set the field that bounds it")
	}
}
