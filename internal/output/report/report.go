package report

import (
	"io"
	"strings"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/unchecked"
)

// Formats are the names that Write takes.
var Formats = []string{"text", "json", "github", "gitlab", "sarif", "junit"}

// Report is what came of a run of check.
type Report struct {
	Unchecked []unchecked.Item
	// ListsUnchecked names each thing that was not checked, beside counting it.
	ListsUnchecked bool
	// Deployments are listed only if the user has asked for that.
	Deployments []Deployment
	// IsStrict makes a warning fail a test of JUnit's.
	IsStrict bool
	Rules    []Rule
	Version  string // yamlsplit's

	findings []*problem.Problem
}

// New returns a report of findings. No format sees one before its secrets are taken out.
func New(findings []*problem.Problem) *Report {
	r := &Report{findings: make([]*problem.Problem, len(findings))}
	for i, p := range findings {
		r.findings[i] = p.Redacted()
	}
	return r
}

// Write writes the report in one of the Formats.
func (r *Report) Write(w io.Writer, format string, style Style) error {
	switch format {
	case "json":
		return r.json(w)
	case "github":
		return r.gitHub(w)
	case "gitlab":
		return r.gitLab(w)
	case "junit":
		return r.junit(w)
	case "sarif":
		return r.sarif(w)
	}
	return style.Text(w, r.findings)
}

// Summary returns the lines with which a run ends on stderr, in every format.
func (r *Report) Summary() (lines []string) {
	for _, d := range r.Deployments {
		lines = append(lines, d.String())
	}
	lines = append(lines, r.uncheckedLines()...)
	if len(r.Unchecked) > 0 && !r.ListsUnchecked {
		lines = append(lines, "--show-skipped names each of these")
	}
	return lines
}

// listed returns what was not checked, for a format that has room for it only on request.
func (r *Report) listed() []unchecked.Item {
	if !r.ListsUnchecked {
		return nil
	}
	return r.Unchecked
}

func (r *Report) uncheckedLines() []string {
	return unchecked.Lines(unchecked.NotChecked, r.Unchecked, r.ListsUnchecked)
}

// Deployment says what was built, and for whom. Its JSON is that of the json format.
type Deployment struct {
	Name      string             `json:"deployment"`
	Status    string             `json:"status"`
	Unchecked []unchecked.Reason `json:"reasons,omitempty"`
	Tool      string             `json:"tool,omitempty"`
	Builder   string             `json:"builder,omitempty"`
	Folder    string             `json:"folder,omitempty"`
	Parent    string             `json:"parent,omitempty"`
	Cluster   string             `json:"cluster,omitempty"`
	Namespace string             `json:"namespace,omitempty"`
	Apply     string             `json:"apply,omitempty"`
	After     []string           `json:"after,omitempty"`
	Prunes    bool               `json:"prunes"`
}

func (d Deployment) String() string {
	var reasons, details []string
	for _, reason := range d.Unchecked {
		reasons = append(reasons, string(reason))
	}
	for _, detail := range [][2]string{
		{"by", d.Builder}, {"cluster", d.Cluster}, {"namespace", d.Namespace}, {"from", d.Parent},
		{"after", strings.Join(d.After, " and ")}, {"lacking", strings.Join(reasons, " and ")},
	} {
		if detail[1] != "" {
			details = append(details, detail[0]+" "+detail[1])
		}
	}
	return "deployment " + d.Name + ": " + strings.Join(append([]string{d.Status}, details...), ", ")
}
