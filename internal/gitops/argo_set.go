package gitops

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/gitops/appset"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/unchecked"
	"yamlsplit/internal/worker"
)

// ApplicationSet is a deployment whose output is the Applications that its generators give.
type ApplicationSet struct {
	// Folders are those in which its git generators look.
	Folders []string

	input appset.Input
	// isAssumed is set if they depend on which clusters Argo CD knows.
	isAssumed bool
}

func (r *Reader) readSet(o *Object) []*Deployment {
	spec := o.spec()
	if spec.Get("generators").Len() == 0 || spec.Get("template").IsNull() { // it is a patch
		return nil
	}
	d := newDeployment(o, kube.ArgoCD)
	d.Namespace = o.Namespace
	d.Method = kube.Replace
	d.Prunes = true
	d.take(spec.Key())
	in := appset.Input{Spec: emit.JSON(nil, spec), Namespace: o.Namespace}
	if spec.Document().IsPrivate || r.hasSecretIn(spec) { // a template could print it in any form
		d.skip(unchecked.ClusterGenerator, "a build copies a secret into it")
		return []*Deployment{d}
	}
	name := spec.Get("template", "metadata", "name")
	if goSyntax().Match(name.Bytes()) && !spec.Get("goTemplate").Is("true") {
		d.fail(name, problem.BuildError,
			"Argo CD leaves this as it is, since the ApplicationSet does not use Go's templates",
			`set "goTemplate: true", or write the parameters with no dot before them`)
		return []*Deployment{d}
	}
	d.Set = &ApplicationSet{}
	for _, git := range gitGenerators(spec) {
		folders := fixedFolders(git)
		s := argoSource(git.Get("repoURL").Text(), git.Get("revision").Text())
		if r.judge(&s, o, folders[0]); !s.IsHere {
			continue
		}
		d.IsPinned = d.IsPinned || !s.isMain
		in.LocalURLs = append(in.LocalURLs, git.Get("repoURL").Text())
		in.Top = r.top(o, s, folders[0])
		in.HasNewGlobs = len(r.writtenWith("new.git.file.globbing"))+len(r.writtenWith("NEW_GIT_FILE_GLOBBING")) > 0
		for _, folder := range folders {
			in.Files = append(in.Files, r.filesBelow(in.Top, folder)...)
			d.Set.Folders = append(d.Set.Folders, filepath.Join(in.Top, folder))
		}
	}
	slices.Sort(in.Files)
	in.Files = slices.Compact(in.Files)
	if bytes.Contains(in.Spec, []byte(`"clusters"`)) {
		in.Clusters = r.declaredClusters(o)
	}
	d.Set.input = in
	return []*Deployment{d}
}

var goSyntax = pattern.Lazy(`\{\{-? *\.\w`)

// filesBelow returns the files in a folder of a repository, as paths from its top.
func (r *Reader) filesBelow(top, folder string) []string {
	if r.setFiles[top] == nil {
		for _, file := range r.listing(top) {
			if !r.isPrivateLink(file) {
				r.setFiles[top] = append(r.setFiles[top], strings.Join(partsBelow(top, file), "/"))
			}
		}
		slices.Sort(r.setFiles[top])
	}
	files := r.setFiles[top]
	if folder == "" {
		return files
	}
	first, _ := slices.BinarySearch(files, folder+"/")
	end, _ := slices.BinarySearch(files, folder+string('/'+1))
	return files[first:end]
}

// gitGenerators returns those of an ApplicationSet's spec, or of a matrix or a merge, at any depth.
func gitGenerators(holder document.Node) (found []document.Node) {
	for generator := range holder.Get("generators").Items() {
		if git := generator.Get("git"); !git.IsNull() {
			found = append(found, git)
		}
		found = slices.Concat(found, gitGenerators(generator.Get("matrix")), gitGenerators(generator.Get("merge")))
	}
	return found
}

const secretType = "argocd.argoproj.io/secret-type"

// declaredClusters returns the clusters whose Secrets are made in an ApplicationSet's own cluster or, with none, in
// files. Of a Secret's values it reads only the name, the server and the project.
func (r *Reader) declaredClusters(o *Object) (clusters []appset.Cluster) {
	isOther := func(s *Object) bool {
		return !s.IsSecret() || !s.Root.Get("metadata", "labels", secretType).Is("cluster") || s.IsEncrypted() ||
			s.By != nil && s.Cluster() != o.Cluster()
	}
	secrets := slices.DeleteFunc(slices.Clone(r.ofKind("Secret").all), isOther)
	if len(secrets) == 0 {
		if r.clusterSecrets == nil {
			r.clusterSecrets = append([]*Object{}, slices.DeleteFunc(r.parseFilesWith(secretType), isOther)...)
		}
		secrets = r.clusterSecrets
	}
	for _, s := range secrets {
		value := func(key string) string {
			decoded, _ := base64.StdEncoding.DecodeString(s.Root.Get("data", key).Text()) // another rule reports that
			return cmp.Or(s.Root.Get("stringData", key).Text(), string(decoded))
		}
		c := appset.Cluster{
			Name: value("name"), Server: value("server"), Project: value("project"),
			Labels:      textsOf(s.Root.Get("metadata", "labels")),
			Annotations: textsOf(s.Root.Get("metadata", "annotations")),
		}
		isKnown := slices.ContainsFunc(clusters, func(other appset.Cluster) bool { return other.Name == c.Name })
		if !isKnown && !s.Document().IsPrivate && !r.hasSecretIn(s.Root.Get("metadata")) && !isUnknown(c.Name) &&
			!isUnknownPath(c.Name) {
			clusters = append(clusters, c)
		}
	}
	return clusters
}

