package helm

import (
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// This file finds the value for which a pulled chart does not render, by rendering it without some.

const correctValues = "correct the values for this version of the chart"

// moveFailures takes the problems that stand in a pulled chart, or in its output, to the user's repository.
func (r *Rendering) moveFailures(output *render.Output) {
	isForVersion := strings.HasPrefix(r.failure, kubeVersionFailure)
	findCause := sync.OnceValue(r.causeOfFailure)
	for _, p := range r.Problems {
		template, isPulled := r.pulledTemplateAt(p.Place, output)
		if !isPulled {
			continue
		}
		spot := r.nameSpot(template)
		p.Hint = correctValues
		if isForVersion {
			p.Hint = "take another version of the chart, or give the cluster's version with --kubernetes-version"
		} else if cause := findCause(); cause.Kind() != document.Missing {
			spot = render.At(cause)
			spot.Template = template
			spot.IsSecret = true
			p.Traits &^= problem.FromValues
		}
		moved := spot.Problem("", "")
		p.Place = moved.Place
		p.Excerpt = moved.Excerpt
		p.Source = moved.Source
		p.IsSecret = moved.IsSecret
		p.Traits |= moved.Traits
	}
}

// pulledTemplateAt returns the name of the file that a place is in, if that is part of a pulled chart.
func (r *Rendering) pulledTemplateAt(at problem.Place, output *render.Output) (name string, isPulled bool) {
	if at.File == output.Name {
		p, _ := r.partAt(at.Line)
		if p == nil {
			return "", r.Chart.IsPulled()
		}
		owner, _, _ := r.Chart.find(p.name)
		return p.name, owner.IsPulled()
	}
	for _, file := range r.Chart.contents().files {
		if file.target == at.File && file.isPulled {
			return r.Chart.Name() + "/" + file.name, true
		}
	}
	return "", r.Chart.IsPulled() && strings.HasPrefix(at.File, r.Chart.Folder)
}

// causeOfFailure returns the innermost value without which the chart renders, or its key, or else the zero Node.
func (r *Rendering) causeOfFailure() document.Node {
	const mostTries = 60
	tries := 0
	for i, values := range slices.Backward(r.Values) {
		if values.isPulled {
			continue
		}
		cures := func(n document.Node) bool {
			tries++
			return tries <= mostTries && r.rendersWith(i, emit.JSON(nil, values.root.Without([]document.Node{n})))
		}
		// Other values may need all that is around the cause, so those that the message quotes are tried alone.
		var cause document.Node
		for suspects := append(r.quotedValues(values.root), r.suspects(values.root)...); ; {
			found := slices.IndexFunc(suspects, cures)
			if found < 0 {
				break
			}
			cause = suspects[found]
			suspects = r.suspects(cause)
		}
		if cause.Len() > 0 {
			return keyOr(values.root, cause)
		} else if cause.Kind() != document.Missing {
			return cause
		}
	}
	return document.Node{}
}

func (r *Rendering) quotedValues(root document.Node) (found []document.Node) {
	const most = 10
	eachValue(root, func(n document.Node) {
		if strings.Contains(r.failure, `"`+n.Text()+`"`) || strings.Contains(r.failure, "'"+n.Text()+"'") {
			found = append(found, n)
		}
	})
	return found[:min(len(found), most)]
}

// suspects returns the values in a collection. Those that Helm's message names come first.
func (r *Rendering) suspects(n document.Node) []document.Node {
	var named, others []document.Node
	for key, value := range n.Pairs() {
		if strings.Contains(r.failure, key.Text()) {
			named = append(named, value)
		} else {
			others = append(others, value)
		}
	}
	return slices.Concat(named, others, slices.Collect(n.Items()))
}

func (r *Rendering) rendersWith(layer int, text []byte) bool {
	j := r.job()
	j.values[layer] = text
	a, err := r.renderer.start(j, r.Chart, r.Title)()
	return err == nil && a.failure == ""
}
