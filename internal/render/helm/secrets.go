package helm

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/secret"
)

// This file finds the values that a message about a release must not show.

func (r *Release) eachValue(visit func(document.Node)) {
	for _, layer := range r.layers() {
		eachValue(layer.root, visit)
	}
	for _, parameter := range r.Parameters {
		eachValue(parameter.At, visit)
	}
}

func isCredential(n document.Node) bool {
	return n.Document().MayBeCredential(n.Offset(), n.Offset()+len(n.Bytes()))
}

// credentials returns the passwords and the like, and all that a private file has. A template may put them anywhere.
func (r *Release) credentials() *secret.Values {
	values := &secret.Values{}
	r.eachValue(func(n document.Node) {
		if isCredential(n) {
			values.AddSuspect(n.Text())
		} else {
			values.AddPublic(n.Text())
		}
	})
	return values
}

// fromHelm makes Helm's own text fit for a line of a report. Helm and the chart's "fail" may quote any value, and
// any may be meant for a Secret. So only those stay that the chart's templates or schema have too.
func (r *Rendering) fromHelm(text string) string {
	if r.hidden == nil {
		r.hidden = r.allValues()
	}
	const most = 300
	letters := []rune(strings.Join(strings.Fields(r.hidden.Replace(text, problem.Hidden)), " "))
	if len(letters) > most {
		return string(letters[:most]) + "..."
	}
	return string(letters)
}

func (r *Rendering) allValues() *secret.Values {
	public := slices.Concat(r.templatesOf(r.Chart).texts,
		[][]byte{r.Chart.metadata.text, r.Chart.read(filepath.Join(r.Chart.Folder, valuesSchema))})
	values := &secret.Values{}
	r.eachValue(func(n document.Node) {
		hasIt := func(text []byte) bool { return bytes.Contains(text, n.Bytes()) }
		if !isCredential(n) && strings.Contains(r.failure, n.Text()) && slices.ContainsFunc(public, hasIt) {
			values.AddPublic(n.Text())
		} else {
			values.Add(n.Text())
		}
	})
	for _, layer := range r.layers() {
		if layer.root.IsNull() {
			continue
		}
		for n := range layer.root.Scalars() { // a key is no secret for being part of some value
			values.AddPublic(n.Text())
		}
	}
	return values
}
