package helm

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/render"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/location"
	"yamlsplit/internal/worker"
)

// This file decides whether a remote chart is pulled, and what it means if that fails.

// Remote names a chart in a Helm or OCI repository.
type Remote struct {
	Address
	// At is where the chart's name is written, and VersionAt its version, which may be the zero Node.
	At, VersionAt document.Node
	// Written has every value that the address is made of.
	Written []document.Node
	// Obstacle says why it cannot be pulled, if the deployer's settings show that.
	Obstacle string
}

// Address is all that a pull needs. It holds no tree, and so may go to another goroutine.
type Address struct {
	// URL is that of a Helm repository or, after "oci://", of the folder that has the chart.
	URL, Name string
	// Version may be a range. A Digest beats it.
	Version, Digest string
	// IgnoresV is set if the deployer takes the tags "1.2.3" and "v1.2.3" for one version.
	IgnoresV bool
	// AllowsHTTP lets an OCI registry answer without TLS.
	AllowsHTTP bool
}

const ociScheme = "oci://"

// InRegistry returns the address of a chart whose name is the last part of an OCI URL.
func InRegistry(reference string) Address {
	reference = strings.TrimRight(reference, "/")
	slash := max(0, strings.LastIndex(reference, "/"))
	return Address{URL: reference[:slash], Name: strings.TrimPrefix(reference[slash:], "/")}
}

func (a Address) isOCI() bool { return strings.HasPrefix(a.URL, ociScheme) }

func (a Address) repository() string { return strings.TrimRight(a.URL, "/") }

func (a Address) shownURL() string { return location.WithoutCredentials(a.repository()) }

// IsExact reports whether a version is no range.
func IsExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// Pulled is what came of a pull. It has a Chart, a Problem or an Obstacle.
type Pulled struct {
	Chart    *Chart
	Problem  *problem.Problem
	Obstacle string
}

// Pulls reports whether the user has asked for remote charts. The Renderer may be nil.
func (r *Renderer) Pulls() bool { return r != nil && r.Program.Cache != "" }

// StartPull begins to get a chart into the cache. The wait returns an error if the run cannot go on.
func (r *Renderer) StartPull(remote Remote) (wait func() (Pulled, error)) {
	if obstacle := cmp.Or(remote.Obstacle, r.obstacleTo(remote)); obstacle != "" {
		return func() (Pulled, error) { return Pulled{Obstacle: obstacle}, nil }
	}
	address := remote.Address
	if !r.IsForBase {
		r.Program.needed.Store(address.repository(), true)
	}
	fetched := worker.Share(r.Pool, sha256.Sum256(fmt.Appendf(nil, "pull %#v", address)), func() (string, error) {
		return r.Program.fetch(r.Pool, address)
	})
	return func() (Pulled, error) {
		folder, err := fetched()
		return r.finishPull(remote, folder, err)
	}
}

// obstacleTo keeps a checkout from sending a secret to a host, and from running one of the user's plugins.
func (r *Renderer) obstacleTo(remote Remote) string {
	isSecret := func(n document.Node) bool {
		return !n.IsNull() && (n.Document().IsPrivate || r.Outputs.Of(n).HasSecretIn(n.Text()))
	}
	all := remote.URL + remote.Name + remote.Version + remote.Digest
	parsed, err := url.Parse(remote.URL)
	switch {
	case slices.ContainsFunc(remote.Written, isSecret):
		return "its address has a secret in it"
	case HasVariable(all) || strings.Contains(all, "{{") || strings.Contains(all, "ENC["):
		return "its address has a value that is not known here"
	case err != nil || parsed.Host == "" || !slices.Contains([]string{"http", "https", "oci"}, parsed.Scheme):
		return "only http://, https:// and oci:// repositories are pulled from"
	}
	return ""
}

func (r *Renderer) finishPull(remote Remote, folder string, err error) (Pulled, error) {
	at := cmp.Or(remote.VersionAt, remote.At)
	if absent, isAbsent := errors.AsType[*absence](err); isAbsent {
		if absent.isChart {
			at = remote.At
		}
		return Pulled{Problem: at.Problem(absent.message, absent.hint).Under(problem.MissingChart, 0)}, nil
	}
	switch unusable, isUnusable := errors.AsType[*unusableError](err); {
	case isUnusable:
		return Pulled{Obstacle: unusable.Error()}, nil
	case err == nil:
		return Pulled{Chart: r.openPulled(folder)}, nil
	case r.Pool.Context().Err() != nil:
		return Pulled{}, err
	}
	place := r.Outputs.Source(render.At(remote.At)).Place()
	err = fmt.Errorf("%s:%d: cannot pull %s from %s: %w",
		r.Outputs.Shown(place.File), place.Line, problem.Quote(remote.Name), remote.shownURL(), err)
	if !r.IsForBase {
		return Pulled{}, r.Pool.Stop(err)
	}
	r.Program.outages.Store(remote.repository(), err)
	return Pulled{Obstacle: "its repository does not answer"}, nil
}

// Outage returns the error of a pull for the base, if the head needs that repository too.
// A change that moves away from a dead one must be able to pass.
func (p *Program) Outage() (outage error) {
	for repository, stored := range p.outages.Range {
		err, _ := stored.(error)
		if _, isNeeded := p.needed.Load(repository); isNeeded && (outage == nil || err.Error() < outage.Error()) {
			outage = err
		}
	}
	return outage
}

func (r *Renderer) openPulled(folder string) *Chart {
	if r.pulled == nil {
		r.pulled = map[string]*Chart{}
	}
	if r.pulled[folder] == nil {
		tree, target := repo.Apart(folder)
		r.pulled[folder] = Open(tree, target)
	}
	return r.pulled[folder]
}

// absence is a repository's answer that it lacks a chart or a version.
type absence struct {
	message, hint string
	isChart       bool
}

func (a *absence) Error() string { return a.message }

// unusableError is for something that the repository has, and that cannot be rendered here.
type unusableError struct{ error }
