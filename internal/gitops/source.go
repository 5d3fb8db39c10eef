package gitops

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/unchecked"
)

// Source is where a deployer takes its files from.
type Source struct {
	// Name is Flux's "Kind/name", or Argo CD's URL without its scheme and credentials.
	Name string
	// Path is the folder or the chart in it, as it is written.
	Path string
	// IsHere is set if it is taken to be this checkout, and IsSure if the evidence leaves no doubt.
	IsHere, IsSure bool

	address  string  // see addressOf; "" if it is not known
	isGit    bool    // an artifact may be made of any folder
	isCopied bool    // an ArtifactGenerator makes the deployer's artifact of it, and may add files
	isMain   bool    // it follows the main branch
	object   *Object // Flux's, if the repository has it
}

var mainRevisions = []string{"", "HEAD", "main", "master", "refs/heads/main", "refs/heads/master"}

var aroundAddress = pattern.Lazy(`^([\w+]+://)?(.*@)?|[?#].*|(\.git)?/*$`)

var portOrColon = pattern.Lazy(`:(\d+/)?`)

// addressOf returns the host and path of a repository, which are the same in all the forms that git takes.
func addressOf(url string) string {
	if placeholder.HasVariableOrTemplate(url) {
		return ""
	}
	return portOrColon().ReplaceAllString(aroundAddress().ReplaceAllString(strings.ToLower(url), ""), "/")
}

func (r *Reader) fluxSource(from *Object, reference document.Node) Source {
	kind := reference.Get("kind").Text()
	s := Source{Name: kind + "/" + reference.Get("name").Text(), isGit: kind == "GitRepository", isMain: true}
	if s.object = r.sourceObject(from, reference); s.object != nil && s.isGit {
		s.address = addressOf(s.object.spec().Get("url").Text())
		for _, revision := range s.object.spec().Get("ref").Pairs() {
			s.isMain = s.isMain && slices.Contains(mainRevisions, revision.Text())
		}
	}
	return s
}

func argoSource(url, revision string) Source {
	address := addressOf(url)
	return Source{Name: address, address: address, isGit: true, isMain: slices.Contains(mainRevisions, revision)}
}

const fluxSystem = "GitRepository/flux-system"

// judge decides whether a source is this checkout. The path is the one that is asked for.
func (r *Reader) judge(s *Source, from *Object, path string) {
	remotes := r.remotes(from.anchor())
	own := slices.Concat(remotes, r.survey.bootstrapped)
	seen := r.survey.of(s.Name)
	if seen == nil { // only output names it
		seen = &sourceSurvey{}
		r.notePath(seen, from, *s, path)
	}
	mostPathsAreHere := len(seen.here) > 0 && len(seen.here) >= len(seen.absent)
	deploysItself := s.isMain && seen.deploysItself()
	switch {
	case slices.Contains(own, s.address):
		s.IsSure = s.isMain
		s.IsHere = true
	case s.Name == fluxSystem:
		s.IsSure = s.isMain && (s.address == "" || len(remotes) == 0 || deploysItself)
		s.IsHere = s.IsSure || mostPathsAreHere
	case !s.isGit && strings.HasSuffix(s.Name, "/flux-system"): // retired deployers may have more paths than live ones
		s.IsHere = len(seen.here) > 0
	case s.address == "":
		s.IsHere = mostPathsAreHere
	case sharesEnd(own, s.address, 2): // a mirror
		s.IsHere = true
	case r.survey.namesOwnAddress:
	case len(remotes) > 0: // a fork
		s.IsHere = mostPathsAreHere && (deploysItself || sharesEnd(own, s.address, 1))
	default:
		s.IsHere = mostPathsAreHere && (s.isMain || len(seen.here) > 1)
	}
	s.IsSure = s.IsSure && !from.IsAssumed && !s.isCopied
}

func (r *Reader) remotes(file string) (addresses []string) {
	for _, url := range r.tree.Remotes(file) {
		if address := addressOf(url); address != "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// sharesEnd reports whether an address ends in the same parts as any of the others.
func sharesEnd(others []string, address string, parts int) bool {
	end := func(address string) string {
		all := strings.Split(address, "/")
		return path.Join(all[max(0, len(all)-parts):]...)
	}
	return slices.ContainsFunc(others, func(other string) bool { return end(other) == end(address) })
}

func isUnknownPath(path string) bool {
	return placeholder.HasVariableOrTemplate(path) || placeholder.IsMarked(path)
}

// top returns the folder at which the paths of a source begin.
func (r *Reader) top(from *Object, s Source, path string) string {
	return r.tree.Top(from.anchor(), filepath.Join("/", path), !s.isGit)
}

// findFolder gives a deployment the folder at a path of its source, and returns the source's top. If that folder is
// not here, it records why and returns "". At is the path, or what stands for the top if there is none.
func (r *Reader) findFolder(d *Deployment, path string, at document.Node) (top string) {
	d.Source.Path = cmp.Or(path, ".")
	d.take(at)
	isGenerated := d.Parent() != nil && d.Parent().Set != nil && !placeholder.HasVariable([]byte(path))
	if isUnknownPath(path) && !isGenerated ||
		!d.Source.isGit && filepath.Join("/", path) == string(filepath.Separator) {
		d.skip(unchecked.UnknownPath, "")
		return ""
	}
	if r.judge(&d.Source, d.Owner, path); !d.Source.IsHere {
		d.skip(unchecked.OtherRepository,
			"it comes from "+cmp.Or(d.Source.address, d.Source.Name, "a URL that is not known"))
		return ""
	}
	d.IsPinned = !d.Source.isMain || d.Parent() != nil && d.Parent().Set != nil && d.Parent().IsPinned
	top = r.top(d.Owner, d.Source, path)
	written := filepath.Join(top, filepath.Join("/", path))
	folder, err := r.gate(d).Follow(written)
	files := r.artifactOf(d, top)
	switch reason := files.Lacks(written); {
	case errors.Is(err, repo.ErrOutside):
		d.Problems = append(d.Problems, at.Problem("this path leads outside the repository", "correct the path").
			Under(problem.OutsideFile, problem.Unread))
	case files.Adds(written):
		d.skip(unchecked.OtherRepository, `its GitRepository has that path under "include"`)
	case (err != nil || r.isEmpty(folder)) && r.tree.IsInMissingSubmodule(written):
		d.skip(unchecked.OtherRepository, "it lies in a submodule that is not checked out")
	case err != nil && !d.Source.IsSure && r.tree.IsIgnored(written):
		d.skip(unchecked.UnknownPath, "git ignores it, and it is not here")
	case err != nil || !r.tree.IsFolder(folder):
		d.fail(at, problem.MissingPath, "this repository has no folder "+problem.Quote(path),
			cmp.Or(r.tree.Suggest(written), "correct the path, which starts at the top of the repository"))
	case reason != "":
		d.fail(at, problem.MissingPath, problem.Quote(path)+" is not in what is deployed, since "+reason,
			"commit the folder where the deployer gets it")
	default:
		d.Folder = folder
		return top
	}
	return ""
}

func (r *Reader) gate(d *Deployment) repo.Gate { return r.tree.GateAt(filepath.Dir(d.anchor)) }

func (r *Reader) isEmpty(folder string) bool {
	entries, _ := r.tree.ReadDir(folder)
	return len(entries) == 0
}
