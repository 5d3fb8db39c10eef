package rule

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

var notKubernetes = Rule{
	Name:      "not-kubernetes",
	Summary:   "A document that is meant for kubectl has no apiVersion or kind",
	Help:      "kubectl refuses the file. Add apiVersion and kind, or delete a stray \"---\" line.",
	AppliesTo: wholeObjects,
	inspect: func(s *subject) {
		if s.isNoObject() && s.resemblesObject() {
			s.add(s.describeNoObject())
		}
	},
	gatherer: onlyAmongObjects(func(s *subject) []*problem.Problem {
		if s.isNoObject() && !s.resemblesObject() {
			return []*problem.Problem{s.describeNoObject()}
		}
		return nil
	}),
}

// isNoObject reads the identity again, since the subject has none if it is another tool's object.
func (s *subject) isNoObject() bool {
	return !s.IsKubernetes() && !kube.Identify(s.Root).IsKubernetes() &&
		!s.Root.IsNull() && !s.IsList() && !s.lacksAPIVersion()
}

// resemblesObject reports whether a document is meant for kubectl, whatever else its file holds.
func (s *subject) resemblesObject() bool {
	hasName := s.Root.Get("metadata", "name").Kind() == document.String
	isInstallConfig := !s.Root.Get("baseDomain").IsNull() // OpenShift's has no kind
	return s.input.Role == Output || hasName && (s.Kind != "" || s.APIVersion != "" && !isInstallConfig) ||
		s.isArrayOfObjects()
}

func (s *subject) isArrayOfObjects() bool {
	for item := range s.Root.Items() {
		id := kube.Identify(item)
		return id.IsKubernetes() && id.IsNamed()
	}
	return false
}

// describeNoObject masks its excerpt, since a stray "---" may have cut the document from a Secret.
func (s *subject) describeNoObject() *problem.Problem {
	missing := "apiVersion"
	message := "this document has no apiVersion or kind"
	hint := `add them, delete the document, or delete a stray "---" above it`
	at := s.Root.FirstKey()
	switch {
	case s.isArrayOfObjects():
		message = "this document is an array of objects, which kubectl refuses"
		hint = `put them under the "items" of a List, or make each a document of its own`
	case s.Root.Kind() != document.Mapping:
		message = "this document is " + s.Root.Kind().String() + ", not a Kubernetes object"
	case s.Root.Get("Pulled").Kind() == document.String:
		hint = `Helm prints these lines when it pulls a chart: run "helm pull" first, and render the local copy`
	case s.APIVersion != "":
		missing = "kind"
		fallthrough
	case s.Kind != "":
		message, hint = "this document has no "+missing, "add it"
		for key := range s.Root.Pairs() {
			if !key.Is(missing) && problem.Nearest(key.Text(), []string{missing}) != "" {
				hint = "correct the spelling of " + problem.Quote(key.Text())
			}
		}
	}
	return at.MaskedProblem(message, hint).With(problem.FineInPatch)
}
