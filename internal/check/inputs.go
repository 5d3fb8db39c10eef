package check

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/document"
	"yamlsplit/internal/helm"
	"yamlsplit/internal/kustomize"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
)

// input is a file, a stream or a build's output, with what is known of it before any rule runs.
type input struct {
	rule.Input
	name  string
	rank  int // its place in the report
	scope *rule.Scope

	path string // absolute; "" unless it is a file in a tree
	// use is set if a build reads the file, and isDeployed if Argo CD applies it as it stands.
	use        *kustomize.Use
	isDeployed bool
	isTestData bool
	// isCommentedOut is set if no build reads the file, and a kustomization lists it in a comment.
	isCommentedOut bool
	// isNeighbour is set if the file is read only so that those beside it can be compared with it.
	isNeighbour bool
	// isRewritten is set if variables were changed to make the file YAML.
	isRewritten bool

	build     *kustomize.Build // set for a build's output
	rendering *helm.Rendering  // set for a chart's output
}

// isWritten reports whether the input is a file or a stream, and not what kustomize or Helm made.
func (in *input) isWritten() bool { return in.build == nil && in.rendering == nil }

func (r *run) newScope() *rule.Scope {
	r.scopes = append(r.scopes, rule.NewScope(r.rules, r.Cluster))
	return r.scopes[len(r.scopes)-1]
}

func (r *run) addInput(source pipeline.Source, in *input) {
	in.name = source.Name
	in.rank = len(r.sources)
	r.sources = append(r.sources, source)
	r.inputs[source.Name] = in
	if in.path != "" {
		r.byPath[in.path] = in
	}
}

// addInputs adds the user's sources, the other files that their builds read, those builds, and the charts.
func (r *run) addInputs(sources []pipeline.Source, workers int) error {
	plain := r.newScope()
	var built kustomize.Result
	if r.Tree != nil {
		sources = r.Tree.SkipEncrypted(sources)
		r.Skipped = r.Tree.Skipped
		built = kustomize.Run(r.Tree, r.pathsOf(sources))
	}
	if built.Err != nil {
		return built.Err
	}
	for _, source := range sources {
		if r.Tree != nil && source.IsFile() {
			r.addFile(source, &input{scope: plain}, built)
		} else {
			r.addInput(source, &input{Input: rule.Input{Role: repo.Manifest}, scope: plain})
		}
	}
	if r.Tree == nil {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(built.Files)) {
		if !built.Files[path].IsData && !r.Tree.IsLeftOut(path) && !r.Tree.IsEncrypted(path) {
			r.addFile(pipeline.FromFile(r.Tree.Shown(path)), &input{scope: plain}, built)
		}
	}
	for _, path := range r.Tree.Neighbours() {
		if _, isRead := built.Files[path]; !isRead {
			r.addFile(pipeline.FromFile(r.Tree.Shown(path)), &input{scope: plain, isNeighbour: true}, built)
		}
	}
	r.Skipped = slices.DeleteFunc(slices.Clone(r.Skipped), func(s repo.Skipped) bool {
		in := r.byPath[r.Tree.Resolve(s.Path)]
		return in != nil && !in.isNeighbour
	})
	r.addBuilds(built)
	return r.addCharts(sources, built.Charts, workers)
}

func (r *run) pathsOf(sources []pipeline.Source) (paths []string) {
	for _, source := range sources {
		if source.IsFile() {
			paths = append(paths, r.Tree.Resolve(source.Name))
		}
	}
	return paths
}

// addFile gives a file its role, and adds it unless it is there already.
func (r *run) addFile(source pipeline.Source, in *input, built kustomize.Result) {
	in.path = r.Tree.Resolve(source.Name)
	if r.byPath[in.path] != nil {
		return
	}
	text := r.Tree.Read(in.path)
	if use, isRead := built.Files[in.path]; isRead {
		in.use = &use
		in.Role = repo.Text
	} else {
		in.Input = rule.Input{Role: r.Tree.Role(in.path), HasVariables: true}
		in.Folder, in.isDeployed = built.Directories[in.path]
		in.isCommentedOut = built.Commented[in.path]
		mayDefine := text == nil || bytes.Contains(text, []byte("CustomResourceDefinition")) // only then does it matter
		in.isTestData = mayDefine && !in.isDeployed && r.Tree.IsTestData(in.path)
		if !in.isDeployed && text != nil && !r.Tree.IsBesideKustomization(in.path) {
			in.Folder = filepath.Dir(in.path)
		}
		text, in.isRewritten = withReadableVariables(text)
	}
	if text != nil {
		source = source.WithText(text)
	}
	r.addInput(source, in)
}

// withReadableVariables rewrites the variables that keep a text from being YAML, as in [${PORT}].
func withReadableVariables(text []byte) (readable []byte, isRewritten bool) {
	if !placeholder.MayBreakSyntax(text) {
		return text, false
	}
	if before := countSyntaxErrors(text); before > 0 {
		if rewritten := placeholder.Rewrite(bytes.Clone(text)); countSyntaxErrors(rewritten) < before {
			return rewritten, true
		}
	}
	return text, false
}

func countSyntaxErrors(text []byte) (count int) {
	for _, p := range document.Each(text) {
		if p != nil && p.Rule == problem.Syntax {
			count++
		}
	}
	return count
}

func (r *run) addBuilds(built kustomize.Result) {
	r.PartialBuilds = built.Partial
	for _, b := range built.Builds {
		locate := func(at problem.Place) problem.Place {
			place := b.Place(at)
			place.File = r.nameOf(place.File)
			return place
		}
		in := &input{
			Input: rule.Input{Role: b.Role, HasVariables: b.HasVariables, Locate: locate},
			scope: r.newScope(), build: b, isTestData: b.Excuse(0) != "",
		}
		r.addInput(pipeline.FromText(b.StreamName, b.Text), in)
		if b.Role == repo.Output {
			r.Builds++
		}
	}
	for _, p := range built.Findings {
		p.File = r.nameOf(p.File)
		// Without what kustomize refuses, the objects are not those that would be deployed.
		r.findings = append(r.findings, finding{rule.Finding{Problem: p}, p.Rule == kustomize.BuildError})
	}
}

// nameOf returns the name under which the report gives a file, from its absolute path.
func (r *run) nameOf(path string) string {
	if in := r.byPath[path]; in != nil {
		return in.name
	}
	return r.Tree.Shown(path)
}
