package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

var projectForbids = Rule{
	Name:      "project-forbids",
	Summary:   "An Application has a destination or a source that its AppProject does not allow",
	Help:      "Argo CD will not sync it. Add the destination or the repository to the project.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &projects{byName: map[string]*project{}} },
	// A project is seldom deployed with its Applications.
	acrossScopes: true,
}

// project is what all the AppProjects of one name allow. It leaves out what they deny, and so may allow too much.
type project struct {
	// These are by the namespace or the URL, or under "" if that is a pattern.
	destinations map[string][]destination
	repositories map[string][]string
}

// mostTried keeps the work linear. A project with more entries to try is not judged.
const mostTried = 500

func literal(glob string) string {
	if strings.ContainsAny(glob, "*?![{$<") {
		return ""
	}
	return glob
}

func isUnknown(value string) bool {
	return value == "" || placeholder.HasVariableOrTemplate(value) || placeholder.IsMarked(value)
}

type destination struct{ server, name, namespace string }

func destinationOf(n document.Node) destination {
	return destination{strings.TrimSuffix(n.Get("server").Text(), "/"), n.Get("name").Text(), n.Get("namespace").Text()}
}

type application struct {
	project string
	destination
	at      problem.Site
	sources []sourceURL
	key     string
}

type sourceURL struct {
	url string
	at  problem.Site
}

type projects struct {
	byName       map[string]*project
	applications []application
	globs        map[string]*regexp.Regexp
}

func (g *projects) gather(s *subject) fact {
	spec := s.Root.Get("spec")
	switch {
	case s.Is("argoproj.io", "AppProject"):
		var destinations []destination
		var repositories []string
		for n := range spec.Get("destinations").Items() {
			destinations = append(destinations, destinationOf(n))
		}
		for n := range spec.Get("sourceRepos").Items() {
			repositories = append(repositories, plainURL(n.Text()))
		}
		return func(e entry) { g.add(e.Name, destinations, repositories) }
	case s.Is("argoproj.io", "Application") && spec.Get("destination").Len() > 0:
		to := spec.Get("destination")
		a := application{project: spec.Get("project").Text(), destination: destinationOf(to)}
		a.at = cmp.Or(to.Get("namespace"), to.Key()).Site()
		for _, source := range append(slices.Collect(spec.Get("sources").Items()), spec.Get("source")) {
			if url := source.Get("repoURL"); url.Text() != "" {
				a.sources = append(a.sources, sourceURL{plainURL(url.Text()), problem.SiteOf(url.Problem("", ""))})
			}
		}
		return func(e entry) {
			a.key = e.key
			g.applications = append(g.applications, a)
		}
	}
	return nil
}

// plainURL leaves out what Argo CD does, and the scheme, so that two forms of one address match.
func plainURL(url string) string {
	url = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(url)), "/"), ".git")
	if _, rest, hasScheme := strings.Cut(url, "://"); hasScheme {
		url = rest
	}
	return strings.ReplaceAll(url, ":", "/")
}

func (g *projects) add(name string, destinations []destination, repositories []string) {
	if g.byName[name] == nil {
		g.byName[name] = &project{map[string][]destination{}, map[string][]string{}}
	}
	p := g.byName[name]
	for _, d := range destinations {
		if key := literal(d.namespace); len(p.destinations[key]) <= mostTried {
			p.destinations[key] = append(p.destinations[key], d)
		}
	}
	for _, url := range repositories {
		if key := literal(url); len(p.repositories[key]) <= mostTried {
			p.repositories[key] = append(p.repositories[key], url)
		}
	}
}

// mayMatch is true of a pattern that denies, or that is more than "*" and "?" can say.
func (g *projects) mayMatch(glob, value string) bool {
	if glob == value || glob == "*" || strings.ContainsAny(glob, "![{$<") {
		return true
	}
	if !strings.ContainsAny(glob, "*?") {
		return false
	}
	if g.globs[glob] == nil {
		expression := strings.NewReplacer(`\*`, ".*", `\?`,
			".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?")))
		g.globs[glob] = regexp.MustCompile("^" + expression + "$")
	}
	return g.globs[glob].MatchString(value)
}

// allows cannot tell whether a cluster's name and a server's address are one cluster's.
func (g *projects) allows(p *project, d destination) bool {
	candidates := slices.Concat(p.destinations[d.namespace], p.destinations[""])
	isAnyCluster := isUnknown(d.server + d.name)
	return isUnknown(d.namespace) || len(candidates) > mostTried ||
		slices.ContainsFunc(candidates, func(allowed destination) bool {
			isCluster := d.server != "" && (allowed.name != "" || g.mayMatch(allowed.server, d.server)) ||
				d.server == "" && (allowed.server != "" || g.mayMatch(allowed.name, d.name))
			return (isAnyCluster || isCluster) && g.mayMatch(allowed.namespace, d.namespace)
		})
}

func (g *projects) hasRepository(p *project, url string) bool {
	return p.repositories[url] != nil || isUnknown(url) || len(p.repositories[""]) > mostTried ||
		slices.ContainsFunc(p.repositories[""], func(allowed string) bool { return g.mayMatch(allowed, url) })
}

// finish gives warnings, since a global project, or a cluster or repository that belongs to the project, may allow
// more.
func (g *projects) finish() (findings []*problem.Problem) {
	g.globs = map[string]*regexp.Regexp{}
	for _, a := range g.applications {
		p, name := g.byName[a.project], problem.Quote(a.project)
		if p == nil {
			continue
		}
		if !g.allows(p, a.destination) {
			findings = append(findings,
				a.at.Warning(a.key, "the AppProject "+name+" does not allow this destination",
					`add it to the project's "destinations"`))
		}
		for _, source := range a.sources {
			if !g.hasRepository(p, source.url) {
				findings = append(findings,
					source.at.Warning(a.key, "the AppProject "+name+" does not allow this source",
						`add it to the project's "sourceRepos"`))
			}
		}
	}
	return findings
}
