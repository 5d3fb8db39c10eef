package appset

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"yamlsplit/internal/pattern"
)

// renderer fills in the strings of a template, in Argo CD's flat syntax or in Go's.
type renderer struct {
	isGo    bool
	options []string
	base    *template.Template
	parsed  map[string]*template.Template
}

func newRenderer(isGo bool, options []string) renderer {
	functions := sprig.GenericFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	functions["normalize"] = normalize
	functions["slugify"] = slugify
	functions["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	functions["fromYaml"] = func(text string) (o object, err error) {
		err = yaml.Unmarshal([]byte(text), &o)
		return o, err
	}
	functions["fromYamlArray"] = func(text string) (list []any, err error) {
		err = yaml.Unmarshal([]byte(text), &list)
		return list, err
	}
	return renderer{isGo, options, template.New("").Funcs(functions), map[string]*template.Template{}}
}

var (
	notInName = pattern.Lazy(`[^-a-z0-9.]`)
	notInSlug = pattern.Lazy(`[^a-z0-9]+`)
	flatTag   = pattern.Lazy(`\{\{(.*?)\}\}`)
	// Go's errors begin with the template's name, which is empty, and a place within the one string.
	errorPlace = pattern.Lazy(`^template: :[\d:]* ?(executing "" )?`)
)

func normalize(name string) string {
	const longest = 253
	name = notInName().ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes an optional length, and whether to cut only between words, before the name.
func slugify(args ...any) string {
	longest, keepsWords, name := 50, true, ""
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			longest = max(arg, 0)
		case bool:
			keepsWords = arg
		case string:
			name = strings.Trim(notInSlug().ReplaceAllString(normalize(arg), "-"), "-")
		}
	}
	if len(name) <= longest {
		return name
	}
	if dash := strings.LastIndex(name[:longest+1], "-"); keepsWords && dash > 0 {
		return name[:dash]
	}
	return strings.TrimRight(name[:longest], "-")
}

// renderAll renders each string and each key on its own. With no parameters, nothing is rendered.
func (r *renderer) renderAll(value any, parameters object) (any, error) {
	switch value := value.(type) {
	case string:
		return r.render(value, parameters)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			var err error
			if list[i], err = r.renderAll(item, parameters); err != nil {
				return nil, below(err, strconv.Itoa(i))
			}
		}
		return list, nil
	case object:
		rendered := make(object, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, err := r.render(key, parameters)
			if err == nil {
				rendered[name], err = r.renderAll(value[key], parameters)
			}
			if err != nil {
				return nil, below(err, key)
			}
		}
		return rendered, nil
	}
	return value, nil
}

func (r *renderer) render(text string, parameters object) (string, error) {
	if len(parameters) == 0 || !strings.Contains(text, "{{") {
		return text, nil
	}
	if !r.isGo {
		return flatTag().ReplaceAllStringFunc(text, func(tag string) string {
			if value, isText := parameters[strings.TrimSpace(tag[2:len(tag)-2])].(string); isText {
				return value
			}
			return tag
		}), nil
	}
	var rendered strings.Builder
	t, err := r.parse(text)
	if err == nil {
		err = t.Execute(&rendered, parameters)
	}
	if err != nil {
		return "", errors.New(errorPlace().ReplaceAllString(err.Error(), ""))
	}
	return rendered.String(), nil
}

var knownOption = pattern.Lazy(`^missingkey=(default|invalid|zero|error)$`)

func (r *renderer) parse(text string) (t *template.Template, err error) {
	if r.parsed[text] != nil {
		return r.parsed[text], nil
	}
	t = template.Must(r.base.Clone())
	for _, option := range r.options {
		if !knownOption().MatchString(option) {
			return nil, fmt.Errorf("goTemplateOptions has %q, which Go does not know", option)
		}
		t.Option(option)
	}
	r.parsed[text], err = t.Parse(text)
	return r.parsed[text], err
}

func (r *renderer) renderPatch(patch string, parameters object) (changes object, err error) {
	text, err := r.render(patch, parameters)
	if err == nil && yaml.Unmarshal([]byte(text), &changes) != nil {
		err = errors.New("once it is rendered, the templatePatch is not a mapping in YAML")
	}
	return changes, err
}

// isUnfinished reports whether an Application, as JSON, shows a parameter that was missing.
func isUnfinished(text []byte) bool {
	return bytes.Contains(text, []byte(`\u003cno value\u003e`)) || missingMetadata().Match(text)
}

var missingMetadata = pattern.Lazy(`\{\{ *metadata\.`)
