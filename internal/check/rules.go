// Package check owns the lint rules. A rule looks at one object, or gathers facts
// from each and judges them at the end. To add one, write a file and list it here.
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
	Name    string
	Summary string // what is wrong, in a line
	Help    string // why it matters and what to do

	// A rule may have either of these, or both. It has neither if the pipeline or the walk finds its faults.
	inspect  func(*subject)      // judges one object
	gatherer func(*run) gatherer // begins a run of a rule that spans objects
}

const duplicateResource = "duplicate-resource"

// Rules returns every rule, in the order in which they run.
func Rules() []Rule {
	return []Rule{
		{
			Name:    problem.Syntax,
			Summary: "A document is not valid YAML or JSON",
			Help:    "No tool can read the document. Correct the text at the place shown.",
		},
		{
			Name:    problem.DuplicateKey,
			Summary: "A mapping has one key twice",
			Help:    "Readers keep one of the values and drop the other. Delete one, or add a missing \"---\" line.",
			inspect: duplicateKeys,
		},
		{
			Name:    problem.UnrenderedTemplate,
			Summary: "A {{ template }} was not rendered",
			Help:    "Render the file first, as with helm template, and check the result.",
			inspect: unrenderedTemplates,
		},
		{
			Name:    pipeline.UnreadableFile,
			Summary: "A file or folder cannot be opened",
			Help:    "Nothing in it was checked. Mend the link or the permissions, or leave it out with --ignore-path.",
		},
		{
			Name:    problem.EmptyInput,
			Summary: "There are no documents",
			Help:    "Check the command that feeds this one. --allow-empty accepts empty input.",
		},
		{
			Name:    "secret-whitespace",
			Summary: "A one-line Secret value has whitespace at either end",
			Help:    "The program that reads the value gets the whitespace too. Encode it with echo -n.",
			inspect: secretWhitespace,
		},
		{
			Name:    secretBase64,
			Summary: "A Secret's data is not base64",
			Help:    "The server refuses the Secret. Encode the value, or move it to stringData.",
		},
		{
			Name:     duplicateResource,
			Summary:  "Two objects that are applied together have one key",
			Help:     "When both are applied, the later replaces the earlier. Delete or rename one.",
			gatherer: newDuplicates,
		},
		{
			Name:     missingFile,
			Summary:  "A kustomization lists a path that does not exist",
			Help:     "kustomize cannot build the folder. Correct the path, or add the file.",
			gatherer: newMissingFiles,
		},
		{
			Name:     "not-kubernetes",
			Summary:  "A document among Kubernetes objects has no apiVersion or kind",
			Help:     "kubectl refuses the file. Add apiVersion and kind, or delete a stray \"---\" line.",
			gatherer: onlyAmongObjects(notKubernetes),
		},
		{
			Name:    fieldType,
			Summary: "A field has the wrong type",
			Help:    "The server cannot decode the object. Write the value as the type that the message names.",
		},
		{
			Name:    invalidName,
			Summary: "The server would refuse a name",
			Help:    "Use only the characters and the length that the message allows.",
			inspect: invalidNames,
		},
		{
			Name:    invalidLabel,
			Summary: "The server would refuse a label or an annotation's key",
			Help:    "Use only the characters that the message allows. Free text belongs in an annotation's value.",
		},
		{
			Name:    pipeline.TooLarge,
			Summary: "An object is over a size limit",
			Help:    "Divide the object, or move its large values to a volume.",
			inspect: tooLarge,
		},
		{
			Name:     "kubectl-misreads",
			Summary:  "kubectl drops or refuses a valid document",
			Help:     "Put a plain \"---\" line between documents, and use no other marker or directive.",
			gatherer: onlyAmongObjects(kubectlMisreads),
		},
		{
			Name:    "unknown-kind",
			Summary: "The cluster has no such kind in this apiVersion",
			Help:    "kubectl refuses the object. Correct its kind or its apiVersion as the hint says.",
			inspect: unknownKinds,
		},
		{
			Name:    "removed-api",
			Summary: "An API version has been removed, or is deprecated",
			Help:    "Move to the version that the hint names. --kubernetes-version sets the cluster's release.",
			inspect: removedAPIs,
		},
		{
			Name:    "no-schema",
			Summary: "With --require-schemas, an object's kind has no schema",
			Help:    "Its fields were not checked. Add its CRD to the input, or give it with --crds.",
			inspect: missingSchemas,
		},
		{
			Name:    unknownField,
			Summary: "A kind has no such field",
			Help:    "kubectl refuses the object. Correct the field's spelling or its indentation.",
			inspect: kustomizationSpelling,
		},
		{
			Name:    missingField,
			Summary: "An object lacks a field that it needs, or a part that it refers to",
			Help:    "The server refuses the object. Add what the message names.",
		},
		{
			Name:    invalidValue,
			Summary: "The server would refuse a value, alone or beside another",
			Help:    "Change the value to one that the message allows, or change the field that it conflicts with.",
		},
		{
			Name:    serverWarning,
			Summary: "The server takes a value with a warning, or only server-side apply refuses it",
			Help:    "The value is unlikely to do what was meant. Change it as the hint says.",
		},
		{
			Name:     brokenReference,
			Summary:  "An object refers to a key or a port that another object in the input lacks",
			Help:     "The pod will not start, or traffic will not arrive. Correct the name, or add the key or port.",
			gatherer: newReferences,
		},
		{
			Name:    duplicateEnv,
			Summary: "A container sets one variable twice",
			Help:    "The later value wins, and server-side apply refuses the repeat. Delete one.",
		},
		{
			Name:    "ambiguous-scalar",
			Summary: "kubectl and YAML 1.2 tools read a value differently",
			Help:    "Put the value in quotes if it is text, or write it in a form that all tools read alike.",
			inspect: ambiguousScalars,
		},
	}
}

// RuleNames returns the name of every rule.
func RuleNames() (names []string) {
	for _, rule := range Rules() {
		names = append(names, rule.Name)
	}
	return names
}

// KnownRules returns an error that names the first word that is no rule.
func KnownRules(names []string) error {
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
