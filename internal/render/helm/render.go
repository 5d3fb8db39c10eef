package helm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/secret"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// Renderer renders releases, several at a time. It belongs to one goroutine.
type Renderer struct {
	Program *Program
	Pool    *worker.Pool
	Outputs *render.Outputs
	// IsForBase has a repository that does not answer counted. See Program.Outage.
	IsForBase bool

	pulled map[string]*Chart // by folder
}

// Rendering is what came of one release. Once it is finished, it has Output, Problems, or a reason in Unchecked.
type Rendering struct {
	*Release
	Output    *render.Output
	Problems  []*problem.Problem
	Unchecked []unchecked.Item
	// LacksDependency is set if no values could make all of the chart render. Any Output then has only the objects that
	// no dependency could change.
	LacksDependency bool
	// LeftOut has the chart's own templates that such a dependency could change, and that Helm is not given.
	LeftOut []string

	renderer *Renderer
	outputs  *render.Outputs
	wait     func() (answer, error) // nil if Helm was not started
	answer
	// assumedAPIs are those that Helm was told of only because the chart asks for them.
	assumedAPIs []string
	// withoutEntries are the dependencies in Chart.yaml that Helm is not told of, since it lacks them.
	withoutEntries []document.Node
	lacksSecret    bool // one of LeftOut may write a Secret

	// The rest is filled when a problem needs it.
	allParts  []*part
	templates map[string]*templates // by the folder of their chart
	hidden    *secret.Values
}

// Start begins to render a release.
func (r *Renderer) Start(release *Release) *Rendering {
	rendering := &Rendering{Release: release, renderer: r, outputs: r.Outputs}
	if r.Pulls() {
		if err := r.pullDependencies(release.Chart, 0); err != nil {
			rendering.wait = func() (answer, error) { return answer{}, err }
			return rendering
		}
	}
	release.withholdCopiedSecrets()
	release.HasUnknownValues = release.HasUnknownValues || release.Chart.lacking() != ""
	for _, values := range release.Values {
		if values.Problem != nil {
			rendering.fail(values.Problem)
		}
	}
	for _, each := range release.Chart.contents().unpulled {
		if each.Problem != nil {
			rendering.fail(each.Problem)
		} else {
			rendering.notRendered("a dependency cannot be pulled: " + each.Obstacle)
		}
	}
	switch files, lacked := release.Chart.contents(), release.Chart.lackedBelow(map[string]bool{}); {
	case len(rendering.Problems) > 0 || len(files.unpulled) > 0:
	case lacked != "":
		rendering.lackDependency(problem.Printable(lacked))
	case files.outside != "":
		rendering.skip(unchecked.OutsideLink, r.Outputs.Shown(files.outside), "its chart is not given to Helm")
	case files.isTooLarge():
		rendering.notRendered(errLargeChart.Error())
	default:
		if rendering.hasRemoteSchema() {
			rendering.skip(unchecked.RemoteSchema, release.Chart.Title(), "")
		}
		rendering.wait = r.start(rendering.job(), release.Chart, release.Title)
	}
	return rendering
}

func (r *Release) hasRemoteSchema() bool {
	return !r.SkipsSchema && r.Chart.contents().hasRemoteSchema()
}

func (r *Rendering) job() job {
	j := job{contents: r.Chart.contents(), replaced: map[string][]byte{}, files: r.Files, name: r.name(),
		flags: r.flags()}
	for _, values := range r.Values {
		j.values = append(j.values, values.text)
	}
	if r.hasRemoteSchema() {
		j.flags = append(j.flags, skipSchema)
	}
	if r.SkipsDefaults {
		j.replaced["values.yaml"] = nil
	}
	for _, name := range r.LeftOut {
		j.replaced[name] = nil
	}
	metadata := r.Chart.metadata.root
	if r.withoutEntries != nil {
		metadata = metadata.Without(r.withoutEntries)
		j.replaced[valuesSchema] = []byte("{}") // it may require a dependency's defaults
	}
	if r.VersionSuffix != "" && !metadata.Get("version").IsNull() {
		version, _, _ := strings.Cut(metadata.Get("version").Text(), "+")
		metadata = metadata.With(version+"+"+r.VersionSuffix, "version")
	}
	if metadata != r.Chart.metadata.root {
		j.replaced["Chart.yaml"] = emit.JSON(nil, metadata)
	}
	return j
}

