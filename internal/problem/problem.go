// Package problem owns the value that describes a defect in the input: where it
// is, which rule it breaks, what is wrong and what to do.
package problem

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"yamlsplit/internal/secret"
)

// Severity says whether a problem fails the run.
type Severity string

// The severities, spelt as the reports print them.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// The rules under which input that cannot be read is reported.
const (
	Syntax             = "syntax"
	DuplicateKey       = "duplicate-key"
	UnrenderedTemplate = "unrendered-template"
	EmptyInput         = "empty-input"
	KubectlMisreads    = "kubectl-misreads"
)

// The rules that both an object and a kustomization can break.
const (
	DuplicateResource = "duplicate-resource"
	FieldType         = "field-type"
	UnknownField      = "unknown-field"
)

// The rules under which builders and deployers report.
const (
	ApplyOrder            = "apply-order"
	DeletesData           = "deletes-data"
	EmbeddedSyntax        = "embedded-syntax"
	ImmutableField        = "immutable-field"
	UnlistedFile          = "unlisted-file"
	UnmatchedImage        = "unmatched-image"
	UnreadValue           = "unread-value"
	UnsubstitutedVariable = "unsubstituted-variable"
	BuildError            = "build-error"
	Helm                  = "helm"
	MissingChart          = "missing-chart"
	MissingDependency     = "missing-dependency"
	MissingFile           = "missing-file"
	MissingPath           = "missing-path"
	OutsideFile           = "outside-file"
	TooLarge              = "too-large"
	UndefinedVariable     = "undefined-variable"
	UnmatchedPatch        = "unmatched-patch"
)

// Place is a position in an input. Lines and columns count from 1, columns in
// characters. Zero means unknown.
type Place struct {
	File         string
	Line, Column int
}

func (p Place) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Excerpt is the part of a line around a problem, cut in two where the caret goes.
type Excerpt struct {
	Before, After string
}

// Problem is one defect in the input. Whoever prints one takes it through Redacted, and its text through Printable.
type Problem struct {
	Place
	Severity Severity
	Rule     string
	Message  string
	Hint     string  // the remedy
	Key      string  // the document's key, if known
	Source   string  // the chart template named by Helm's "# Source:" comment
	Build    string  // the kustomization or deployment whose output shows the problem, if any
	Excerpt  Excerpt // empty if there is none; it has no value if IsSecret is set

	// IsSecret is set if the place may hold a secret. Secrets are the values that the text must not show.
	IsSecret bool
	Secrets  []*secret.Values

	Traits Trait
	// Lacking is the mapping that lacks a field, if that is the problem.
	Lacking Place
	// LineInValue is the line of a string that the problem is on, until it has been moved there. It counts from 1.
	LineInValue int
}

// New returns an error-level problem with no excerpt.
func New(place Place, message, hint string) *Problem {
	return &Problem{Place: place, Severity: Error, Message: message, Hint: hint}
}

func (p *Problem) Error() string {
	return fmt.Sprintf("%s: %s", p.Place, p.Redacted().Message)
}

// Printable spells out whatever in s a terminal would obey or hide, such as
// escape sequences, line breaks, no-break spaces and direction overrides.
func Printable(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(s[:size])
		} else {
			quoted := strconv.Quote(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

// Quote returns the user's text in quotes for a message, shortened if long.
func Quote(s string) string {
	const most = 80
	if utf8.RuneCountInString(s) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return strconv.Quote(s)
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size returns a number of bytes for people to read.
func Size(bytes int) string {
	format := func(unit int, name string) string {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(bytes)/float64(unit)), ".0") + " " + name
	}
	switch {
	case bytes >= 1<<20:
		return format(1<<20, "MiB")
	case bytes >= 1<<10:
		return format(1<<10, "KiB")
	}
	return format(1, "B")
}

// AddHint adds a sentence to the remedy.
func (p *Problem) AddHint(hint string) { p.Hint = strings.TrimPrefix(p.Hint+"; "+hint, "; ") }

// Under returns the problem with a rule, and with some more traits.
func (p *Problem) Under(rule string, traits Trait) *Problem {
	p.Rule = rule
	p.Traits |= traits
	return p
}

// With returns the problem with some more traits.
func (p *Problem) With(traits Trait) *Problem { return p.Under(p.Rule, traits) }

// AsWarning returns the problem as a warning.
func (p *Problem) AsWarning() *Problem {
	p.Severity = Warning
	return p
}

// Cause returns an error without the operation and the path that package os puts before it.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
