package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/placeholder"
	"yamlsplit/internal/problem"
)

var projectForbids = Rule{
	Name:      "project-forbids",
	Summary:   "An Application has a destination or a source that its AppProject does not allow",
	Help:      "Argo CD will not sync it. Add the destination or the repository to the project.",
	AppliesTo: wholeObjects,
	gatherer:  func() gatherer { return &projects{byName: map[string]*project{}, isGathered: map[deployedKey]bool{}} },
	// A project is seldom deployed with its Applications.
	acrossScopes: true,
}

// project is what all the AppProjects of one name allow.
type project struct {
	// These are by the namespace or the URL, or under "" if that is a pattern.
	destinations map[string][]destination
	repositories map[string][]string
	// homes are the namespaces that its Applications may be in, or patterns for them.
	homes []string
	// clusterKinds are the patterns, as "GROUP/KIND", for the cluster-scoped objects that it allows.
	clusterKinds []string
	// What one of several AppProjects of a name denies, another may allow.
	count                                int
	deniedNamespaces, deniedRepositories []string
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
	at problem.Site
	// home is the Application's own namespace, if a deployer has settled it.
	home    string
	homeAt  problem.Site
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
	deployed     []deployedObject
	isGathered   map[deployedKey]bool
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
		homes := []string{cmp.Or(s.Namespace, "*")}
		for n := range spec.Get("sourceNamespaces").Items() {
			homes = append(homes, n.Text())
		}
		var clusterKinds []string
		for n := range spec.Get("clusterResourceWhitelist").Items() {
			clusterKinds = append(clusterKinds, n.Get("group").Text()+"/"+n.Get("kind").Text())
		}
		return func(e entry) {
			g.add(e.Name, destinations, repositories, homes)
			g.byName[e.Name].clusterKinds = append(g.byName[e.Name].clusterKinds, clusterKinds...)
		}
	case s.input.Deployment != nil && s.input.Deployment.IsOff:
	case s.Is("argoproj.io", "Application") && spec.Get("destination").Len() > 0:
		to := spec.Get("destination")
		a := application{project: spec.Get("project").Text(), destination: destinationOf(to)}
		a.at = cmp.Or(to.Get("namespace"), to.Key()).Site()
		if at := s.Root.Get("metadata", "namespace"); s.input.Tool == kube.ArgoCD && !at.IsNull() {
			a.home = s.Namespace
			a.homeAt = at.Site()
		}
		for _, source := range append(slices.Collect(spec.Get("sources").Items()), spec.Get("source")) {
			if url := source.Get("repoURL"); url.Text() != "" {
				a.sources = append(a.sources, sourceURL{plainURL(url.Text()), problem.SiteOf(url.Problem("", ""))})
			}
		}
		return func(e entry) {
			a.key = e.key
			g.applications = append(g.applications, a)
		}
	default:
		return g.gatherDeployed(s)
	}
	return nil
}

// plainURL leaves out what Argo CD does, and the scheme, so that two forms of one address match.
func plainURL(url string) string {
	url = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(url)), "/"), ".git")
	if scheme, rest, hasScheme := strings.Cut(url, "://"); hasScheme && strings.HasPrefix(scheme, "!") {
		url = "!" + rest
	} else if hasScheme {
		url = rest
	}
	return strings.ReplaceAll(url, ":", "/")
}

func (g *projects) add(name string, destinations []destination, repositories, homes []string) {
	if g.byName[name] == nil {
		g.byName[name] = &project{destinations: map[string][]destination{}, repositories: map[string][]string{}}
	}
	p := g.byName[name]
	p.count++
	for _, home := range homes {
		if len(p.homes) <= mostTried && !slices.Contains(p.homes, home) {
			p.homes = append(p.homes, home)
		}
	}
	for _, d := range destinations {
		if denied, isDenial := strings.CutPrefix(d.namespace, "!"); isDenial && d.server == "*" {
			p.deniedNamespaces = append(p.deniedNamespaces, denied)
		}
		if key := literal(d.namespace); len(p.destinations[key]) <= mostTried {
			p.destinations[key] = append(p.destinations[key], d)
		}
	}
	for _, url := range repositories {
		if denied, isDenial := strings.CutPrefix(url, "!"); isDenial {
			p.deniedRepositories = append(p.deniedRepositories, denied)
		}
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

// denies takes only the patterns that mayMatch is sure of. In a URL, Argo CD's "*" stops at a slash.
func (g *projects) denies(p *project, globs []string, value string) bool {
	if p.count > 1 || len(globs) > mostTried || isUnknown(value) {
		return false
	}
	return slices.ContainsFunc(globs, func(glob string) bool {
		isDeepEnough := strings.Contains(glob, "**") || strings.Count(glob, "/") == strings.Count(value, "/")
		return isDeepEnough && !strings.ContainsAny(glob, "![{$<") && g.mayMatch(glob, value)
	})
}

func (g *projects) isAtHome(p *project, namespace string) bool {
	return isUnknown(namespace) || len(p.homes) > mostTried || slices.ContainsFunc(p.homes, func(home string) bool {
		return strings.HasPrefix(home, "/") || g.mayMatch(home, namespace) // the first is a regular expression
	})
}

// allows cannot tell whether a cluster's name and a server's address are one cluster's.
func (g *projects) allows(p *project, d destination) bool {
	candidates := slices.Concat(p.destinations[d.namespace], p.destinations[""])
	isAnyCluster := isUnknown(d.server + d.name)
	return isUnknown(d.namespace) || len(candidates) > mostTried ||
		slices.ContainsFunc(candidates, func(allowed destination) bool {
			isCluster := d.server != "" && (allowed.name != "" || g.mayMatch(allowed.server, d.server)) ||
				d.server == "" && (mayBeAddress(allowed.server) || g.mayMatch(allowed.name, d.name))
			return (isAnyCluster || isCluster) && g.mayMatch(allowed.namespace, d.namespace)
		})
}

// mayBeAddress is false for a cluster's name that was given as its server.
func mayBeAddress(server string) bool {
	return strings.ContainsAny(server, ":.") || literal(server) != server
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
		if p == nil || a.project == "default" && !g.isAtHome(p, a.home) { // each Argo CD has its own
			continue
		}
		if !g.isAtHome(p, a.home) {
			findings = append(findings, a.homeAt.Warning(a.key,
				"the AppProject "+name+" takes no Applications from this namespace",
				`move it to Argo CD's namespace, or add this one to the project's "sourceNamespaces"`))
		}
		if !g.allows(p, a.destination) || g.denies(p, p.deniedNamespaces, a.namespace) {
			findings = append(findings,
				a.at.Warning(a.key, "the AppProject "+name+" does not allow this destination",
					`add it to the project's "destinations"`))
		}
		for _, source := range a.sources {
			if !g.hasRepository(p, source.url) || g.denies(p, p.deniedRepositories, source.url) {
				findings = append(findings,
					source.at.Warning(a.key, "the AppProject "+name+" does not allow this source",
						`add it to the project's "sourceRepos"`))
			}
		}
	}
	return append(findings, g.forbiddenObjects()...)
}
