package rule

import (
	"fmt"

	"yamlsplit/internal/schema/lifecycle"
)

var removedAPI = Rule{
	Name:      "removed-api",
	Summary:   "An API version has been removed, is deprecated, or is off by default",
	Help:      "Move to the version that the hint names. --kubernetes-version sets the cluster's release.",
	AppliesTo: wholeObjects,
	inspect:   removedAPIs,
}

func removedAPIs(s *subject) {
	if !s.goesToServer {
		return
	}
	if v := s.version; v != nil && v.Deprecated {
		hint := "move to a newer version of the CRD"
		if v.Warning != "" {
			hint = "the CRD says: " + v.Warning
		}
		s.warn(s.wrongVersion(fmt.Sprintf("%s of %s is deprecated", s.Kind, s.APIVersion), hint))
	}
	api, _ := lifecycle.Find(s.APIVersion, s.Kind)
	release := s.cluster.Release
	isOff := api.IsOffByDefault() && api.Introduced <= release
	if !api.IsDeprecatedIn(release) && !api.IsRemovedIn(release) && !isOff {
		return
	}
	name := s.Kind + " of " + s.APIVersion
	switch hint := s.adviseReplacement(api); {
	case api.IsRemovedIn(release):
		s.add(s.wrongVersion(fmt.Sprintf("%s was removed in Kubernetes %s", name, api.Removed), hint))
	case isOff:
		if best, _ := lifecycle.Best(api.Group, api.Kind, release); best.IsOffByDefault() {
			hint = "turn it on with the API server's --runtime-config, and ignore this rule here"
		}
		s.warn(s.wrongVersion(fmt.Sprintf("%s is off by default in Kubernetes %s", name, release), hint))
	case api.Removed != 0:
		message := fmt.Sprintf("%s is deprecated, and is removed in Kubernetes %s", name, api.Removed)
		s.warn(s.wrongVersion(message, hint))
	default:
		s.warn(s.wrongVersion(fmt.Sprintf("%s is deprecated since Kubernetes %s", name, api.Deprecated), hint))
	}
}

func (s *subject) adviseReplacement(api lifecycle.API) string {
	if api.Successor != "" {
		return "use " + api.Successor
	}
	if now, ok := lifecycle.Best(api.Group, api.Kind, s.cluster.Release); ok && now != api {
		return fmt.Sprintf("use %s, whose fields may differ", now.APIVersion)
	}
	if later, ok := lifecycle.Best(api.Group, api.Kind, lifecycle.Newest); ok && later != api {
		return fmt.Sprintf("move to %s once the cluster has Kubernetes %s", later.APIVersion, later.Introduced)
	}
	return "nothing replaces it yet: see the release notes before you upgrade"
}
