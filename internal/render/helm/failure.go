package helm

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// invalidYAML opens Helm's message for a template whose output does not parse.
const invalidYAML = "YAML parse error on "

const kubeVersionFailure = "chart requires kubeVersion"

var patterns = sync.OnceValue(func() (p struct{ place, subchart, field *regexp.Regexp }) {
	// A template's name with a line, and perhaps a column that counts from 0.
	p.place = regexp.MustCompile(`(?m)(?:^|template: |error at \()([^\s"()]+/templates/[^:"\n]+):(\d+)(?::(\d+))?\)?:?`)
	p.subchart = regexp.MustCompile(`error unpacking (?:subchart )?(\S+) in `)
	p.field = regexp.MustCompile(`(?:chart\.metadata|Go struct field \w*)\.([\w.]+)`)
	return p
})

func (r *Rendering) lackDependency(name string) {
	r.notRendered("it lacks the dependency " + name + `; run "helm dependency build" first`)
	r.LacksDependency = true
}

// explain turns Helm's message into problems, or into the reason why the chart cannot be rendered here.
// It knows the wording of Helm 3 and 4. Any other message is an error at Chart.yaml.
func (r *Rendering) explain(output *render.Output) {
	chart, failure := r.Chart, r.failure
	for _, match := range patterns().subchart.FindAllStringSubmatch(failure, -1) {
		chart = cmp.Or(chart.subchart(match[1]), chart)
	}
	_, missing, lacksDependency := strings.Cut(failure, dependencyFailure)
	switch {
	case lacksDependency:
		r.lackDependency(r.fromHelm(missing))
	case r.withoutEntries != nil && strings.Contains(failure, noTemplateFailure): // a subchart may include any
	case strings.HasPrefix(failure, schemaFailure):
		r.explainSchema(failure)
	case strings.HasPrefix(failure, invalidYAML):
		r.explainOutput(output, strings.TrimPrefix(failure, invalidYAML))
	case patterns().place.MatchString(failure):
		r.explainTemplate(failure)
	case strings.Contains(failure, "Chart.yaml") && chart.metadata.Problem != nil:
		r.fail(chart.metadata.Problem)
	case strings.Contains(failure, "values.yaml") && chart.defaults.text != nil:
		r.fail(cmp.Or(chart.defaults.Problem, chart.defaults.problem(document.Node{}, r.refusal(failure), "")))
	case strings.HasPrefix(failure, kubeVersionFailure):
		r.fail(chart.metadata.problem(chart.metadata.root.Get("kubeVersion"), "the "+r.fromHelm(failure),
			"change it, or give the cluster's version with --kubernetes-version"))
	default:
		r.explainOther(chart, failure)
	}
}

func (r *Rendering) explainOther(chart *Chart, failure string) {
	for _, values := range r.Values {
		if !values.root.IsNull() && values.root.Kind() != document.Mapping {
			r.fail(values.problem(values.root, "Helm's values must be a mapping", `write them as "key: value" lines`))
			return
		}
	}
	if r.isDeployed() && (strings.Contains(failure, "release name") || strings.Contains(failure, "--set")) {
		r.fail(r.At.MaskedProblem(r.refusal(failure), ""))
		return
	}
	r.fail(chart.metadata.problem(namedField(chart.metadata.root, failure), r.refusal(failure), ""))
}

// namedField returns the field that one of Helm's messages names, or the zero Node.
func namedField(root document.Node, failure string) document.Node {
	if match := patterns().field.FindStringSubmatch(failure); match != nil {
		return root.Get(strings.Split(match[1], ".")...)
	}
	return document.Node{}
}

func (r *Rendering) refusal(failure string) string {
	return "Helm refuses the chart: " + r.fromHelm(failure)
}

