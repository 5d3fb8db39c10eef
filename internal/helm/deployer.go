package helm

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
)

// Object is a Kubernetes object of the repository, as it is written or as it was built.
type Object struct {
	Root document.Node
	// Locate moves a problem in a built object to its source. It is nil for an object that is as written.
	Locate func(*problem.Problem)
}

// problem returns an error at a node, or at the object's name for the zero Node.
func (o *Object) problem(n document.Node, message, hint string) *problem.Problem {
	p := cmp.Or(n, o.Root.Get("metadata", "name"), o.Root).MaskedProblem(message, hint)
	if o.Locate != nil {
		o.Locate(p)
	}
	return p
}

// Repository is what deployers may refer to.
type Repository interface {
	// ArgoRoot returns the local folder for the repoURL of an Application, if that is this repository.
	ArgoRoot(url string) (folder string, isLocal bool)
	// FluxRoot is the same for the sourceRef of a HelmRelease in a namespace.
	FluxRoot(sourceRef document.Node, namespace string) (folder string, isLocal bool)
	// ConfigMap returns the ConfigMap that a deployer means by a name, or nil.
	ConfigMap(name string) *Object
}

// IsDeployer reports whether objects of a kind deploy charts.
func IsDeployer(group, kind string) bool {
	return group == "argoproj.io" && kind == "Application" || group == "helm.toolkit.fluxcd.io" && kind == "HelmRelease"
}

// Deployed returns the releases that an Application or a HelmRelease makes of the repository's charts.
func Deployed(deployer *Object, repository Repository) []*Release {
	if deployer.Root.Get("kind").Is("Application") {
		return argoReleases(deployer, repository)
	}
	return fluxReleases(deployer, repository)
}

// newRelease returns nil unless a path within the root holds a chart.
func newRelease(deployer *Object, root, path string) *Release {
	folder := filepath.Join(root, filepath.FromSlash(path))
	if !isWithin(root, folder) || !IsChart(folder) {
		return nil
	}
	name := deployer.Root.Get("kind").Text() + " " + deployer.Root.Get("metadata", "name").Text()
	return &Release{Chart: Open(folder), Title: folder + " with the values of " + name, deployer: deployer}
}

func isWithin(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

// addFile adds a values file that the deployer names at a node.
func (r *Release) addFile(root, path string, at document.Node, isOptional bool) {
	_, err := os.Stat(path)
	switch {
	case hasVariable(at.Text()):
		r.hasUnknownValues = true
	case err == nil && isWithin(root, path):
		r.add(readFile(path))
	case !isOptional:
		r.add(file{fault: r.deployer.problem(at, "there is no values file "+problem.Quote(path)+" in this repository",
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
func (r *Release) addText(holder *Object, text document.Node) {
	if text.Text() == "" {
		return
	}
	values := parseFile("", []byte(text.Text()))
	atLine := func(line int) *problem.Problem {
		p := holder.problem(text, "", "")
		if line > 0 && opensLiteralBlock(p.Place) {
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

// opensLiteralBlock reports whether the lines of a string follow its place, one for one.
func opensLiteralBlock(place problem.Place) bool {
	lines := strings.SplitN(string(readOrigin(place.File).Text), "\n", place.Line+1)
	return place.Line > 0 && len(lines) > place.Line &&
		strings.HasSuffix(strings.TrimRight(lines[place.Line-1], "-+ \r"), "|")
}

func (r *Release) add(values file) {
	if !values.root.Get("sops").IsNull() { // the values are encrypted
		r.hasUnknownValues = true
		return
	}
	r.hasUnknownValues = r.hasUnknownValues || hasVariable(string(values.text))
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
