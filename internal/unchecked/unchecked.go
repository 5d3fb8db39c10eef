// Package unchecked owns the list of what a run of check did not look at, and the reasons.
package unchecked

import (
	"cmp"
	"fmt"
	"slices"

	"yamlsplit/internal/problem"
)

// Reason says why something was not checked. Its text is its name in a report.
type Reason string

// The reasons. docs/repositories.md describes each.
const (
	NoSchema         Reason = "no-schema"
	UnknownValue     Reason = "unknown-value"
	EncryptedObject  Reason = "encrypted-object"
	OtherTool        Reason = "other-tool"
	FailedBuild      Reason = "failed-build"
	RemoteBase       Reason = "remote-base"
	Plugin           Reason = "plugin"
	MadeLater        Reason = "made-later"
	OtherRepository  Reason = "other-repository"
	UnknownPath      Reason = "unknown-path"
	Jsonnet          Reason = "jsonnet"
	ClusterGenerator Reason = "cluster-generator"
	ResourceSet      Reason = "resource-set"
	RemoteChart      Reason = "remote-chart"
	Helmfile         Reason = "helmfile"
	NeedsHelm        Reason = "needs-helm"
	NotRendered      Reason = "not-rendered"
	UnknownValues    Reason = "unknown-helm-values"
	RemoteSchema     Reason = "remote-values-schema"
	UnusedTemplate   Reason = "unused-template"
	NotCompared      Reason = "not-compared"
	EncryptedFile    Reason = "encrypted-file"
	CommentedJSON    Reason = "json-with-comments"
	OutsideLink      Reason = "outside-link"
	GitIgnored       Reason = "git-ignored"
	IgnorePath       Reason = "ignore-path"
	Config           Reason = "config"

	// These are for --build.
	MayBeWrong  Reason = "may-be-wrong"
	NotDeployed Reason = "not-deployed"
	NotBuilt    Reason = "no-build"
)

// wording is how a reason is counted. Its format takes a count of the noun.
type wording struct {
	reason       Reason
	noun, format string
}

// wordings are in the order of the summary.
var wordings = []wording{
	{NoSchema, "object", "the fields of %s with no schema; --schema-location adds schemas"},
	{UnknownValue, "object", "a value with a variable in %s"},
	{EncryptedObject, "object", "%s that SOPS has encrypted"},
	{OtherTool, "document", "%s for other tools, beyond the YAML"},
	{FailedBuild, "deployment", "%s that could not be built in full"},
	{RemoteBase, "build", "a remote file or base of %s; pipe kustomize build into check for that"},
	{Plugin, "build", "what a plugin makes in %s; pipe its output into check for that"},
	{MadeLater, "build", "a file of %s that is encrypted, or not here yet"},
	{OtherRepository, "deployment", "%s from another repository"},
	{UnknownPath, "deployment", "%s whose path is not known here"},
	{Jsonnet, "Jsonnet file", "%s that Argo CD runs"},
	{ClusterGenerator, "ApplicationSet", "what a generator of %s asks a cluster or a server for"},
	{ResourceSet, "ResourceSet", "what the Flux Operator makes of %s"},
	{RemoteChart, "release", "%s of a remote chart; --pull-charts renders those"},
	{Helmfile, "release", "%s of helmfile's; pipe helmfile template into check for that"},
	{NeedsHelm, "chart", "the templates of %s; --helm renders them"},
	{NotRendered, "release", "%s of a chart that cannot be rendered here in full"},
	{UnknownValues, "release", "the values of %s that are secret, or not here"},
	{RemoteSchema, "chart", "the values of %s, since Helm would download a part of values.schema.json"},
	{UnusedTemplate, "template", "%s that no values switched on; a file ci/NAME-values.yaml can do that"},
	{NotCompared, "place", "what the change does in %s, since a side of it is not known"},
	{EncryptedFile, "file", "%s that git-crypt or Ansible Vault has encrypted"},
	{CommentedJSON, "file", "%s of JSON with comments"},
	{OutsideLink, "link", "%s leading outside the repository"},
	{GitIgnored, "path", "%s that git ignores"},
	{IgnorePath, "file", "%s that --ignore-path or ignore_path matches"},
	{Config, "setting", "what the config file leaves out with %s"},
	{MayBeWrong, "deployment", "all of %s, since a missing part may change the rest"},
	{NotDeployed, "build", "%s that nothing deploys, such as an app that no kustomization lists"},
	{NotBuilt, "file", "%s that no kustomization or deployer reads; run without --build for those"},
}

// Reasons returns every reason.
func Reasons() (all []Reason) {
	for _, w := range wordings {
		all = append(all, w.reason)
	}
	return all
}

// Item is a thing that was not checked, or several that are alike.
type Item struct {
	Reason Reason
	What   string // a path, a kind or a deployment
	Detail string // may be ""
	Count  int    // of the reason's noun
}

// One returns an Item that counts once.
func One(reason Reason, what, detail string) Item { return Item{reason, what, detail, 1} }

func (i Item) String() string { return i.line(NotChecked) }

// NotChecked begins each line of check's.
const NotChecked = "not checked"

func (i Item) line(label string) string {
	line := fmt.Sprintf("%s [%s]: %s", label, i.Reason, i.What)
	if i.Count > 1 {
		line += fmt.Sprintf(" (%d)", i.Count)
	}
	if i.Detail != "" {
		line += ": " + i.Detail
	}
	return line
}

// Sorted returns the items in the order of the summary, with one for each reason and thing.
func Sorted(items []Item) []Item {
	order := Reasons()
	byThing := func(a, b Item) int {
		return cmp.Or(slices.Index(order, a.Reason)-slices.Index(order, b.Reason), cmp.Compare(a.What, b.What))
	}
	items = slices.SortedStableFunc(slices.Values(items), byThing)
	return slices.CompactFunc(items, func(a, b Item) bool { return byThing(a, b) == 0 })
}

// Lines returns a line for each reason, which counts its items. With inFull, a line for each item comes before it.
func Lines(label string, items []Item, inFull bool) (lines []string) {
	// The user can often cure this reason, and needs its detail for that.
	const mostNotRendered = 5
	for _, w := range wordings {
		total := 0
		for _, item := range items {
			if item.Reason != w.reason {
				continue
			}
			if inFull || item.Reason == NotRendered && total < mostNotRendered {
				lines = append(lines, item.line(label))
			}
			total += item.Count
		}
		if total > 0 {
			lines = append(lines, label+": "+fmt.Sprintf(w.format, problem.Count(total, w.noun)))
		}
	}
	return lines
}
