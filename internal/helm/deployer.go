package helm

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
)

// Repository is what a deployer may refer to. A deployer is an Argo CD Application or a Flux HelmRelease.
type Repository interface {
	// Origin leads a node of a built object back to a file.
	Origin(document.Node) document.Node
	// LocalTop returns the top folder of a source, if that is this repository. The source is a repoURL, or
	// the "Kind/name" of a sourceRef, and path is where the deployer expects its chart in that.
	LocalTop(source string, path document.Node) (folder string, isLocal bool)
	// ConfigMap returns the one that a deployer means by a name, or the zero Node.
	ConfigMap(deployer document.Node, name string) document.Node
	// MayBePatched reports whether something that was not built may yet change a deployer.
	MayBePatched(deployer document.Node) bool
	// Shown returns an absolute path as a message gives it.
	Shown(path string) string
}

type deployer struct {
	Repository
	root document.Node
}

// problem returns an error at the source of a node, or of the deployer's name for the zero Node.
func (d *deployer) problem(n document.Node, message, hint string) *problem.Problem {
	p := d.Origin(cmp.Or(n, d.root.Get("metadata", "name"), d.root)).MaskedProblem(message, hint)
	p.File = d.Shown(p.File)
	return p
}

// Deployed returns the releases that an Application or a HelmRelease makes of the repository's charts.
func Deployed(root document.Node, repository Repository) []*Release {
	d := &deployer{repository, root}
	if root.Get("kind").Is("Application") {
		return d.argoReleases()
	}
	return d.fluxReleases()
}

// newRelease returns nil unless a path within the root holds a chart.
func (d *deployer) newRelease(purpose Purpose, root, path string) *Release {
	folder := filepath.Join(root, filepath.FromSlash(path))
	if !isWithin(root, folder) || !IsChart(folder) {
		return nil
	}
	folder = d.Shown(folder)
	name := d.root.Get("kind").Text() + " " + d.root.Get("metadata", "name").Text()
	return &Release{
		Chart: Open(folder), Title: folder + " with the values of the " + name, Purpose: purpose,
		Files: []string{d.problem(document.Node{}, "", "").File}, HasUnknownValues: d.MayBePatched(d.root), deployer: d,
	}
}

func isWithin(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

// addFile adds a values file that the deployer names at a node.
func (r *Release) addFile(root, path string, at document.Node, isOptional bool) {
	_, err := os.Stat(path)
	shown := r.deployer.Shown(path)
	r.Files = append(r.Files, shown)
	switch {
	case hasVariable(at.Text()):
		r.HasUnknownValues = true
	case err == nil && isWithin(root, path):
		r.add(readFile(shown))
	case !isOptional:
		r.add(file{fault: r.deployer.problem(at, "there is no values file "+problem.Quote(shown)+" in this repository",
			"correct the path, or add the file")})
	}
}

// addTree adds values that the deployer holds as a mapping.
func (r *Release) addTree(values document.Node) {
	if !values.IsNull() {
		locate := func(n document.Node) *problem.Problem { return r.deployer.problem(n, "", "") }
		r.add(file{text: emit.JSON(nil, values), root: values, locate: locate})
	}
}

// addText adds values that an object holds as a string of YAML.
func (r *Release) addText(text document.Node) {
	if text.Text() == "" {
		return
	}
	r.Files = append(r.Files, r.deployer.problem(text, "", "").File)
	values := parseFile("", []byte(text.Text()))
	atLine := func(line int) *problem.Problem {
		p := r.deployer.problem(text, "", "")
		if line > 0 && isLiteralBlock(r.deployer.Origin(text)) {
			p.Line, p.Column, p.Excerpt = p.Line+line, 1, problem.Excerpt{}
		}
		return p
	}
	values.locate = func(n document.Node) *problem.Problem {
		if n.Kind() == document.Missing {
			return atLine(0)
		}
		return atLine(n.Place().Line)
	}
	if fault := values.fault; fault != nil {
		values.fault = atLine(fault.Line)
		values.fault.Message, values.fault.Hint = "these values are not valid YAML: "+fault.Message, fault.Hint
	}
	r.add(values)
}

// isLiteralBlock reports whether the lines of a string follow its place, one for one.
func isLiteralBlock(n document.Node) bool {
	return bytes.HasPrefix(n.Document().Text[n.Offset():], []byte("|"))
}

func (r *Release) add(values file) {
	if !values.root.Get("sops").IsNull() { // the values are encrypted
		r.HasUnknownValues = true
		return
	}
	r.HasUnknownValues = r.HasUnknownValues || hasVariable(string(values.text))
	r.values = append(r.values, values)
}

func hasVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$ARGOCD_")
}

// setName leaves out a name or a namespace that is not known.
func (r *Release) setName(name, namespace string) {
	if !hasVariable(name) {
		r.name = name
	}
	if !hasVariable(namespace) {
		r.namespace = namespace
	}
}
