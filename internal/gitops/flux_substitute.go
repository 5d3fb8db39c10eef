package gitops

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/worker"
)

// This file does what Flux does after a build: it replaces the variables in the text of each object's YAML.

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// QuoteHint says how to keep a variable's value a string.
const QuoteHint = "kustomize drops the quotes around a variable; " +
	`write ${quote}${NAME}${quote}, with the variable quote set to '"'`

// mostAdded bounds what variables add to the objects of one build. Each level of Kustomizations can multiply it.
const mostAdded = 16 << 20

var errGrowth = fmt.Errorf("%w of %s that variables may add", worker.ErrLimit, problem.Size(mostAdded))

type substitution struct {
	Variables Variables
	Texts     [][]byte // JSON
}

type substituted struct {
	Texts [][]byte
	// Failed has the indexes of the texts with a variable that is unset or malformed,
	// and Broken those of the texts that are no YAML afterwards.
	Failed, Broken []int
	IsTooLarge     bool
}

var substituteTask = worker.Define("substitute", func(in substitution, _ worker.Ask) (out substituted) {
	added := 0
	for i, text := range in.Texts {
		asYAML, _ := yaml.JSONToYAML(text) // kustomize wrote it
		if in.Variables.check(string(asYAML)).err != nil {
			out.Failed = append(out.Failed, i)
		}
		result, err := envsubst.Eval(in.Variables.withoutOperators(string(asYAML)), func(name string) (string, bool) {
			value, _ := in.Variables.lookUp(name)
			return value, true
		})
		if added += max(0, len(result)-len(asYAML)); added > mostAdded {
			return substituted{IsTooLarge: true}
		}
		if err == nil {
			if text, err = yaml.YAMLToJSON([]byte(result)); err != nil {
				out.Broken = append(out.Broken, i)
				text = in.Texts[i]
			}
		}
		out.Texts = append(out.Texts, text)
	}
	return out
})

// verdict is why a text cannot be substituted strictly.
type verdict struct {
	err  error
	last string // the variable that was looked up last
}

// check gives each variable a short value, so that it takes little memory.
func (v *Variables) check(text string) (result verdict) {
	_, result.err = envsubst.Eval(text, func(name string) (string, bool) {
		result.last = name
		value, isDefined := v.lookUp(name)
		return value[:min(len(value), 1)], isDefined
	})
	return result
}

// Substitute returns the texts of a build's objects as Flux applies them, or nil if that changes none.
// An error that wraps worker.ErrLimit is about this build alone.
func (v *Variables) Substitute(pool *worker.Pool, built *render.Output, texts [][]byte) (
	after [][]byte, problems []*problem.Problem, err error,
) {
	if !v.isActive() {
		return nil, nil, nil
	}
	in := substitution{Variables: *v}
	var indexes []int
	for i, text := range texts {
		if bytes.Contains(text, []byte("${")) && !isDisabled(built.Root(i).Get("metadata")) {
			indexes = append(indexes, i)
			in.Texts = append(in.Texts, text)
		}
	}
	if len(indexes) == 0 {
		return nil, nil, nil
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %t %s", v.Values, v.IsOpen, bytes.Join(in.Texts, []byte{0})))
	out, err := worker.Once(pool, key, func() (substituted, error) {
		return substituteTask.Run(pool, new(worker.Budget), in, nil)
	})
	if out.IsTooLarge || errors.Is(err, worker.ErrCrashed) {
		err = errGrowth
	}
	if err != nil {
		return nil, nil, err
	}
	after = slices.Clone(texts)
	for i, text := range out.Texts {
		after[indexes[i]] = text
	}
	for _, i := range out.Failed {
		problems = append(problems, v.explain(built.Root(indexes[i]))...)
	}
	if v.IsOpen {
		problems = append(problems, v.findTypos(built, indexes)...)
	}
	for _, i := range out.Broken {
		problems = append(problems, v.explainBroken(built.Root(indexes[i])))
	}
	return after, problems, nil
}

// explainBroken blames the first value with a variable that holds a mark of YAML's.
func (v *Variables) explainBroken(root document.Node) *problem.Problem {
	hasMark := func(match []string) bool { return yamlMark().MatchString(v.Values[match[2]]) }
	var first, marked document.Node
	for n := range root.Scalars() {
		if matches := expression().FindAllStringSubmatch(n.Text(), -1); matches != nil {
			first = cmp.Or(first, n)
			if slices.ContainsFunc(matches, hasMark) {
				marked = cmp.Or(marked, n)
			}
		}
	}
	p := cmp.Or(marked, first, root.FirstKey()).Problem("with its variables substituted, this object is not valid YAML",
		QuoteHint)
	return p.Under(problem.Syntax, problem.Unread|problem.WhenDeployed)
}

var yamlMark = pattern.Lazy(`^[-*&!|>'"%@{\[]|:( |$)`)

func isDisabled(metadata document.Node) bool {
	return metadata.Get("labels", substituteKey).Is("disabled") ||
		metadata.Get("annotations", substituteKey).Is("disabled")
}

// explain finds the values of an object that Flux cannot substitute, or has no value for.
func (v *Variables) explain(root document.Node) (problems []*problem.Problem) {
	const escape = `write "$${" to keep it as it is, or give the object the annotation ` + substituteKey + ": disabled"
	if root.IsNull() {
		return nil
	}
	for n := range root.Scalars() {
		result := v.check(n.Text())
		if result.err == nil {
			continue
		}
		if _, err := envsubst.Parse(n.Text()); err != nil {
			p := n.Problem(`Flux cannot substitute what follows a "${" here`, escape)
			problems = append(problems, p.Under(problem.BuildError, problem.Unread|problem.WhenDeployed))
			continue
		}
		message := "nothing defines the variable " + problem.Quote(result.last)
		if n.MayBeSecret() {
			message = "nothing defines a variable here"
		}
		p := n.Problem(message+", so Flux fails the build", "define it in postBuild, give it a default, "+escape)
		if !v.isStrict() {
			p.Message = message + ", so Flux makes it empty, and from 2.9 on fails the build"
			p.Severity = problem.Warning
		}
		problems = append(problems, p.Under(problem.UndefinedVariable, problem.WhenDeployed))
	}
	return problems
}
