package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/worker"
)

// This file has the user's Helm talk to a repository. It reads the user's logins, and writes none of the user's files.

// index is a Helm repository that Helm knows by a name, under some settings.
type index struct {
	name        string
	environment []string
	versions    map[string][]string // by chart
}

// indexOf downloads a repository's index, once in a run.
func (p *Program) indexOf(pool *worker.Pool, a Address) (*index, error) {
	return worker.Once(pool, sha256.Sum256([]byte("index "+a.repository())), func() (*index, error) {
		folder, err := pool.TempDir()
		if err != nil {
			return nil, err
		}
		i := &index{name: p.addedAs(pool, a), environment: []string{"HELM_REPOSITORY_CACHE=" + folder}}
		args := []string{"repo", "update", "--", i.name}
		if i.name == "" {
			i.name = "remote"
			i.environment = append(i.environment, "HELM_REPOSITORY_CONFIG="+filepath.Join(folder, "repositories.yaml"))
			args = []string{"repo", "add", "--", i.name, a.repository()}
		}
		said, err := p.online(pool.Context(), i.environment, args...)
		text, readError := os.ReadFile(filepath.Join(folder, i.name+"-index.yaml"))
		if readError != nil { // Helm 3 exits with 0 when an update fails
			return nil, cmp.Or(indexFailure(said, a), err, readError)
		}
		i.versions = versionsIn(text)
		return i, nil
	})
}

// addedAs returns the name under which the user has added a repository, or "". Only by that does Helm find a login.
func (p *Program) addedAs(pool *worker.Pool, a Address) string {
	type repository struct{ Name, URL string }
	added, _ := worker.Once(pool, sha256.Sum256([]byte("repositories")), func() (added []repository, err error) {
		said, _ := p.online(pool.Context(), nil, "repo", "list", "--output=json") // it fails if there are none
		return added, json.NewDecoder(strings.NewReader(said)).Decode(&added)
	})
	for _, each := range added {
		if (Address{URL: each.URL}).shownURL() == a.repository() || strings.TrimRight(each.URL, "/") == a.repository() {
			return each.Name
		}
	}
	return ""
}

func versionsIn(text []byte) map[string][]string {
	versions := map[string][]string{}
	if doc := document.ParseText(text, document.Options{LastKeyWins: true}); doc != nil {
		for name, entries := range doc.Root.Get("entries").Pairs() {
			for entry := range entries.Items() {
				versions[name.Text()] = append(versions[name.Text()], entry.Get("version").Text())
			}
		}
	}
	return versions
}

// resolve returns the version that is written exactly so or, as Flux, Argo CD and Helm do, the highest in the range.
func (p *Program) resolve(pool *worker.Pool, a Address) (string, error) {
	i, err := p.indexOf(pool, a)
	if err != nil {
		return "", err
	}
	versions := i.versions[a.Name]
	if len(versions) == 0 {
		hint := "correct the name, or the repository's URL"
		if nearest := problem.Nearest(a.Name, slices.Sorted(maps.Keys(i.versions))); nearest != "" {
			hint = "did you mean " + problem.Quote(nearest) + "?"
		}
		return "", &absence{a.shownURL() + " has no chart " + problem.Quote(a.Name), hint, true}
	}
	if slices.Contains(versions, a.Version) {
		return a.Version, nil
	}
	if found := highestIn(versions, cmp.Or(a.Version, "*")); found != "" {
		return found, nil
	}
	lacks := lacksVersion(a)
	if latest := highestIn(versions, "*"); latest != "" {
		lacks.hint = "its latest version is " + problem.Quote(latest)
	}
	return "", lacks
}

func highestIn(versions []string, within string) string {
	constraint, err := semver.NewConstraint(within)
	if err != nil {
		return ""
	}
	var highest *semver.Version
	for _, text := range versions {
		if v, err := semver.NewVersion(text); err == nil && constraint.Check(v) &&
			(highest == nil || v.GreaterThan(highest)) {
			highest = v
		}
	}
	if highest == nil {
		return ""
	}
	return highest.Original()
}

func lacksVersion(a Address) *absence {
	wanted := cmp.Or(a.Digest, a.Version, "*")
	return &absence{
		message: fmt.Sprintf("%s has no version %s of %s", a.shownURL(), problem.Quote(wanted), problem.Quote(a.Name)),
		hint:    "correct the version, or the chart's name",
	}
}

// pull has Helm write a chart's archive into a folder.
func (p *Program) pull(pool *worker.Pool, a Address, folder string) error {
	args := []string{"pull", "--destination=" + folder, "--version=" + a.Version}
	reference := a.repository() + "/" + a.Name
	var environment []string
	if a.Digest != "" {
		args = args[:2]
		reference += "@" + a.Digest
	}
	if !a.isOCI() {
		i, _ := p.indexOf(pool, a) // resolve has met any error
		reference = i.name + "/" + a.Name
		environment = i.environment
	}
	said, err := p.online(pool.Context(), environment, append(args, "--", reference)...)
	if lacksTLS().MatchString(said) && (a.AllowsHTTP || a.isLoopback()) {
		said, err = p.online(pool.Context(), environment, append(args, "--plain-http", "--", reference)...)
	}
	if err != nil {
		return cmp.Or(chartFailure(said, a), err)
	}
	return nil
}

func (a Address) isLoopback() bool {
	parsed, err := url.Parse(a.URL)
	return err == nil && (parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback())
}

// online runs Helm with the user's settings. It returns all that Helm printed.
func (p *Program) online(ctx context.Context, environment []string, args ...string) (said string, err error) {
	environment = slices.Concat(offline(os.Environ(), p.Cache), environment)
	stdout, stderr, err := p.execute(ctx, environment, args)
	return string(stdout) + stderr, err
}
