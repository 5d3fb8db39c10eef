package location

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
)

// folderLayout is where a catalogue keeps a schema.
const folderLayout = "/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

// Kind is one version of a kind.
type Kind struct{ Group, Version, Name string }

// fields are what a template may use: those of kubeconform, then those of flux-schema.
type fields struct {
	Group, ResourceKind, ResourceAPIVersion, KindSuffix string
	NormalizedKubernetesVersion, StrictSuffix           string

	Kind, Version, GroupPrefix string
}

// pattern turns a kind into a path or a URL.
type pattern struct {
	template          *template.Template
	kubernetesVersion string // as kubeconform spells it
}

func newPattern(text, kubernetesVersion string) (pattern, error) {
	if !strings.Contains(text, "{{") && !strings.HasSuffix(text, ".json") {
		text = strings.TrimRight(text, "/") + folderLayout
	}
	t, err := template.New("").Parse(text)
	if err != nil && IsURL(text) { // the error may quote the password
		return pattern{}, errors.New("it is not a valid template; check its {{ and }}, and percent-encode its password")
	}
	if err != nil {
		return pattern{}, fmt.Errorf("it is not a valid template: %w", err)
	}
	p := pattern{t, normalise(kubernetesVersion)}
	if _, err := p.fill(Kind{}); err != nil {
		return pattern{}, errors.New("its fields may be .Group, .ResourceKind, .ResourceAPIVersion, .KindSuffix, " +
			".NormalizedKubernetesVersion, .StrictSuffix, .Kind, .Version and .GroupPrefix")
	}
	return p, nil
}

// normalise turns 1.34 into v1.34.0. No version is "master", as in kubeconform.
func normalise(version string) string {
	if version == "" {
		return "master"
	}
	version, _, _ = strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	if strings.Count(version, ".") == 1 {
		version += ".0"
	}
	return "v" + strings.TrimPrefix(version, "v")
}

func (p pattern) fill(kind Kind) (string, error) {
	name := strings.ToLower(kind.Name)
	prefix, _, _ := strings.Cut(kind.Group, ".")
	var text strings.Builder
	err := p.template.Execute(&text, fields{
		Group: kind.Group, ResourceKind: name, ResourceAPIVersion: kind.Version,
		KindSuffix: "-" + prefix + "-" + kind.Version, NormalizedKubernetesVersion: p.kubernetesVersion,
		StrictSuffix: "-strict", Kind: name, Version: kind.Version, GroupPrefix: prefix,
	})
	return text.String(), err
}

// wildcard stands for a part of a kind that is not known. No name has it.
const wildcard = "\x00"

// fixedStart returns what every path or URL begins with, and whether anything follows it.
func (p pattern) fixedStart() (start string, varies bool) {
	text, _ := p.fill(Kind{wildcard, wildcard, wildcard}) // newPattern has tried the template
	start, _, varies = strings.Cut(text, wildcard)
	return start, varies
}
