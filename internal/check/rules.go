// Package check owns the lint rules. A rule is a function that looks at one
// object and reports findings: to add one, write a file and list it here.
package check

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/problem"
)

// Rule is one thing that check looks for.
type Rule struct {
	Name, Summary string
	inspect       func(*subject) // nil if the pipeline or the run finds it
}

const duplicateResource = "duplicate-resource"

// Rules returns every rule, in the order in which they run.
func Rules() []Rule {
	return []Rule{
		{problem.Syntax, "A document is not valid YAML or JSON", nil},
		{problem.DuplicateKey, "A mapping has one key twice", duplicateKeys},
		{problem.UnrenderedTemplate, "A {{ template }} was not rendered", unrenderedTemplates},
		{problem.EmptyInput, "There are no documents", nil},
		{"secret-whitespace", "A one-line Secret value has whitespace at either end", secretWhitespace},
		{"secret-base64", "A Secret's data is not base64", secretBase64},
		{duplicateResource, "Two objects have one key", nil},
		{"not-kubernetes", "A document among Kubernetes objects has no apiVersion or kind", notKubernetes},
		{"field-type", "A field of a built-in kind has the wrong type", fieldTypes},
		{"invalid-name", "The server would refuse a name", invalidNames},
		{"invalid-label", "The server would refuse a label or an annotation's key", invalidLabels},
		{pipeline.TooLarge, "An object is over a size limit", tooLarge},
		{"kubectl-misreads", "kubectl drops or refuses a valid document", kubectlMisreads},
		{"unknown-field", "A built-in kind has no such field", unknownFields},
		{"duplicate-env", "A container sets one variable twice", duplicateEnv},
		{"ambiguous-scalar", "kubectl and YAML 1.2 tools read a value differently", ambiguousScalars},
	}
}

// RuleNames returns the name of every rule.
func RuleNames() (names []string) {
	for _, rule := range Rules() {
		names = append(names, rule.Name)
	}
	return names
}

func checkRuleNames(names []string) error {
	known := RuleNames()
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if nearest := problem.Nearest(name, known); nearest != "" {
			return fmt.Errorf("there is no rule %s; did you mean %s?", problem.Quote(name), nearest)
		}
		return fmt.Errorf("there is no rule %s; the rules are %s", problem.Quote(name), strings.Join(known, ", "))
	}
	return nil
}
