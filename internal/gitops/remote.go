package gitops

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render/helm"
	"yamlsplit/internal/unchecked"
)

// This file says where Flux and Argo CD get a chart that is not in this repository.

// awaitChart counts a release as remote. If its chart is pulled, complete makes it like any other.
func (d *Deployment) awaitChart(remote helm.Remote, from string, complete func(*helm.Chart)) {
	for _, n := range remote.Written {
		d.take(n)
	}
	d.Remote = &remote
	d.complete = complete
	d.skip(unchecked.RemoteChart, "it comes from "+cmp.Or(from, "a URL that is not known"))
}

// UsePulled gives a deployment that has a Remote what came of pulling that.
func (d *Deployment) UsePulled(pulled helm.Pulled) {
	d.Unchecked = slices.DeleteFunc(d.Unchecked,
		func(i unchecked.Item) bool { return i.Reason == unchecked.RemoteChart })
	switch {
	case pulled.Problem != nil:
		d.Problems = append(d.Problems, pulled.Problem)
	case pulled.Chart == nil:
		d.skip(unchecked.NotRendered, pulled.Obstacle)
	default:
		d.Problems = nil // they are found again
		d.complete(pulled.Chart)
	}
}

func argoRemote(source document.Node) helm.Remote {
	url, name, version := source.Get("repoURL"), source.Get("chart"), source.Get("targetRevision")
	address := helm.Address{URL: url.Text(), Name: name.Text()}
	switch {
	case !strings.Contains(url.Text(), "://"):
		address.URL = "oci://" + url.Text()
	case strings.HasPrefix(url.Text(), "oci://") && (name.IsNull() || name.Is(path.Base(url.Text()))):
		address = helm.InRegistry(url.Text())
	}
	remote := helm.Remote{
		Address: address, At: cmp.Or(name, url), VersionAt: version, Written: []document.Node{url, name, version},
	}
	setRevision(&remote, version.Text())
	if name.IsNull() && path.Clean(source.Get("path").Text()) != "." {
		remote.Obstacle = "it takes a folder of an OCI artifact"
	}
	return remote
}

// setRevision takes a digest, a version, a range or some other tag.
func setRevision(remote *helm.Remote, revision string) {
	_, err := semver.NewConstraint(cmp.Or(revision, "*"))
	switch {
	case strings.HasPrefix(revision, "sha256:"):
		remote.Digest = revision
	case err != nil && strings.HasPrefix(remote.URL, "oci://") && !helm.HasVariable(revision):
		remote.Obstacle = "Helm cannot pull the tag " + problem.Quote(revision) + ", which is no version"
	default:
		remote.Version = revision
	}
}

const noSource = "its source is not in the repository"

// helmRepositoryRemote takes the spec of a HelmChart, and its HelmRepository or nil.
func helmRepositoryRemote(chart document.Node, repository *Object) helm.Remote {
	name, version := chart.Get("chart"), chart.Get("version")
	remote := helm.Remote{At: name, VersionAt: version, Obstacle: noSource}
	if repository == nil {
		return remote
	}
	url := repository.spec().Get("url")
	remote.Obstacle = ""
	remote.Written = []document.Node{url, name, version}
	remote.Address = helm.Address{
		URL: url.Text(), Name: name.Text(), Version: asRange(version.Text()),
		AllowsHTTP: repository.spec().Get("insecure").Is("true"),
	}
	return remote
}

// asRange keeps Helm from taking a version such as 1.2, which Flux takes for a range, for the tag of a registry.
func asRange(version string) string {
	if _, err := semver.NewVersion(version); err == nil && strings.Count(version, ".") < 2 {
		return version + ".x"
	}
	return version
}

// ociRepositoryRemote takes a HelmRelease's chartRef, and its OCIRepository or nil.
func ociRepositoryRemote(reference document.Node, repository *Object) helm.Remote {
	if repository == nil || repository.Kind != "OCIRepository" {
		return helm.Remote{At: reference.Key(), Obstacle: noSource}
	}
	url, ref := repository.spec().Get("url"), repository.spec().Get("ref")
	version := cmp.Or(ref.Get("digest"), ref.Get("semver"), ref.Get("tag"))
	remote := helm.Remote{
		Address: helm.InRegistry(url.Text()), At: url, VersionAt: version, Written: []document.Node{url, version},
	}
	remote.AllowsHTTP = repository.spec().Get("insecure").Is("true")
	if version != ref.Get("semver") || version.IsNull() {
		setRevision(&remote, tagAsRevision(cmp.Or(version.Text(), "latest")))
		return remote
	}
	remote.IgnoresV = true
	setRevision(&remote, asRange(version.Text()))
	if !ref.Get("semverFilter").IsNull() {
		remote.Obstacle = `Helm cannot list the tags that "semverFilter" needs`
	}
	return remote
}

// tagAsRevision returns the digest that a tag is pinned to, or else the tag as Helm takes it, with "+" for "_".
func tagAsRevision(tag string) string {
	if _, digest, isPinned := strings.Cut(tag, "@"); isPinned {
		return digest
	}
	if version := strings.ReplaceAll(tag, "_", "+"); helm.IsExact(version) {
		return version
	}
	return tag
}

// addPulledValues adds a file of a pulled chart.
func (d *Deployment) addPulledValues(release *helm.Release, entry document.Node, isOptional bool) {
	if values, exists := release.Chart.ValuesFile(d.take(entry).Text()); exists {
		release.Add(values)
	} else if !isOptional {
		release.HasUnknownValues = true
		p := entry.Problem("the chart has no values file "+problem.Quote(entry.Text()),
			"correct the path, which starts at the top of the chart")
		d.Problems = append(d.Problems, p.Under(problem.Helm, 0))
	}
}
