// Package rule owns what check looks for. A rule looks at one object, or gathers facts from
// each and compares them at the end. To add one, write a file and list it in All.
package rule

import (
	"fmt"
	"slices"
	"strings"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// Rule is one thing that check looks for.
type Rule struct {
	Name    string
	Summary string // what is wrong, in a line
	Help    string // why it matters and what to do
	// AppliesTo is the roles of the inputs that the rule looks at.
	AppliesTo Role

	// A rule may have any of these. It has none if the reader or a build makes its findings.
	classes  []schema.Class  // the faults of a schema that it reports
	inspect  func(*subject)  // looks at one object
	gatherer func() gatherer // begins to look at a Scope's objects together
	// acrossScopes gives the gatherer the objects of every Scope.
	acrossScopes bool
	// family is the same for the rules that share one gatherer, which then names the rule of each finding.
	family string
}

// The usual values of AppliesTo.
const (
	wholeObjects = Manifest | Output
	anyObjects   = wholeObjects | Patch
	anyText      = anyObjects | Text
)

// All returns every rule, in the order in which they run.
func All() []Rule {
	return []Rule{
		syntax, duplicateKey, unrenderedTemplate, unreadableFile, emptyInput,
		secretWhitespace, secretBase64, duplicateResource, notKubernetes,
		fieldType, invalidName, invalidLabel, tooLarge, kubectlMisreads,
		unknownKind, removedAPI, noSchema, unknownField, missingField, invalidValue,
		serverWarning, brokenReference, duplicateEnv,
		secretTLS, secretSSHKey, secretPull, secretEncodedTwice, secretBinaryEnv,
		invalidImage, probePort, statefulSetName, podSecurity, serviceSelector, misspeltReference, helmExponent,
		missingObject, applyOrder, projectForbids, embeddedSyntax, templateResidue, versionInSelector,
		unlistedFile, unmatchedImage, unreadValue, unsubstitutedVariable, unreadSetting,
		immutableField, deletesData,
		missingNamespace, missingDecryption, helmError, missingChart,
		buildError, missingFile, unmatchedPatch, outsideFile, missingPath, missingDependency, undefinedVariable,
		ambiguousScalar, // it keeps quiet where an earlier rule has an error
	}
}

// Names returns the name of every rule.
func Names() (names []string) {
	for _, rule := range All() {
		names = append(names, rule.Name)
	}
	return names
}

// Gathers reports whether a rule's findings may depend on other objects than their own, and than CRDs.
func Gathers(name string) bool {
	return slices.ContainsFunc(All(), func(r Rule) bool { return r.Name == name && r.gatherer != nil })
}

// Known returns an error that names the first word that is no rule.
func Known(names []string) error {
	known := Names()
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
