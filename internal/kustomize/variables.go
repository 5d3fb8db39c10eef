package kustomize

import (
	"bytes"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/yaml"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// variables are those that a Flux Kustomization substitutes. One whose value is not known has itself for a value.
type variables struct {
	values map[string]string
	// isOpen is set if a ConfigMap or Secret that is not in the repository may define any other.
	isOpen bool
	// sources are the ConfigMaps and Secrets that were found.
	sources []document.Node
}

func unknownValue(name string) string { return "${" + name + "}" }

// variablesOf looks for a deployer's ConfigMaps and Secrets in the builds that lead to it.
func variablesOf(d *deployer, parent *Build) *variables {
	v := &variables{values: map[string]string{}}
	for from := range d.spec.Get("postBuild", "substituteFrom").Items() {
		kind := from.Get("kind").Text()
		found := findAbove(parent, kind, from.Get("name").Text())
		if !found.IsNull() {
			v.sources = append(v.sources, found)
		}
		// An empty one is filled in by a controller or by hand.
		v.isOpen = v.isOpen || found.Get("data").Len()+found.Get("stringData").Len() == 0
		for _, field := range []string{"data", "stringData"} {
			for key, value := range found.Get(field).Pairs() {
				v.values[key.Text()] = value.Text()
				if kind == "Secret" || !found.Get("sops").IsNull() { // a finding must not show it
					v.values[key.Text()] = unknownValue(key.Text())
				}
			}
		}
	}
	for key, value := range d.spec.Get("postBuild", "substitute").Pairs() {
		v.values[key.Text()] = value.Text()
	}
	return v
}

func findAbove(b *Build, kind, name string) document.Node {
	for ; b != nil; b = b.attempt.root.parent {
		for _, o := range b.objects {
			if o.kind == kind && o.name == name && b.object(o) != nil {
				return o.parsed.Root
			}
		}
	}
	return document.Node{}
}

func (v *variables) hasUnknown() bool {
	for _, value := range v.values {
		if strings.Contains(value, "${") {
			return true
		}
	}
	return v.isOpen
}

func (v *variables) lookUp(name string) (value string, isDefined bool) {
	value, isDefined = v.values[name]
	if !isDefined && v.isOpen {
		return unknownValue(name), true
	}
	return strings.ReplaceAll(value, "\n", ""), isDefined
}

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// substitute does to an object, given as JSON, what Flux does: it replaces the variables in the text of its YAML.
func (a *attempt) substitute(text []byte, r *resource.Resource, o *output) []byte {
	v := a.root.variables
	if v == nil || len(v.values) == 0 && !v.isOpen || !bytes.Contains(text, []byte("${")) ||
		r.GetLabels()[substituteKey] == "disabled" || r.GetAnnotations()[substituteKey] == "disabled" {
		return text
	}
	asYAML, err := yaml.JSONToYAML(text)
	if err != nil {
		return text
	}
	if _, err := envsubst.Eval(string(asYAML), v.lookUp); err != nil {
		a.reportVariables(text, o)
	}
	substituted, err := envsubst.Eval(string(asYAML), func(name string) (string, bool) {
		value, _ := v.lookUp(name)
		return value, true
	})
	if err != nil {
		return text
	}
	if asJSON, err := yaml.YAMLToJSON([]byte(substituted)); err == nil {
		return asJSON
	}
	return []byte(substituted) // the check of the build's text says what is wrong with it
}

// reportVariables finds the values of an object that Flux cannot substitute, or makes empty.
func (a *attempt) reportVariables(text []byte, o *output) {
	before := a.newBuild(repo.Output)
	before.add(text, &output{kind: o.kind, writers: o.writers})
	object := before.object(before.objects[0])
	if object == nil {
		return
	}
	const escape = `write "$${" to keep it as it is, or give the object the annotation ` + substituteKey + ": disabled"
	for n := range object.Root.Scalars() {
		var last string
		_, err := envsubst.Eval(n.Text(), func(name string) (string, bool) {
			last = name
			return a.root.variables.lookUp(name)
		})
		if err == nil {
			continue
		}
		p := n.Problem(`Flux cannot substitute what follows a "${" here`, escape)
		p.Rule = BuildError
		if _, err := envsubst.Parse(n.Text()); err == nil {
			p.Message = "nothing defines the variable " + problem.Quote(last) + ", so Flux makes it empty"
			if n.MayBeSecret() {
				p.Message = "nothing defines a variable here, so Flux makes it empty"
			}
			p.Hint = "define it in postBuild, give it a default, " + escape
			p.Rule = UndefinedVariable
			p.Severity = problem.Warning
		}
		before.Locate(p, problem.Place{})
		a.report(p, 0)
	}
}
