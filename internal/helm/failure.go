package helm

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// Rule is the name under which check reports what Helm refuses.
const Rule = "helm"

// invalidYAML opens Helm's message for a template whose output does not parse.
const invalidYAML = "YAML parse error on "

var patterns = sync.OnceValue(func() (p struct{ place, subchart, field, quoted *regexp.Regexp }) {
	// A template's name with a line, and perhaps a column that counts from 0.
	p.place = regexp.MustCompile(`(?m)(?:^|template: |error at \()([^\s"()]+/templates/[^:"\n]+):(\d+)(?::(\d+))?\)?:?`)
	p.subchart = regexp.MustCompile(`error unpacking (?:subchart )?(\S+) in `)
	p.field = regexp.MustCompile(`(?:chart\.metadata|Go struct field \w*)\.([\w.]+)`)
	p.quoted = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	return p
})

// explain turns Helm's message into problems, or into the reason why the chart cannot be rendered here.
// It knows the wording of Helm 3 and 4. Any other message is an error at Chart.yaml.
func (r *Rendering) explain(failure string) {
	chart := r.Chart
	for _, match := range patterns().subchart.FindAllStringSubmatch(failure, -1) {
		if folder := filepath.Join(chart.Folder, "charts", match[1]); IsChart(folder) {
			chart = Open(folder)
		}
	}
	_, missing, lacksDependency := strings.Cut(failure, "missing in charts/ directory: ")
	switch {
	case lacksDependency:
		r.NotRendered = "it lacks the dependency " + oneLine(missing) + `; run "helm dependency build" first`
		r.lacksDependency = true
	case strings.HasPrefix(failure, schemaFailure):
		r.explainSchema(failure)
	case strings.HasPrefix(failure, invalidYAML):
		r.explainOutput(strings.TrimPrefix(failure, invalidYAML))
	case patterns().place.MatchString(failure):
		r.explainTemplate(failure)
	case strings.Contains(failure, "Chart.yaml") && chart.metadata.fault != nil:
		r.fail(chart.metadata.fault)
	case strings.Contains(failure, "values.yaml") && chart.defaults.text != nil:
		r.fail(cmp.Or(chart.defaults.fault, chart.defaults.problem(document.Node{}, refusal(failure), "")))
	case strings.HasPrefix(failure, "chart requires kubeVersion"):
		r.fail(chart.metadata.problem(chart.metadata.root.Get("kubeVersion"), "the "+oneLine(failure),
			"change it, or give the cluster's version with --kubernetes-version"))
	default:
		r.explainOther(chart, failure)
	}
}

func (r *Rendering) explainOther(chart *Chart, failure string) {
	for _, values := range r.values {
		if !values.root.IsNull() && values.root.Kind() != document.Mapping {
			r.fail(values.problem(values.root, "Helm's values must be a mapping", `write them as "key: value" lines`))
			return
		}
	}
	if r.deployer != nil && (strings.Contains(failure, "release name") || strings.Contains(failure, "--set")) {
		r.fail(r.deployer.problem(document.Node{}, refusal(failure), ""))
		return
	}
	r.fail(chart.metadata.problem(namedField(chart.metadata.root, failure), refusal(failure), ""))
}

// namedField returns the field that one of Helm's messages names, or the zero Node.
func namedField(root document.Node, failure string) document.Node {
	if match := patterns().field.FindStringSubmatch(failure); match != nil {
		return root.Get(strings.Split(match[1], ".")...)
	}
	return document.Node{}
}

