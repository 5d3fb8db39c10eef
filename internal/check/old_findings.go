package check

import (
	"bytes"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strings"

	"yamlsplit/internal/check/inspect"
	"yamlsplit/internal/check/rule"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// newFindings returns those that the change brings, and counts the rest.
func (r *run) newFindings(base *run) (findings []*problem.Problem, old int) {
	base.Skip(r.needNotBeRead()) // this comes first, since findings moves them out of their inputs
	all := r.findings()
	findings = r.withoutOld(all, base)
	return append(findings, r.deletions...), len(all) - len(findings)
}

// withoutOld returns the findings that the base has not. Each of the base's stands for one of the head's.
func (r *run) withoutOld(findings []*problem.Problem, base *run) []*problem.Problem {
	if !slices.ContainsFunc(findings, func(f *problem.Problem) bool { return !isAboutChange(f) }) {
		return findings
	}
	_ = base.Read(base.reading) // what it has not found by then counts as new
	old := base.findings()
	for _, where := range []locator{onLine, inFile, anywhereItMoved, onLineInAnyNamespace} {
		findings, old = withoutPairs(findings, old,
			func(f *problem.Problem) site { return where(f, base) },
			func(f *problem.Problem) site { return where(f, r) })
	}
	return findings
}

// site is what two findings must share to be one. A part that need not be shared is "".
type site struct{ object, file, line string }

// locator takes the run of the other side.
type locator func(f *problem.Problem, other *run) site

func onLine(f *problem.Problem, _ *run) site { return site{objectOf(f), f.File, lineOf(f)} }

func inFile(f *problem.Problem, _ *run) site { return site{object: objectOf(f), file: f.File} }

// anywhereItMoved lets a finding that names no object move only with its file.
func anywhereItMoved(f *problem.Problem, other *run) site {
	switch {
	case f.Key != "":
		return site{object: objectOf(f)}
	case other.Tree.IsFile(f.File):
		return site{file: f.File}
	}
	return site{line: lineOf(f)}
}

func onLineInAnyNamespace(f *problem.Problem, _ *run) site {
	kind, rest, _ := strings.Cut(objectOf(f), "/")
	return site{kind + "/" + path.Base(rest), f.File, lineOf(f)}
}

// needNotBeRead returns a test for the base's inputs. One that the head has too, and without a finding, can tell
// nothing, unless it has a CRD or some finding comes from comparing objects.
func (r *run) needNotBeRead() func(*inspect.Input) bool {
	hasFinding, rules := map[string]bool{}, map[string]bool{}
	for _, f := range r.Findings {
		hasFinding[f.File] = true
		rules[f.Rule] = true
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(rules)), rule.Gathers) {
		return func(*inspect.Input) bool { return false }
	}
	seed, isSound := maphash.MakeSeed(), map[uint64]bool{}
	sumOf := func(in *inspect.Input) uint64 { return maphash.Bytes(seed, in.Source.Text()) + uint64(in.Role) }
	for _, in := range r.Inputs() {
		sum := sumOf(in)
		wasSound, isKnown := isSound[sum]
		isSound[sum] = (wasSound || !isKnown) && !hasFinding[in.Source.Name]
	}
	return func(in *inspect.Input) bool {
		text := in.Source.Text()
		return text != nil && isSound[sumOf(in)] && !bytes.Contains(text, []byte("CustomResourceDefinition"))
	}
}

func isAboutChange(f *problem.Problem) bool {
	return f.Rule == problem.DeletesData || f.Rule == problem.ImmutableField
}

func lineOf(f *problem.Problem) string { return strings.TrimSpace(f.Excerpt.Before + f.Excerpt.After) }

// withoutPairs takes out the findings that say the same at the same place, unless a warning has become an error.
func withoutPairs(head, base []*problem.Problem, placeInHead, placeInBase func(*problem.Problem) site) (
	headLeft, baseLeft []*problem.Problem,
) {
	type key struct {
		place    site
		gist     string
		severity problem.Severity
	}
	unpaired := map[key][]*problem.Problem{}
	for _, f := range base {
		k := key{placeInBase(f), gistOf(f), f.Severity}
		unpaired[k] = append(unpaired[k], f)
	}
	isPaired := map[*problem.Problem]bool{}
	for _, f := range head {
		k := key{placeInHead(f), gistOf(f), f.Severity}
		if len(unpaired[k]) == 0 {
			k.severity = problem.Error
		}
		if len(unpaired[k]) == 0 {
			headLeft = append(headLeft, f)
			continue
		}
		isPaired[unpaired[k][0]] = true
		unpaired[k] = unpaired[k][1:]
	}
	return headLeft, slices.DeleteFunc(base, func(f *problem.Problem) bool { return isPaired[f] })
}

var (
	placeMention = pattern.Lazy(`\S+:\d+\b(?:[,;:]|$| )|\blines? \d+( of \S+)?`)
	hashedName   = pattern.Lazy(`[\w.-]+-\w{10}\b`)
)

// gistOf returns what a finding says, less the lines that it mentions.
func gistOf(f *problem.Problem) string {
	gist := f.Rule + "\x00" + withoutHashes(placeMention().ReplaceAllString(f.Message, ""))
	if f.Rule == problem.Syntax { // a parser stops at the first, which may be a new one above the old
		return gist + "\x00" + lineOf(f)
	}
	return gist
}

func objectOf(f *problem.Problem) string {
	if f.Rule == "missing-object" { // it stands at the first of those that need the object
		return ""
	}
	return withoutHashes(f.Key)
}

// withoutHashes takes them off the generated names in a text.
func withoutHashes(text string) string {
	return hashedName().ReplaceAllStringFunc(text, kube.WithoutHash)
}