// start queues a job, unless the same has been started. Several clusters often deploy one release.
func (r *Renderer) start(j job, chart *Chart, title string) (wait func() (answer, error)) {
	key := fmt.Appendf(nil, "%q %q %q %q %q", j.replaced, j.values, j.files, j.name, j.flags)
	for _, file := range j.contents.files {
		key = fmt.Appendf(key, "%q %q %t", file.name, file.target, chart.tree.Differs(file.target))
	}
	return worker.Share(r.Pool, sha256.Sum256(key), func() (answer, error) {
		a, err := r.Program.template(r.Pool.Context(), j)
		if _, isCrash := errors.AsType[*crash](err); err != nil && !isCrash {
			err = r.Pool.Stop(fmt.Errorf("cannot render %s: %w", title, err)) // the others need not wait their turn
		}
		return a, err
	})
}

// Finish waits for Helm. It returns an error only if Helm could not do its work.
func (r *Rendering) Finish() (err error) {
	if r.wait == nil {
		return nil
	}
	r.answer, err = r.wait()
	if _, missing, isLacking := strings.Cut(r.failure, dependencyFailure); isLacking {
		r.checkDependencyVersions()
		if r.leaveOutDependencies(strings.Split(strings.TrimSpace(missing), ", ")) {
			r.lackDependency(r.fromHelm(missing))
			r.hidden = nil // it depends on Helm's message
			r.answer, err = r.renderer.start(r.job(), r.Chart, r.Title)()
		}
	}
	if r.assumedAPIs = append(r.apisDemanded(), r.apisPreferred()...); err == nil && len(r.assumedAPIs) > 0 {
		r.APIVersions = append(r.APIVersions, r.assumedAPIs...)
		r.answer, err = r.renderer.start(r.job(), r.Chart, r.Title)()
	}
	if crashed, isCrash := errors.AsType[*crash](err); isCrash {
		r.failure = crashed.text
		return fmt.Errorf("cannot render %s: %w: %s", r.Title, err, r.fromHelm(crashed.text))
	} else if err != nil {
		return err
	}
	r.finish()
	return nil
}

func (r *Rendering) finish() {
	output := r.outputs.Add(r.text, r.source)
	output.From = r.From
	output.FindSecrets = r.credentials
	if r.failure == "" {
		r.Output = output
		return
	}
	r.explain(output)
	r.moveFailures(output)
	for _, p := range r.Problems {
		p.Secrets = append(p.Secrets, output.Secrets()...)
	}
}

// Templates returns the files of the chart's own templates that may write objects, with whether each did.
func (r *Rendering) Templates() (wrote map[string]bool) {
	wrote = map[string]bool{}
	for _, file := range r.Chart.contents().files {
		name := file.name[strings.LastIndex(file.name, "/")+1:]
		isHelper := strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") || name == "NOTES.txt"
		if strings.HasPrefix(file.name, "templates/") && !isHelper {
			wrote[file.name] = false
		}
	}
	for _, each := range r.parts() {
		_, name, _ := strings.Cut(each.name, "/")
		if _, isOwn := wrote[name]; isOwn && each.hasContent() {
			wrote[name] = true
		}
	}
	return wrote
}

func (r *Rendering) skip(reason unchecked.Reason, what, detail string) {
	r.Unchecked = append(r.Unchecked, unchecked.One(reason, what, detail))
}

// notRendered keeps one reason. Helm lists several in no fixed order.
func (r *Rendering) notRendered(detail string) {
	for i, item := range r.Unchecked {
		if item.Reason == unchecked.NotRendered {
			r.Unchecked[i].Detail = min(item.Detail, detail)
			return
		}
	}
	r.skip(unchecked.NotRendered, r.Title, detail)
}

// IsInCRDsFolder reports whether the name of a template is that of a file in crds/, which Helm only ever installs.
func IsInCRDsFolder(name string) bool {
	return strings.Contains(name, "/crds/") && !strings.Contains(name, "/templates/")
}
