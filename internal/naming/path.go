package naming

import (
	"errors"
	"path"
	"slices"
	"strings"
	"text/template"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// PathTemplate is the user's template for file names.
type PathTemplate struct {
	template *userTemplate
	hashes   bool // it may call sha1sum or sha256sum
}

// NewPathTemplate reads the value of --template.
func NewPathTemplate(text string) (*PathTemplate, error) {
	if slices.Contains(strings.Split(text, "/"), "..") {
		return nil, errors.New(`--template must stay inside the output folder: it cannot go through ".."`)
	}
	t, err := parseTemplate("--template", text)
	if err != nil {
		return nil, err
	}
	t.makesFolders = true
	t.Funcs(template.FuncMap{
		unmarkFunction: unmarkedValue,
		"env":          func(name value) string { return marked(env(name)) },
	})
	for _, part := range t.Templates() {
		markSlashes(part.Root)
	}
	return &PathTemplate{t, strings.Contains(text, "sha1sum") || strings.Contains(text, "sha256sum")}, nil
}

// NeedsNumber reports whether Path reads the object's Number. A nil PathTemplate does not.
func (t *PathTemplate) NeedsNumber() bool { return t != nil && t.template.usesNumber }

// Path returns a portable relative path with forward slashes, or "" for a
// document that has none of the template's fields and is to be Numbered.
func (t *PathTemplate) Path(o *kube.Object) (string, *problem.Problem) {
	var dot value
	if t.hashes {
		dot = asKubectlSliceReads(o)
	} else {
		dot = toValue(o.Root)
	}
	rendered, prob := t.template.render(o, dot)
	if prob != nil {
		return "", prob
	}
	parts := strings.Split(rendered, ownSlash)
	name := parts[len(parts)-1]
	switch stem := strings.TrimSuffix(name, path.Ext(name)); {
	case !o.IsNamed() && !hasLetterOrDigit(stem):
		return "", nil
	case stem == "":
		return "", o.Root.Problem("--template gives "+o.Key()+" an empty file name",
			`give the template a "default" for what this document lacks`)
	}
	var portable []string
	for i, part := range parts {
		if part != "" && (part != "." || i == len(parts)-1) {
			portable = append(portable, Portable(part))
		}
	}
	return strings.Join(portable, "/"), nil
}
