package check

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema"
)

// outlook is what will become of a finding once other tools have completed its file.
type outlook uint8

const (
	stays    outlook = iota
	curable          // something that check cannot see may mend it, so it is only a warning
	unused           // the file is applied nowhere, so it is only a warning
	foreign          // the file may be another tool's, so it is only a warning
	unfilled         // the file is a sample that nobody has written yet, so it is only a warning
	cured            // it is not reported
)

// leniencies say why an error is only a warning.
var leniencies = map[outlook]string{
	curable:  "this is only a warning, since a later step may mend it",
	foreign:  "this is only a warning, since the kind has no CRD here and may be another tool's",
	unfilled: `this is only a warning, since the sample still says "Add fields here"`,
	unused:   "this is only a warning, since no kustomization uses the file",
}

// textRules are about a file's text, and hold whatever the file is for.
var textRules = []string{problem.DuplicateKey, missingFile}

// fragmentRules hold for part of an object, as do some faults of its fields.
var fragmentRules = []string{problem.UnrenderedTemplate, unknownField, "secret-whitespace", "ambiguous-scalar"}

func (r *run) outlook(f finding) outlook {
	if slices.Contains(textRules, f.Rule) {
		return stays
	}
	role := repo.Fragment
	if !f.isInline {
		role = r.Tree.Role(f.File)
	}
	switch {
	case role == repo.Pattern:
		return cured
	case (role == repo.Fragment || role == repo.Dormant) && f.isFineInPatch():
		return cured
	case role == repo.Fragment:
		return stays
	case role == repo.Dormant:
		return unused
	case role == repo.Scaffold:
		return unfilled
	case f.flaw == nil:
		return stays
	case f.flaw.isRelation():
		return r.relationOutlook(f, role)
	}
	return r.valueOutlook(f, role)
}

func (f finding) hasSuggestion() bool { return strings.HasPrefix(f.Hint, "did you mean") }

func (f finding) isFineInPatch() bool {
	if f.flaw == nil {
		// With a target, a patch may give any kind, but one that is nearly a real kind is a slip.
		isSlip := f.Rule == "unknown-kind" && f.hasSuggestion()
		return !isSlip && !slices.Contains(fragmentRules, f.Rule)
	}
	return f.flaw.isFineInPatch()
}

func (f *flaw) isFineInPatch() bool {
	switch {
	case f.isRelation(), f.class.IsWarning():
		return true
	case slices.ContainsFunc(f.field, isDirective):
		return true
	case f.class == schema.UnknownField:
		return false
	case f.isIdentity(): // with a target, kustomize takes any name
		return true
	}
	return f.isStandIn()
}

// isDirective knows the keys, such as "$patch", that steer a strategic merge.
func isDirective(key string) bool { return strings.HasPrefix(key, "$") }

func (f *flaw) isIdentity() bool {
	return len(f.field) == 0 && f.class == schema.BadName ||
		len(f.field) == 2 && f.field[0] == "metadata" && (f.field[1] == "name" || f.field[1] == "namespace")
}

func (f *flaw) isStandIn() bool {
	if f.class == schema.UnknownField {
		return false
	}
	return f.kind == document.String && repo.IsStandIn(f.value) || f.class == schema.BadValue && f.value == "0"
}

// valueOutlook is for a value that is wrong in itself, which only another value in its place can cure.
func (r *run) valueOutlook(f finding, role repo.Role) outlook {
	isStandIn := f.flaw.isStandIn()
	items := f.flaw.items
	if isStandIn { // earlier patches may have moved its item
		items = nil
	}
	reach := r.Tree.Overwrites(f.File, f.object, f.flaw.field, items)
	isSlip := f.flaw.class == schema.WrongType || f.flaw.class == schema.UnknownField
	switch {
	case isStandIn && (reach != repo.NoBuild || role == repo.OpenBase):
		return cured
	case reach == repo.EveryBuild && !isSlip:
		return cured
	case reach == repo.EveryBuild:
		return curable
	case isStandIn && role == repo.Base:
		return curable
	case f.flaw.class == schema.UnknownField && f.flaw.isGuess && role == repo.Finished && !f.hasSuggestion():
		return foreign
	case f.flaw.class == schema.UnknownField:
		return stays
	case repo.IsBlank(f.flaw.value), r.Tree.IsSampleValue(f.File, f.flaw.value):
		return curable
	}
	return stays
}

// extent returns the field that holds all the values on which a relation depends.
func (f *flaw) extent() repo.Field {
	if f.class == schema.Missing || f.kind < document.Sequence {
		return nil
	}
	return f.field
}

// relationOutlook is for what is missing or does not agree, which a change elsewhere in the object can cure.
func (r *run) relationOutlook(f finding, role repo.Role) outlook {
	touches := func(field repo.Field) bool { return r.Tree.Touches(f.File, f.object, field) }
	supplies := func(keys string) bool { return touches(slices.Concat(f.flaw.field, strings.Split(keys, "."))) }
	lacks := f.flaw.lacks
	isBase := role == repo.Base || role == repo.OpenBase
	switch {
	case slices.ContainsFunc(lacks, supplies):
		return cured
	case len(lacks) == 0 && touches(f.flaw.extent()):
		return cured
	case f.flaw.class != schema.Missing && repo.IsBlank(f.flaw.value):
		return curable
	case f.flaw.class != schema.Missing:
		return stays
	case role == repo.OpenBase:
		return cured
	case isBase, role == repo.Unlisted:
		return curable
	case role == repo.Built && slices.Contains(lacks, "namespace"): // it is often set when the folder is deployed
		return curable
	}
	return stays
}
