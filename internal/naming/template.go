// Package naming owns the names that documents get: keys, the user's
// templates, and file names that work on every system.
package naming

import (
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// value is a document's value as text/template needs it: a map, a slice, a
// string, a bool, an int64, a float64 or nil.
type value = any

// userTemplate is the value of --key or --template.
type userTemplate struct {
	*template.Template
	// These are set if it may call the function of that name.
	usesSource, usesNumber bool
	// makesFolders is set if the slashes in source are to count as the user's own.
	makesFolders bool
}

func parseTemplate(flag, text string) (*userTemplate, error) {
	t := &userTemplate{usesSource: strings.Contains(text, "source"), usesNumber: strings.Contains(text, "number")}
	parsed, err := template.New(flag).Funcs(functions()).Funcs(t.objectFunctions(nil)).Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", flag, templateError(flag, err))
	}
	t.Template = parsed
	return t, nil
}

// objectFunctions are the functions that say where an object stands in the input.
func (t *userTemplate) objectFunctions(o *kube.Object) template.FuncMap {
	return template.FuncMap{
		"number": func() int { return o.Number },
		"source": func() string {
			if t.makesFolders {
				return marked(o.Document().Source())
			}
			return o.Document().Source()
		},
	}
}

// templateError drops the template's name from the front of an error.
func templateError(name string, err error) string {
	message := strings.TrimPrefix(err.Error(), "template: "+name+":")
	return strings.TrimLeft(strings.Replace(message, fmt.Sprintf("executing %q ", name), "", 1), "0123456789: ")
}

var withoutGaps = strings.NewReplacer("<no value>", "", "\n", "")

// render runs the template on an object, whose value is dot. Missing fields are empty.
func (t *userTemplate) render(o *kube.Object, dot value) (string, *problem.Problem) {
	bound := t.Template
	if t.usesSource || t.usesNumber { // the workers share the template, so each object gets a copy
		bound = template.Must(t.Clone()).Funcs(t.objectFunctions(o))
	}
	var out strings.Builder
	if err := bound.Execute(&out, dot); err != nil {
		message := templateError(t.Name(), err)
		if o.Document().MayHoldSecret() {
			message, _, _ = strings.Cut(message, ": ") // the rest may quote a value
		}
		return "", o.Root.Problem(t.Name()+" fails on this document "+message,
			`use "default" or "indexOrEmpty" for what some documents lack, or leave those out with -s or --exclude`)
	}
	return strings.TrimSpace(withoutGaps.Replace(out.String())), nil
}

func toValue(n document.Node) value {
	switch n.Kind() {
	case document.Mapping:
		m := make(map[string]value, n.Len())
		for key, v := range n.Pairs() {
			if !v.IsNull() { // a path through a missing key is empty; one through nil would fail
				m[withoutOwnSlash(key.Text())] = toValue(v)
			}
		}
		return m
	case document.Sequence:
		items := make([]value, 0, n.Len())
		for item := range n.Items() {
			items = append(items, toValue(item))
		}
		return items
	case document.Bool:
		return n.Is("true")
	case document.Number:
		if i, err := strconv.ParseInt(n.Text(), 10, 64); err == nil {
			return i
		}
		if f, err := strconv.ParseFloat(n.Text(), 64); err == nil && strings.ContainsAny(n.Text(), ".eE") {
			return f
		}
		return n.Text()
	case document.String:
		return withoutOwnSlash(n.Text())
	default:
		return nil
	}
}
