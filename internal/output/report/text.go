// Package report owns how problems are shown: to people on a console, and to
// programs as JSON, SARIF, JUnit, or GitHub's or GitLab's own form. No text from the
// input reaches a terminal unescaped.
package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"yamlsplit/internal/problem"
)

// Style says whether text is coloured.
type Style struct {
	Colour bool
}

// ANSI's codes.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
	cyan   = "36"
)

func (s Style) paint(code, text string) string {
	if !s.Colour {
		return text
	}
	return "\x1B[" + code + "m" + text + "\x1B[0m"
}

// Text writes findings as a compiler would, and a count if there are any.
func (s Style) Text(w io.Writer, findings []*problem.Problem) error {
	out := bufio.NewWriter(w)
	for _, p := range findings {
		out.WriteString(s.problem(p.Redacted(), true) + "\n")
	}
	if errors, warnings := Tally(findings); len(findings) > 0 {
		count := problem.Count(errors, "error") + ", " + problem.Count(warnings, "warning")
		out.WriteString(s.paint(bold, count) + "\n")
	}
	return out.Flush()
}

// Tally counts findings by severity.
func Tally(findings []*problem.Problem) (errors, warnings int) {
	for _, p := range findings {
		if p.Severity == problem.Error {
			errors++
		}
	}
	return errors, len(findings) - errors
}

// problem returns a problem's lines. A finding of check also has its severity and rule.
func (s Style) problem(p *problem.Problem, isFinding bool) string {
	var b strings.Builder
	colour := red
	if p.Severity == problem.Warning {
		colour = yellow
	}
	b.WriteString(s.paint(bold, problem.Printable(fmt.Sprint(p.Place))+":") + " ")
	if isFinding || p.Severity == problem.Warning {
		b.WriteString(s.paint(colour, string(p.Severity)+":") + " ")
	}
	b.WriteString(problem.Printable(p.Message))
	if isFinding {
		b.WriteString(" " + s.paint(faint, "["+p.Rule+"]"))
	}
	b.WriteString("\n")
	if p.Excerpt != (problem.Excerpt{}) {
		number := strconv.Itoa(p.Line)
		before := problem.Printable(p.Excerpt.Before)
		margin := s.paint(faint, strings.Repeat(" ", len(number))+" |")
		fmt.Fprintf(&b, "  %s %s%s\n", s.paint(faint, number+" |"), before, problem.Printable(p.Excerpt.After))
		fmt.Fprintf(&b, "  %s %*s%s\n", margin, Width(before), "", s.paint(colour, "^"))
	}
	if p.Source != "" {
		fmt.Fprintf(&b, "  %s %s\n", s.paint(cyan, "template:"), problem.Printable(p.Source))
	}
	if p.Build != "" {
		fmt.Fprintf(&b, "  %s %s\n", s.paint(cyan, "build:"), problem.Printable(p.Build))
	}
	if p.Hint != "" {
		fmt.Fprintf(&b, "  %s %s\n", s.paint(cyan, "hint:"), problem.Printable(p.Hint))
	}
	return b.String()
}

// Width returns how many columns printable text takes on a terminal.
func Width(text string) (columns int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns += 2
		} else if !unicode.Is(unicode.Mn, r) {
			columns++
		}
	}
	return columns
}
