package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/location"
)

// This file compares a kind with those that the schema locations list. They lack many real kinds
// and versions, so only a typo is an error.

// usualVersion also matches the dated versions of Azure's operator.
var usualVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v\d+((alpha|beta)\d*|(api|beta)?\d{8}\w*)?$`)
})

// kindInWrongCase makes up for the names of schemas' files, which are in lower case.
func (s *subject) kindInWrongCase() *problem.Problem {
	if kind := s.version.Kind; kind != s.Kind && strings.EqualFold(kind, s.Kind) {
		return s.wrongKind(fmt.Sprintf("did you mean %q?", kind))
	}
	return nil
}

// listedNeighbours returns the kinds of the locations that differ from the object's in one part.
func (s *subject) listedNeighbours() (kinds []location.Kind) {
	for _, l := range s.cluster.locations {
		kinds = append(kinds, l.Neighbours(locationKind(s.ID))...)
	}
	return kinds
}

func (s *subject) listedVersions() (apiVersions []string) {
	own := locationKind(s.ID)
	for _, other := range s.listedNeighbours() {
		if other.Version != own.Version {
			apiVersions = append(apiVersions, other.Group+"/"+other.Version)
		}
	}
	slices.Sort(apiVersions)
	return slices.Compact(apiVersions)
}

func (s *subject) mistakenForListed() *problem.Problem {
	own := locationKind(s.ID)
	if versions := s.listedVersions(); len(versions) > 0 {
		if usualVersion().MatchString(own.Version) {
			return nil
		}
		return s.notInVersion("use " + strings.Join(versions, " or "))
	}
	for _, other := range s.listedNeighbours() {
		switch {
		case other.Group != own.Group && (problem.IsTypo(own.Group, other.Group) || !s.mayHaveCRDs()):
			return s.notInVersion(fmt.Sprintf("did you mean %q?", other.Group+"/"+other.Version))
		case other.Name != own.Name && problem.IsTypo(own.Name, other.Name):
			return s.wrongKind(fmt.Sprintf("did you mean %q?", s.spellingOf(other)))
		case other.Name != own.Name && !crd.IsKindName(own.Name):
			return s.wrongKind("use the kind that its CRD names")
		}
	}
	return nil
}

// spellingOf returns a listed kind's name with its capitals, if its schema gives them.
func (s *subject) spellingOf(kind location.Kind) string {
	for _, l := range s.cluster.locations {
		if v, _ := l.Find(kind); v != nil && strings.EqualFold(v.Kind, kind.Name) { // a broken schema gives none
			return v.Kind
		}
	}
	return kind.Name
}

func (s *subject) warnOfUnlistedVersion() {
	if !s.goesToServer || s.hasSchema || !s.isCustom || s.hasVariableKind() {
		return
	}
	if versions := s.listedVersions(); len(versions) > 0 {
		s.warn(s.wrongVersion(
			fmt.Sprintf("the schema location has %s, but not in %s", s.Kind, problem.Quote(s.APIVersion)),
			"use "+strings.Join(versions, " or ")+"; if the version is new, update the location"))
	}
}
