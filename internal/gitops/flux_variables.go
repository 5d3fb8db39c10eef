package gitops

import (
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// Variables are those that a Flux Kustomization substitutes. One whose value is not known has itself for a value.
type Variables struct {
	Values map[string]string
	// IsOpen is set if a ConfigMap or Secret that is not in the repository may define any other.
	IsOpen bool

	declared []string // all that the repository names, even where an object that is not here may replace them
	isAlways bool
	isStrict func() bool
}

func unknownValue(name string) string { return "${" + name + "}" }

var identifier = pattern.Lazy(`^[_[:alpha:]][_[:alnum:]]*$`)

func (r *Reader) variablesOf(d *Deployment) *Variables {
	postBuild := d.Owner.spec().Get("postBuild")
	v := &Variables{
		Values: map[string]string{}, isAlways: postBuild.Get("substituteStrategy").Is("Always"),
		isStrict: func() bool { return r.failsOnUnsetVariable(d.Owner) },
	}
	for reference := range postBuild.Get("substituteFrom").Items() {
		r.addHolder(v, d, r.referent(d.Owner, d.take(reference)))
	}
	for key, value := range postBuild.Get("substitute").Pairs() {
		v.set(d, key, r.publicValue(key, d.take(value)))
		if value.Kind() == document.Number || value.Kind() == document.Bool {
			message := "Flux's variables must be strings, and " + problem.Quote(key.Text()) + " is " +
				value.Kind().String()
			d.Problems = append(d.Problems,
				value.Problem(message, "put the value in quotes").Under(problem.FieldType, problem.NeedsQuotes))
		}
	}
	return v
}

// addHolder takes a ConfigMap or a Secret, or nil for one that is not in the repository.
func (r *Reader) addHolder(v *Variables, d *Deployment, holder *Object) {
	// An empty one is filled in by a controller or by hand. A later entry wins, even if its values cannot be seen.
	if holder == nil || holder.Root.Get("data").Len()+holder.Root.Get("stringData").Len() == 0 {
		v.IsOpen = true
		clear(v.Values)
		return
	}
	d.take(holder.Root.FirstKey())
	for _, field := range []string{"data", "stringData"} {
		for key, value := range holder.Root.Get(field).Pairs() {
			if holder.IsSecret() || holder.IsEncrypted() { // a finding must not show it
				v.set(d, key, unknownValue(key.Text()))
			} else {
				v.set(d, key, r.publicValue(key, d.take(value)))
			}
		}
	}
}

// publicValue makes a variable unknown if a build has copied a secret into it. Flux can cut and change a value at will.
func (r *Reader) publicValue(key, value document.Node) string {
	if value.Document().IsPrivate || r.outputs.Of(value).HasSecretIn(value.Text()) {
		return unknownValue(key.Text())
	}
	return value.Text()
}

func (v *Variables) set(d *Deployment, key document.Node, value string) {
	if !identifier().Match(key.Bytes()) {
		d.fail(key, problem.BuildError, problem.Quote(key.Text())+" is not a valid name for a variable of Flux's",
			`use only letters, digits and "_", with no digit first`)
		return
	}
	v.declared = append(v.declared, key.Text())
	v.Values[key.Text()] = strings.ReplaceAll(value, "\n", "")
}

func (v *Variables) isActive() bool { return len(v.Values) > 0 || v.IsOpen || v.isAlways }

// HasUnknown reports whether a variable may be left after the substitution.
func (v *Variables) HasUnknown() bool {
	for _, value := range v.Values {
		if strings.Contains(value, "${") {
			return true
		}
	}
	return v.IsOpen
}

func (v *Variables) lookUp(name string) (value string, isDefined bool) {
	value, isDefined = v.Values[name]
	if !isDefined && v.IsOpen {
		return unknownValue(name), true
	}
	return value, isDefined
}

var expression = pattern.Lazy(`(\$+)\{#?(\w+)[^{}]*\}`)

// withoutOperators makes ${NAME} of the likes of ${NAME:0:8} where the value is not known, since they would cut its
// mark.
func (v *Variables) withoutOperators(text string) string {
	return expression().ReplaceAllStringFunc(text, func(written string) string {
		match := expression().FindStringSubmatch(written)
		isEscaped := len(match[1])%2 == 0
		if value, _ := v.lookUp(match[2]); isEscaped || !strings.Contains(value, "${") {
			return written
		}
		return match[1] + "{" + match[2] + "}"
	})
}
