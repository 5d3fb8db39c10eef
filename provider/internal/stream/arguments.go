package stream

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
	"yamlsplit/terraform-provider-yamlsplit/internal/cluster"
)

// checkKeys refuses a key that names no object, since a typo would silently rotate a password or undo a change.
func (s *Stream) checkKeys() error {
	var keys []string
	for _, o := range s.Objects {
		keys = append(keys, o.Key)
	}
	check := func(argument string, names []string) error {
		for _, name := range names {
			isKind := argument != "keep_secrets" && !strings.Contains(name, "/")
			if isKind || slices.Contains(keys, name) {
				continue
			}
			hint := `a key is written "Kind.group/namespace/name"`
			if nearest := problem.Nearest(name, keys); nearest != "" {
				hint = "did you mean " + nearest + "?"
			}
			return fmt.Errorf("%s names %s, which is not in the input; %s", argument, name, hint)
		}
		return nil
	}
	return errors.Join(
		check("keep_secrets", slices.Sorted(maps.Keys(s.KeepSecrets))),
		check("ignore_fields", slices.Sorted(maps.Keys(s.IgnoreFields))),
		check("wait_for", slices.Sorted(maps.Keys(s.WaitFor))),
	)
}

// warnOfUnusedArguments finds a misspelt placeholder by the value that is left over, and a misspelt kind.
func (s *Stream) warnOfUnusedArguments() {
	warn := func(argument, message, hint string) {
		p := problem.New(problem.Place{File: argument}, message, hint)
		p.Severity = problem.Warning
		s.Warnings = append(s.Warnings, p)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Values)) {
		argument := "values"
		if s.Values[name].IsSensitive {
			argument = "sensitive_values"
		}
		if !s.filler.used[name] {
			warn(argument, fmt.Sprintf("the value %s is not used, because the input has no ${%[1]s}", name),
				"look for a misspelt placeholder, which would be applied as it is written")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.WaitFor)) {
		if !slices.ContainsFunc(s.Objects, func(o *cluster.Object) bool { return slices.Contains(o.Names(), name) }) {
			warn("wait_for", "the input has no "+name, `a kind is written "Kind" or "Kind.group"`)
		}
	}
}
