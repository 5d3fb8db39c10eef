package helm

import (
	"bytes"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/schema"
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

// withholdCopiedSecrets leaves out the values into which a build has copied a secret.
func (r *Release) withholdCopiedSecrets() {
	isCopied := func(text string) bool {
		return slices.ContainsFunc(r.From, func(o *render.Output) bool { return o.HasSecretIn(text) })
	}
	count := len(r.Values) + len(r.Parameters)
	r.Values = slices.DeleteFunc(r.Values, func(v Values) bool { return isCopied(string(v.text)) })
	r.Parameters = slices.DeleteFunc(r.Parameters, func(p Parameter) bool { return isCopied(p.At.Text()) })
	r.HasUnknownValues = r.HasUnknownValues || len(r.Values)+len(r.Parameters) < count
}

// credentials returns the passwords and the like, and the values that the chart puts in a Secret. A template may put
// them anywhere else too. What a template has as it stands is no secret, nor is the name or kind of anything.
func (r *Rendering) credentials() *secret.Values {
	inSecrets := r.secretData()
	values := &secret.Values{}
	r.eachValue(func(n document.Node) {
		const shortest = 8
		isSecret := isCredential(n) || len(n.Bytes()) >= shortest && (inSecrets[n.Text()] || r.lacksSecret)
		hasIt := func(text []byte) bool { return bytes.Contains(text, n.Bytes()) }
		if !isSecret || n.Key().Is("kind") || slices.ContainsFunc(r.templatesOf(r.Chart).texts, hasIt) {
			values.AddPublic(n.Text())
			return
		}
		values.AddSuspect(n.Text())
		values.AddSuspect(base64.StdEncoding.EncodeToString(n.Bytes()))
	})
	return values
}

// secretData returns the values of the Secrets that the chart writes. A dependency that it lacks may write any of its
// values, less the names, into one.
func (r *Rendering) secretData() map[string]bool {
	data := map[string]bool{}
	for _, entry := range r.withoutEntries {
		for _, layer := range r.layers() {
			eachValue(layer.root.Get(dependencyKey(entry)), func(n document.Node) {
				data[n.Text()] = data[n.Text()] || !isName(n)
			})
		}
	}
	if r.Output == nil {
		return data
	}
	for _, o := range r.Output.Objects("Secret") {
		for _, value := range o.Root.Get("stringData").Pairs() {
			data[value.Text()] = true
		}
		for _, value := range o.Root.Get("data").Pairs() {
			decoded, _ := base64.StdEncoding.DecodeString(value.Text()) // the template may have forgotten to encode it
			data[string(decoded)] = true
			data[value.Text()] = true
		}
	}
	return data
}

// isName reports whether a value is surely a name. With a digit it may be a token, unless its key says otherwise.
func isName(n document.Node) bool {
	return schema.IsSubdomain(n.Text()) &&
		(!strings.ContainsAny(n.Text(), "0123456789") || strings.Contains(strings.ToLower(n.Key().Text()), "name"))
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
		if isCredential(n) {
			addParts(values, n.Text(), r.failure)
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

var longWord = pattern.Lazy(`[\pL\d_]{6,}`)

// addParts adds the words of a text that a template may have cut from a credential, in any case.
func addParts(values *secret.Values, credential, text string) {
	for _, word := range longWord().FindAllString(text, -1) {
		if strings.Contains(strings.ToLower(credential), strings.ToLower(word)) {
			values.Add(word)
		}
	}
}
