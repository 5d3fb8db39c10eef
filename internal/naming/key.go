package naming

import (
	"fmt"
	"strconv"
	"strings"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// KubectlProvider is the value of --key for the keys of kubectl_file_documents.
const KubectlProvider = "kubectl-provider"

// Keyer gives objects their keys. The zero Keyer gives the default ones.
type Keyer struct {
	template *userTemplate
	provider bool
}

// NewKeyer reads the value of --key.
func NewKeyer(text string) (Keyer, error) {
	if text == "" || text == KubectlProvider {
		return Keyer{provider: text != ""}, nil
	}
	if !strings.Contains(text, "{{") {
		return Keyer{}, fmt.Errorf("--key takes %s or a template such as '{{.kind}}--{{.metadata.name}}', not %q",
			KubectlProvider, text)
	}
	t, err := parseTemplate("--key", text)
	return Keyer{template: t}, err
}

// IsProvider reports whether the keys are those of kubectl_file_documents.
func (k Keyer) IsProvider() bool { return k.provider }

// NeedsNumber reports whether Key reads the object's Number.
func (k Keyer) NeedsNumber() bool { return k.template != nil && k.template.usesNumber }

// Key returns the object's key, or "" if it is to be Numbered.
func (k Keyer) Key(o *kube.Object) (string, *problem.Problem) {
	switch {
	case k.template != nil:
		return k.templateKey(o)
	case k.provider && o.IsKubernetes() && (o.IsNamed() || o.IsList()):
		return providerKey(o), nil
	}
	return o.Key(), nil
}

func (k Keyer) templateKey(o *kube.Object) (string, *problem.Problem) {
	const hint = `check the names of its fields, or give the template a "default" for what it lacks`
	key, prob := k.template.render(o, toValue(o.Root))
	switch {
	case prob != nil:
		return "", prob
	case key == "" && o.IsNamed():
		return "", o.Root.Problem("--key is empty for "+o.Key(), hint)
	case key == "":
		return "", o.Root.Problem("--key is empty for this document", hint)
	case !o.IsNamed() && !hasLetterOrDigit(key): // only the template's own punctuation is left
		return "", o.Root.Problem("--key has no letter or digit for this document", hint)
	}
	return key, nil
}

// Numbered returns the key of the run's nth document, for one that has no other.
func Numbered(n int) string { return "document-" + strconv.Itoa(n) }

// NullItem returns the key of the run's nth null item of an array.
func NullItem(n int) string { return "null-" + strconv.Itoa(n) }

// providerKey follows the provider's source, its naive plurals included.
func providerKey(o *kube.Object) string {
	metadata := o.Root.Get("metadata")
	if link := metadata.Get("selfLink").Text(); link != "" {
		return link
	}
	key := "/apis/" + o.APIVersion
	if o.APIVersion == "v1" {
		key = "/api/v1"
	}
	if namespace := metadata.Get("namespace").Text(); namespace != "" {
		key += "/namespaces/" + namespace
	}
	ending := "s"
	if strings.HasSuffix(o.Kind, "s") { // but not "S", as in DNS
		ending = "es"
	}
	key += "/" + strings.ToLower(o.Kind) + ending
	if o.Name == "" {
		return key
	}
	return key + "/" + o.Name
}
