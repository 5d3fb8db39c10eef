package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
)

type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// gitLab writes a code quality report, with paths from the repository's root.
func (r *Report) gitLab(w io.Writer) error {
	const info = "info"
	findings := slices.Clone(r.findings)
	for _, item := range r.listed() {
		findings = append(findings, &problem.Problem{
			Place: problem.Place{File: "."}, Severity: info, Rule: "not-checked", Message: item.String(),
		})
	}
	severities := map[problem.Severity]string{problem.Error: "major", problem.Warning: "minor", info: info}
	issues := make([]gitLabIssue, len(findings))
	seen := map[string]int{}
	root := repositoryRoot()
	// A message may name a second place, as "line 7" or as "other.yaml:7:1".
	place := regexp.MustCompile(`\bline \d+|[^\s"]+:\d+(:\d+)?`)
	for i, p := range findings {
		issue := &issues[i]
		issue.Description = strings.ReplaceAll(fullMessage(p), "\n", "; ")
		issue.CheckName = p.Rule
		issue.Severity = severities[p.Severity]
		issue.Location.Path = relativePath(root, p.File)
		issue.Location.Lines.Begin = max(p.Line, 1)
		// GitLab tells new findings from old by the fingerprint, and shows one of each.
		// So it leaves out the lines, which move, and counts the findings that are alike.
		message := place.ReplaceAllString(p.Message, "")
		identity := fmt.Sprintf("%q %q %q %q", issue.Location.Path, p.Rule, p.Key, message)
		seen[identity]++
		issue.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, identity, seen[identity])))
	}
	return writeIndented(w, issues)
}
