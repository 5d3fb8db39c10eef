package kustomize

import (
	"slices"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// IdleImages returns a warning for each entry of "images" that names no image in any of the builds.
func IdleImages(builds []*Build) (warnings []*problem.Problem) {
	var suspects []*step
	isUsed := map[string]bool{}
	nearest := map[*step]string{}
	for _, b := range builds {
		isUnsure := b.Output == nil || len(b.refused) > 0 || b.LacksChanges ||
			slices.ContainsFunc(b.order, mayWriteAnyImage)
		for _, s := range b.order {
			if s.name != "images" || isUsed[s.identity()] {
				continue
			}
			if isUnsure || b.isOpen[s] {
				isUsed[s.identity()] = true
				continue
			}
			if isFound, like := b.findImage(s); isFound {
				isUsed[s.identity()] = true
			} else if _, isKnown := nearest[s]; !isKnown {
				nearest[s] = like
				suspects = append(suspects, s)
			}
		}
	}
	suspects = slices.DeleteFunc(suspects, func(s *step) bool { return isUsed[s.identity()] })
	countIn := map[string]int{}
	for _, s := range suspects {
		countIn[s.node.Place().File]++
	}
	for _, s := range suspects {
		const mostMistakes = 2 // more are a list of versions that several kustomizations share
		if nearest[s] == "" && countIn[s.node.Place().File] > mostMistakes {
			continue
		}
		hint := "correct the name, or delete the entry"
		if nearest[s] != "" {
			hint = "did you mean " + problem.Quote(nearest[s]) + "?"
		}
		warnings = append(warnings,
			problemAt(s.node.FirstKey(), problem.UnmatchedImage, "the build has no image of this name",
				hint).AsWarning())
	}
	return warnings
}

func mayWriteAnyImage(s *step) bool { return s.name == "configurations" || s.copies() }

var (
	plainImage  = pattern.Lazy(`^[\w./-]+(:\d+/[\w./-]+)?$`) // kustomize takes any other name for a pattern
	tagOrDigest = pattern.Lazy(`(:[^/]*)?(@.*)?$`)
)

// findImage reports whether an earlier step has the image that a step names. If not, it may return one like it.
func (b *Build) findImage(s *step) (isFound bool, like string) {
	wanted := get(s.node, "name").Text()
	if s.json != "" {
		wanted = document.ParseText([]byte(s.json), document.Options{}).Root.Get("name").Text()
	}
	if !plainImage().MatchString(wanted) {
		return true, ""
	}
	for _, earlier := range b.sees[s] {
		for _, name := range earlier.imageNames() {
			if name == wanted {
				return true, ""
			}
			if strings.HasSuffix("/"+name, wanted[strings.LastIndex("/"+wanted, "/"):]) && !earlier.makesSecret() &&
				earlier.kind == object {
				like = name
			}
		}
	}
	return false, like
}

// imageNames returns those of the images that a step may write.
func (s *step) imageNames() []string {
	if s.images == nil && !s.node.IsNull() {
		s.images = []string{}
		var previous document.Node
		for n := range s.node.Scalars() {
			if previous.Is("image") || previous.Is("newName") || previous.Is("reference") || s.kind == jsonPatch ||
				s.isSetting {
				s.images = append(s.images, tagOrDigest().ReplaceAllString(n.Text(), ""))
			}
			previous = n
		}
	}
	return s.images
}