func refusal(failure string) string { return "Helm refuses the chart: " + oneLine(failure) }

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
	p := r.templateProblem(failure[last[2]:last[3]], line, column)
	isRefusal := strings.Contains(failure, "execution error at (") // the chart called "required" or "fail"
	switch {
	case strings.HasPrefix(failure, "parse error"):
		p.Message, p.Hint = "the template does not parse: "+oneLine(reason), `check each "{{ }}" action and its "end"`
		r.fail(p)
	case isRefusal && asksCluster(p.File):
		r.NotRendered = "it needs a cluster or a value: " + oneLine(reason)
	case isRefusal:
		p.Message, p.Hint = "the chart refuses its values: "+oneLine(reason), "set the value that it asks for"
		r.needValue(p, oneLine(reason))
	default:
		p.Message = "the template fails: " + oneLine(withoutValues(reason))
		if strings.Contains(reason, "nil pointer") {
			p.Hint = "check the spelling of the value's name, or give it a default in values.yaml"
		}
		r.failUnlessValuesAreUnknown(p)
	}
}

// withoutValues hides what the template engine or a function quotes of the values, which hold passwords.
func withoutValues(reason string) string {
	if before, _, found := strings.Cut(reason, "can't iterate over "); found {
		return before + "can't iterate over this value"
	}
	if strings.Contains(reason, "error calling ") && !strings.Contains(reason, "no template ") {
		return patterns().quoted.ReplaceAllString(reason, `"..."`)
	}
	return reason
}

// explainOutput parses what the template wrote, since Helm's line counts from a document that it does not name.
func (r *Rendering) explainOutput(failure string) {
	name, reason, _ := strings.Cut(failure, ": ")
	reason, _, _ = strings.Cut(reason, "map[") // the rest would quote values
	p := r.templateProblem(name, 1, 0)
	p.Message = "Helm cannot read the template's output: " + oneLine(reason)
	p.Hint = `see the output with "helm template --debug"`
	for _, part := range r.parts() {
		if part.name != name {
			continue
		}
		if fault := outputFault(part, reason); fault != nil {
			fault.Line += part.firstLine - 1
			r.Locate(fault)
			p.Place, p.Excerpt, p.Source = fault.Place, fault.Excerpt, fault.Source
			p.Message, p.Hint = cmp.Or(fault.Message, p.Message), cmp.Or(fault.Hint, p.Hint)
			break
		}
	}
	r.failUnlessValuesAreUnknown(p)
}

// outputFault returns what Helm stumbled over in a template's output, if that can be told. It may have no message.
func outputFault(output *part, reason string) *problem.Problem {
	parsed := parseFile("", []byte(strings.Join(output.lines, "\n")))
	if parsed.fault != nil {
		parsed.fault.Message = "the template's output is not valid YAML: " + parsed.fault.Message
		return parsed.fault
	}
	for _, root := range parsed.documents {
		if root.Kind() != document.Mapping {
			return root.MaskedProblem("the template's output has a document that is not a mapping",
				"check the indentation, and the text outside its actions")
		}
	}
	if len(parsed.documents) == 1 {
		if field := namedField(parsed.root, reason); !field.IsNull() {
			return field.MaskedProblem("", "")
		}
	}
	return nil
}

func (r *Rendering) fail(p *problem.Problem) {
	failure := *p // a chart's faults are shared by its releases
	failure.Rule, failure.Build = cmp.Or(p.Rule, Rule), r.Title
	r.Problems = append(r.Problems, &failure)
}

// needValue takes a value that the chart demands. Only a deployer has to give them all.
func (r *Rendering) needValue(p *problem.Problem, reason string) {
	if r.deployer != nil && !r.HasUnknownValues {
		r.fail(p)
	} else {
		reason = "it needs a value: " + reason
		r.NotRendered = min(cmp.Or(r.NotRendered, reason), reason) // Helm lists several in no fixed order
	}
}

// failUnlessValuesAreUnknown takes a failure that other values may mend.
func (r *Rendering) failUnlessValuesAreUnknown(p *problem.Problem) {
	if r.HasUnknownValues {
		r.NotRendered = "some of its values are not in the repository, and without them " + p.Message
	} else {
		r.fail(p)
		r.dependsOnValues = true
	}
}

// oneLine makes Helm's text fit for a line of a report.
func oneLine(text string) string {
	const most = 300
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most]) + "..."
	}
	return string(letters)
}
