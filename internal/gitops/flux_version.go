package gitops

import (
	"slices"
	"strconv"

	"yamlsplit/internal/document"
	"yamlsplit/internal/pattern"
)

var (
	controllerImage = pattern.Lazy(`kustomize-controller:v(\d+)\.(\d+)`)
	// An operator that is given a range such as "2.x" installs the newest release in it.
	fluxVersion = pattern.Lazy(`^v?(2)\.(\d+|x|\*)`)
	strictGate  = pattern.Lazy(`StrictPostBuildSubstitutions=(true|false)`)
)

// failsOnUnsetVariable reports whether the repository shows that the Flux which builds a Kustomization is strict.
// It is from kustomize-controller 1.9 (Flux 2.9) on, and a feature gate may say otherwise.
func (r *Reader) failsOnUnsetVariable(o *Object) bool {
	for _, controller := range r.ofKind("Deployment").byName["kustomize-controller"] {
		if controller.Cluster() == o.Cluster() {
			return isStrict(slices.Collect(controller.Root.Scalars()), nil)
		}
	}
	var versions []document.Node
	for _, key := range r.writtenWith("distribution") { // in a FluxInstance, or in the values of its chart
		if key.Is("distribution") {
			versions = append(versions, key.Value().Get("version"))
		}
	}
	return isStrict(slices.Concat(r.writtenWith("kustomize-controller:v"), r.writtenWith("StrictPostBuild")), versions)
}

// isStrict takes texts that may give the controller's image or arguments, and versions of Flux. All must agree.
func isStrict(texts, versions []document.Node) bool {
	const strictFrom = 9
	var byGate, byVersion []bool
	for _, n := range texts {
		if match := strictGate().FindStringSubmatch(n.Text()); match != nil {
			byGate = append(byGate, match[1] == "true")
		}
		if match := controllerImage().FindStringSubmatch(n.Text()); match != nil {
			major, _ := strconv.Atoi(match[1])
			minor, _ := strconv.Atoi(match[2])
			byVersion = append(byVersion, major > 1 || major == 1 && minor >= strictFrom)
		}
	}
	for _, n := range versions {
		if match := fluxVersion().FindStringSubmatch(n.Text()); match != nil {
			minor, err := strconv.Atoi(match[2])
			byVersion = append(byVersion, err != nil || minor >= strictFrom)
		}
	}
	if len(byGate) > 0 {
		return !slices.Contains(byGate, false)
	}
	return len(byVersion) > 0 && !slices.Contains(byVersion, false)
}
