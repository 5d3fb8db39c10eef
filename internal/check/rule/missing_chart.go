package rule

import "yamlsplit/internal/problem"

var missingChart = Rule{
	Name:    problem.MissingChart,
	Summary: "A Helm or OCI repository lacks the chart or the version",
	Help:    "The release cannot be deployed. Correct the name, the version or the URL.",
}