// explainTemplate reports at the innermost template that the message names.
func (r *Rendering) explainTemplate(failure string) {
	places := patterns().place.FindAllStringSubmatchIndex(failure, -1)
	last := places[len(places)-1]
	reason := failure[last[1]:]
	// What follows the last action is the cause. What comes before it may quote values.
	if i := strings.LastIndex(reason, ">:"); i >= 0 && strings.Contains(reason, "executing ") {
		reason = reason[i+len(">:"):]
	}
	line, _ := strconv.Atoi(failure[last[4]:last[5]])
	column := 0
	if last[6] >= 0 {
		column, _ = strconv.Atoi(failure[last[6]:last[7]])
	}
	spot := r.templateSpot(failure[last[2]:last[3]], line, column)
	p := spot.Problem("", "")
	isRefusal := strings.Contains(failure, "execution error at (") // the chart called "required" or "fail"
	switch {
	case strings.HasPrefix(failure, "parse error"):
		p.Message, p.Hint = "the template does not parse: "+r.fromHelm(reason),
			`check each "{{ }}" action and its "end"`
		r.fail(p)
	case isRefusal && asksCluster(spot.Origin.Text, len(r.apisDemanded()) > 0):
		r.notRendered("it needs a cluster or a value: " + r.fromHelm(reason))
	case isRefusal:
		p.Message, p.Hint = "the chart refuses its values: "+r.fromHelm(reason), "set the value that it asks for"
		r.needValue(p, r.fromHelm(reason))
	default:
		p.Message = "the template fails: " + r.fromHelm(reason)
		if strings.Contains(reason, "nil pointer") {
			p.Hint = "check the spelling of the value's name, or give it a default in values.yaml"
		}
		r.failUnlessValuesAreUnknown(p)
	}
}

// explainOutput parses what the template wrote, since Helm's line counts from a document that it does not name.
func (r *Rendering) explainOutput(output *render.Output, failure string) {
	name, reason, _ := strings.Cut(failure, ": ")
	reason, _, _ = strings.Cut(reason, "map[") // the rest would quote values
	p := r.templateSpot(name, 1, 0).Problem("", "")
	p.Message = "Helm cannot read the template's output: " + r.fromHelm(reason)
	p.Hint = `see the output with "helm template --debug"`
	for _, part := range r.parts() {
		if part.name != name {
			continue
		}
		if found := outputProblem(output, part, reason); found != nil {
			found.Message = cmp.Or(found.Message, p.Message)
			found.Hint = cmp.Or(found.Hint, p.Hint)
			p = found.Under(problem.Helm, 0)
			break
		}
	}
	r.failUnlessValuesAreUnknown(p)
}

// outputProblem returns what Helm stumbled over in a template's output, if that can be told. It may have no message.
func outputProblem(output *render.Output, part *part, reason string) *problem.Problem {
	reading := asHelm
	reading.LinesAbove = part.firstLine - 1
	parsed := render.Parse(output.Name, []byte(strings.Join(part.lines, "\n")), reading)
	for _, p := range parsed.Problems {
		p.Message = "the template's output is not valid YAML: " + p.Message
		return p
	}
	for _, o := range parsed.Objects {
		if o.Root.Kind() != document.Mapping {
			return o.Root.MaskedProblem("the template's output has a document that is not a mapping",
				"check the indentation, and the text outside its actions")
		}
	}
	if field := namedField(parsed.First(), reason); len(parsed.Objects) == 1 && !field.IsNull() {
		return field.MaskedProblem("", "")
	}
	return nil
}

func (r *Rendering) fail(p *problem.Problem) {
	failure := *p // a chart's faults are shared by its releases
	failure.Rule = cmp.Or(p.Rule, problem.Helm)
	r.Problems = append(r.Problems, &failure)
}

// needValue takes a value that the chart demands. Only a release that is deployed has to give them all.
func (r *Rendering) needValue(p *problem.Problem, reason string) {
	if r.isDeployed() && !r.HasUnknownValues {
		r.fail(p)
	} else {
		r.notRendered("it needs a value: " + reason)
	}
}

// failUnlessValuesAreUnknown takes a failure that other values may fix.
func (r *Rendering) failUnlessValuesAreUnknown(p *problem.Problem) {
	if r.HasUnknownValues {
		lacking := "some of its values are not in the repository, and without them "
		if name := r.Chart.lacking(); name != "" {
			lacking = "Helm is not given " + name + ", which git ignores, and without that "
		}
		r.notRendered(lacking + p.Redacted().Message)
	} else {
		p.Traits |= problem.FromValues
		r.fail(p)
	}
}
