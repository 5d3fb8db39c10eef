package rule

import "yamlsplit/internal/problem"

var helmError = Rule{
	Name:    problem.Helm,
	Summary: "With --helm, Helm cannot render a chart",
	Help:    "The chart cannot be installed with these values. Correct the line shown, as the hint says.",
}
