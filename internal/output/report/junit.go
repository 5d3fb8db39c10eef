package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"yamlsplit/internal/problem"
)

// These types are the part of JUnit's XML that GitLab and Jenkins read.
type (
	junitReport struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		junitCounts
		Cases []junitCase `xml:"testcase"`
	}
	junitCounts struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Skipped  int    `xml:"skipped,attr"`
	}
	junitCase struct {
		Class   string        `xml:"classname,attr"`
		Name    string        `xml:"name,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Line    int           `xml:"line,attr,omitempty"`
		Failure *junitOutcome `xml:"failure"`
		Skipped *junitOutcome `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitOutcome struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",chardata"`
	}
)

// junit writes a test case for each finding, which fails for an error and, if strict, for a warning.
// Each line about what was not checked becomes a skipped case.
func (r *Report) junit(w io.Writer) error {
	notChecked := r.uncheckedLines()
	suite := junitSuite{junitCounts: junitCounts{Name: "yamlsplit", Skipped: len(notChecked)}}
	root := repositoryRoot()
	seen := map[[2]string]int{}
	for _, p := range r.findings {
		file := problem.Printable(relativePath(root, p.File))
		c := junitCase{Class: file, Name: p.Rule, File: file, Line: p.Line}
		if p.Key != "" {
			c.Name += " in " + problem.Printable(p.Key)
		}
		// GitLab compares runs by the names, and shows one case of each name. So they are numbered, and have no line.
		identity := [2]string{c.Class, c.Name}
		seen[identity]++
		if seen[identity] > 1 {
			c.Name += fmt.Sprintf(" (%d)", seen[identity])
		}
		text := fmt.Sprintf("%s: %s: %s", problem.Printable(fmt.Sprint(p.Place)), p.Severity, fullMessage(p))
		if p.Severity == problem.Error || r.IsStrict {
			c.Failure = &junitOutcome{Message: problem.Printable(p.Message), Type: p.Rule, Text: text}
			suite.Failures++
		} else {
			c.Output = text
		}
		suite.Cases = append(suite.Cases, c)
	}
	if suite.Failures == 0 { // Jenkins fails a report in which no test ran
		suite.Cases = append(suite.Cases, junitCase{Class: "yamlsplit", Name: "check"})
	}
	for _, line := range notChecked {
		line = problem.Printable(line)
		skipped := junitCase{Class: "yamlsplit", Name: line, Skipped: &junitOutcome{Message: line}}
		suite.Cases = append(suite.Cases, skipped)
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitReport{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