func textsOf(mapping document.Node) map[string]string {
	texts := map[string]string{}
	for key, value := range mapping.Pairs() {
		texts[key.Text()] = value.Text()
	}
	return texts
}

// Generate returns the Applications of a deployment that has a Set, or nil if it has an error or gives none.
func (r *Reader) Generate(pool *worker.Pool, d *Deployment) (*render.Output, error) {
	gate, spec := r.gate(d), d.Owner.spec()
	result, err := appset.Task.Run(pool, new(worker.Budget), d.Set.input, func(path string) worker.File {
		const largest = 8 << 20
		d.Reads = append(d.Reads, filepath.Clean(path))
		text, err := gate.ReadUpTo(path, largest)
		if err != nil {
			return worker.File{Refusal: err.Error()}
		}
		return worker.File{Text: text}
	})
	switch {
	case errors.Is(err, worker.ErrLimit), errors.Is(err, worker.ErrCrashed):
		d.fail(spec.Key(), problem.TooLarge, "this ApplicationSet is over the limits of time and memory",
			"look for a template that repeats without end")
		return nil, nil
	case err != nil:
		return nil, err
	}
	d.Set.isAssumed = result.IsAssumed
	generators := slices.Collect(spec.Get("generators").Items())
	if len(result.Unknown) > 0 {
		d.skip(unchecked.ClusterGenerator, strings.Join(result.Unknown, "; "))
	}
	if f := result.Failure; f != nil {
		d.fail(nodeAt(spec, f.Path), problem.BuildError, "Argo CD cannot generate the Applications: "+f.Message,
			"one such error keeps it from changing any Application of the set")
		return nil, nil //nolint:nilerr // it has become a finding
	}
	if !spec.Get("goTemplate").Is("true") && !result.IsAssumed {
		d.checkParameters(spec.Get("template"), result.Applications)
	}
	var objects []render.Object
	var templates []document.Node
	isTaken := map[string]bool{}
	for _, a := range result.Applications {
		own := ownTemplate(generators[a.Generator])
		if name := cmp.Or(own.Get("metadata", "name"), spec.Get("template", "metadata", "name")); isTaken[a.Name] {
			d.fail(name, problem.DuplicateResource, "two Applications of this set have the name "+problem.Quote(a.Name),
				"put a parameter that tells them apart in the name")
			continue
		}
		isTaken[a.Name] = true
		objects = append(objects, render.Object{Kind: "Application", Text: a.Text})
		templates = append(templates, own)
	}
	output := r.outputs.AddObjects(objects, func(f render.Field) render.Spot {
		return traceTemplate(f, spec, templates[f.Index])
	})
	output.From = r.from(d)
	return output, nil
}

// ownTemplate returns the template that a generator may have of its own.
func ownTemplate(generator document.Node) (template document.Node) {
	for _, settings := range generator.Pairs() {
		template = cmp.Or(settings.Get("template"), template)
	}
	return template
}

func traceTemplate(f render.Field, spec, own document.Node) render.Spot {
	best := render.Descend(render.Match{Node: spec.Get("template"), IsKey: true}, f.Path, true)
	if m := render.Descend(render.Match{Node: own}, f.Path, true); m.Depth >= max(best.Depth, 1) {
		best = m
	}
	if patch := spec.Get("templatePatch"); best.Depth < len(f.Path) && len(f.Path) > 2 && !patch.IsNull() {
		return render.At(patch.Key())
	}
	return best.Spot(f)
}

// nodeAt follows keys and indexes as far as they lead.
func nodeAt(n document.Node, path []string) document.Node {
	for _, step := range path {
		next := n.Get(step)
		if i, err := strconv.Atoi(step); err == nil && n.Kind() == document.Sequence && i < n.Len() {
			next = slices.Collect(n.Items())[i]
		}
		if next.Kind() == document.Missing {
			break
		}
		n = next
	}
	return n.FirstKey()
}

func (r *Reader) isPrivateLink(file string) bool {
	return r.tree.IsLink(file) && r.tree.IsPrivate(file)
}

func (r *Reader) hasSecretIn(n document.Node) bool {
	for scalar := range n.Scalars() {
		if r.outputs.Of(n).HasSecretIn(scalar.Text()) {
			return true
		}
	}
	return false
}
