package naming

import (
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// KubectlProvider is the value of --key for the keys of kubectl_file_documents.
const KubectlProvider = "kubectl-provider"

// Keyer gives objects their keys. The zero Keyer gives the default ones.
type Keyer struct {
	template *template.Template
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

// Key returns the object's key, or "" if it is to be Numbered.
func (k Keyer) Key(o *kube.Object) (string, *problem.Problem) {
	switch {
	case k.template != nil:
		key, fault := render(k.template, o)
		if !o.IsNamed() && !hasLetterOrDigit(key) {
			key = ""
		} else if key == "" && fault == nil {
			fault = o.Root.Problem("--key is empty for "+o.Key(),
				`give the template a "default" for what this document lacks`)
		}
		return key, fault
	case k.provider && o.IsKubernetes() && (o.IsNamed() || o.IsList()):
		return providerKey(o), nil
	}
	return o.Key(), nil
}

// Numbered returns the key of the run's nth document, for one that has no other.
func Numbered(n int) string { return "document-" + strconv.Itoa(n) }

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
