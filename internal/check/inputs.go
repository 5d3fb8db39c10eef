package check

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"yamlsplit/internal/check/inspect"
	"yamlsplit/internal/check/reference"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/document"
	"yamlsplit/internal/pipeline"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/plan"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
)

// file is an input that is a file of the tree.
type file struct {
	inspect.Input
	path    string // absolute
	isAsked bool   // the user named it, or a walk found it
	// isData is set if builds only copy it into objects, and isRewritten if variables were changed to make it YAML.
	isData, isRewritten bool
}

// addInputs adds the user's sources, the other files that their deployments read, and what those give.
func (r *run) addInputs() {
	for _, result := range r.plan.Results {
		for path := range result.Uses {
			if len(result.Outputs) > 0 { // or else its files are checked as they stand
				r.readers[path] = append(r.readers[path], result)
			}
		}
	}
	for _, source := range r.sources {
		if source.IsFile() {
			r.addFile(&file{Input: inspect.Input{Source: source}, isAsked: true})
		} else {
			r.Add(&inspect.Input{Input: rule.Input{Role: rule.Manifest}, Source: source})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.readers)) {
		if !r.isData(path) && !r.Tree.IsLeftOut(path) && !r.Tree.IsEncrypted(path) && r.Tree.IsWithinGate(path) {
			r.addFile(&file{Input: inspect.Input{Source: r.Tree.Source(path)}})
		}
	}
	for _, path := range r.Tree.Neighbours() {
		if r.readers[path] == nil {
			r.addFile(&file{Input: inspect.Input{Source: r.Tree.Source(path), IsNeighbour: true}})
		}
	}
	linked := r.linkDeployments()
	for _, result := range r.plan.Results {
		r.addOutputs(result, linked[result])
	}
}

func (r *run) isData(path string) bool {
	isObjects := func(reader *plan.Result) bool { return !reader.Uses[path].IsData }
	return r.readers[path] != nil && !slices.ContainsFunc(r.readers[path], isObjects)
}

// addFile gives a file its role, and adds it unless it is there already.
func (r *run) addFile(f *file) {
	f.path = r.Tree.Resolve(f.Source.Name)
	if r.files[f.path] != nil {
		return
	}
	r.files[f.path] = f
	r.named[f.Source.Name] = f
	f.isData = r.isData(f.path)
	f.Source.IsPrivate = r.plan.IsSecret(f.path) || r.Tree.IsPrivate(f.path)
	f.Role = rule.Text
	text := r.Tree.Read(f.path)
	if r.Tree.Differs(f.path) { // it cannot be opened by its name
		text = r.Tree.ReadWhole(f.path)
	}
	if r.readers[f.path] == nil {
		if !r.Tree.IsListedByTest(f.path) {
			f.Role = rule.Manifest
		}
		f.HasVariables = true
		mayDefine := text == nil || bytes.Contains(text, []byte("Definition")) ||
			bytes.Contains(text, []byte("pod-security"))
		f.IsTestData = mayDefine && r.Tree.IsTestData(f.path) // only then does it matter
		if text != nil && !r.Tree.IsBesideKustomization(f.path) {
			f.Folder = filepath.Dir(f.path)
		}
		f.IsUnlisted = text != nil && f.Folder == "" && !r.plan.IsRead(f.path)
		text, f.isRewritten = withReadableVariables(text)
	}
	if text != nil {
		f.Source = f.Source.WithText(text)
	}
	r.Add(&f.Input)
}

func (r *run) addOutputs(result *plan.Result, d *reference.Deployment) {
	in := rule.Input{
		Role: rule.Output, Delivery: result.Delivery, HasVariables: result.HasVariables, Locate: r.locate,
		Deployment: d, IsTestData: result.Owner == nil && r.Tree.IsTestData(result.EntryFile()),
	}
	if result.Files != nil || result.Chart != nil && len(result.PostRenderers) == 0 { // kustomize has not rewritten it
		in.Role = rule.Manifest
	}
	if result.Files != nil {
		in.Folder = result.Folder
	}
	scope := r.NewScope()
	for _, output := range result.Outputs {
		r.addOutput(result, output, &inspect.Input{Input: in, Scope: scope})
	}
	if result.Patches != nil {
		in = rule.Input{Role: rule.Patch, HasVariables: true, Locate: r.locate}
		r.addOutput(result, result.Patches, &inspect.Input{Input: in, Scope: r.NewScope()})
	}
}

func (r *run) addOutput(result *plan.Result, output *render.Output, in *inspect.Input) {
	in.Source = pipeline.FromText(output.Name, output.Text)
	in.Source.IsOutput = true
	in.Secrets = output.Secrets()
	r.outputs[output.Name] = result
	r.Add(in)
}

// locate returns the source of a place, under the name that the report gives its file.
func (r *run) locate(at problem.Place) problem.Place {
	at = r.plan.Outputs.Place(at)
	at.File = r.nameOf(at.File)
	return at
}

// nameOf returns the name under which the report gives a file, from its absolute path.
func (r *run) nameOf(path string) string {
	if f := r.files[path]; f != nil {
		return f.Source.Name
	}
	return r.Tree.Shown(path)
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
