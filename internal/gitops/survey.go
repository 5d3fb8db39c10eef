package gitops

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// survey is what the deployers, as they are written, show of their sources.
type survey struct {
	sources map[string]*sourceSurvey // by name
	// bootstrapped has the addresses from which Flux deploys its own objects here.
	bootstrapped []string
	// namesOwnAddress is set if some source is known by its address to be this repository.
	namesOwnAddress bool
}

type sourceSurvey struct {
	here, absent map[string]bool // the folders that are asked of it
	declaredIn   []string        // the files of its deployers
	isOwnSource  *bool           // see deploysItself
}

func (s *survey) of(name string) *sourceSurvey { return s.sources[name] }

// deploysItself reports whether a folder that is deployed from a source has one of that source's deployers.
func (s *sourceSurvey) deploysItself() bool {
	if s.isOwnSource == nil {
		s.isOwnSource = new(slices.ContainsFunc(s.declaredIn, func(file string) bool {
			for folder := filepath.Dir(file); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
				if s.here[folder] {
					return true
				}
			}
			return false
		}))
	}
	return *s.isOwnSource
}

func (r *Reader) surveySources() {
	r.survey.sources = map[string]*sourceSurvey{}
	var all []Source
	for _, o := range r.Written {
		for _, s := range r.sourcesOf(o) {
			if r.survey.sources[s.Name] == nil {
				r.survey.sources[s.Name] = &sourceSurvey{}
			}
			r.notePath(r.survey.sources[s.Name], o, s, s.Path)
			r.survey.namesOwnAddress = r.survey.namesOwnAddress || slices.Contains(r.remotes(o.File()), s.address)
			all = append(all, s)
		}
	}
	for name, seen := range r.survey.sources {
		if len(seen.here)+len(seen.absent) == 0 {
			delete(r.survey.sources, name)
		}
	}
	for _, s := range all {
		isOwn := s.Name == fluxSystem && s.address != "" && r.survey.of(s.Name) != nil &&
			r.survey.of(s.Name).deploysItself()
		if isOwn && !slices.Contains(r.survey.bootstrapped, s.address) {
			r.survey.bootstrapped = append(r.survey.bootstrapped, s.address)
			r.survey.namesOwnAddress = true
		}
	}
}

func (r *Reader) notePath(seen *sourceSurvey, from *Object, s Source, path string) {
	if seen.here == nil {
		seen.here = map[string]bool{}
		seen.absent = map[string]bool{}
	}
	if isUnknownPath(path) {
		return
	}
	top := r.top(from, s, path)
	switch folder := filepath.Join(top, filepath.Join("/", path)); {
	case folder == top: // every repository has that
	case r.tree.IsFolder(folder):
		seen.here[folder] = true
	default:
		seen.absent[folder] = true
	}
	if from.By == nil {
		seen.declaredIn = append(seen.declaredIn, from.File())
	}
}

// sourcesOf returns the sources that an object names, each with its path.
func (r *Reader) sourcesOf(o *Object) (sources []Source) {
	add := func(s Source, path string) {
		s.Path = path
		sources = append(sources, s)
	}
	spec := o.spec()
	switch {
	case o.IsRelease():
		spec = spec.Get("chart", "spec")
		fallthrough
	case o.Kind == "HelmChart":
		if spec.Get("sourceRef", "kind").Is("GitRepository") {
			add(r.fluxSource(o, spec.Get("sourceRef")), spec.Get("chart").Text())
		}
	case o.Group == fluxGroup:
		add(r.fluxSource(o, spec.Get("sourceRef")), spec.Get("path").Text())
	case o.isInstance():
		add(instanceSource(o), spec.Get("sync", "path").Text())
	case o.IsSet():
		for _, git := range gitGenerators(spec) {
			add(argoSource(git.Get("repoURL").Text(), git.Get("revision").Text()), fixedFolders(git)[0])
		}
		spec = spec.Get("template", "spec")
		fallthrough
	case o.Group == argoGroup:
		for _, s := range argoSources(spec) {
			if s.Get("chart").IsNull() {
				add(argoSource(s.Get("repoURL").Text(), s.Get("targetRevision").Text()), s.Get("path").Text())
			}
		}
	}
	return sources
}

// fixedFolders returns the part of each of a git generator's patterns that is no pattern. It returns at least one.
func fixedFolders(git document.Node) (folders []string) {
	for _, list := range []string{"directories", "files"} {
		for item := range git.Get(list).Items() {
			folder := item.Get("path").Text()
			if i := strings.IndexAny(folder, `*?[{\`); i >= 0 {
				folder = path.Dir(folder[:i] + "x")
			} else if list == "files" {
				folder = path.Dir(folder)
			}
			folders = append(folders, strings.TrimPrefix(path.Join("/", folder), "/"))
		}
	}
	if folders == nil {
		return []string{""}
	}
	return folders
}
