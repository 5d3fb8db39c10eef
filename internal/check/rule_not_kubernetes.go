package check

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// notKubernetes masks its excerpt, since a stray "---" may have cut the document from a Secret.
func notKubernetes(s *subject) []*problem.Problem {
	// The run clears the identity of another tool's object, so it is read again here.
	if s.IsKubernetes() || kube.Identify(s.Root).IsKubernetes() ||
		s.Root.IsNull() || s.IsList() || s.lacksAPIVersion() {
		return nil
	}
	missing := "apiVersion"
	message := "this document has no apiVersion or kind"
	hint := `add them, delete the document, or delete a stray "---" above it`
	switch {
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
	return []*problem.Problem{firstKey(s.Root).MaskedProblem(message, hint)}
}
