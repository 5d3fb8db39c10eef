package rule

import "yamlsplit/internal/helm"

var helmError = Rule{
	Name:    helm.Rule,
	Summary: "With --helm, Helm cannot render a chart",
	Help:    "The chart cannot be installed with these values. Correct the line shown, as the hint says.",
}
