package kustomize

import (
	"bytes"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// This file cuts a text into its objects with kustomize's own reader, for a run that needs them one by one.

// prepare gives each step its texts, or the reason why kustomize refuses its object.
func (src *source) prepare() {
	if src.isPrepared {
		return
	}
	src.isPrepared = true
	resources, isWhole := src.decodeEach()
	for i, s := range src.steps {
		if s.lacks == "" && s.problem == nil {
			s.problem = s.prepare(resources[i])
			s.isDoubted = s.problem != nil
		}
	}
	if !isWhole && len(src.Problems) == 0 && !slices.Contains(resources, nil) {
		s := src.steps[min(1, len(src.steps)-1)]
		s.isDoubted = true
		s.problem = problemAt(s.node.FirstKey(), problem.BuildError,
			"kustomize does not find this file's documents where YAML does",
			`put a plain "---" line between documents, and use no other marker`)
	}
}

func (s *step) prepare(r *resource.Resource) *problem.Problem {
	if r == nil {
		return describeUnread(s.object)
	}
	for _, deferred := range s.object.Deferred() {
		if deferred.Kind == document.Repeat || deferred.Kind == document.Conflict {
			if _, err := r.MarshalJSON(); err != nil {
				const hint = "delete one: kustomize refuses a repeated key"
				p := s.object.Document().Problem(deferred.Offset, deferred.Message, hint)
				return p.Under(problem.DuplicateKey, 0)
			}
		}
	}
	if s.source.isChart { // kustomize gives such an object no namespace
		_ = r.PipeE(yaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true"))
	}
	s.text, _ = r.RNode.String()
	s.markedText = s.text
	if r.PipeE(yaml.SetAnnotation(s.mark(), "1")) == nil {
		s.markedText, _ = r.RNode.String()
	}
	return nil
}

func recovering(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}

// decode reads a text with kustomize's own reader, and returns its reading of each of
// the objects that we found there. It returns nil unless it finds as many.
func decode(text []byte, objects []*kube.Object) (resources []*resource.Resource) {
	err := recovering(func() (err error) {
		resources, err = resource.NewFactory(nil).SliceFromBytes(text)
		return err
	})
	if err != nil || len(resources) != len(objects) {
		return nil
	}
	if !slices.ContainsFunc(objects, func(o *kube.Object) bool { return o.InList }) {
		return resources
	}
	// kustomize puts the items of a List after the other documents.
	positions := map[[3]string]int{}
	for i, o := range objects {
		positions[[3]string{o.Kind, o.Namespace, o.Name}] = i
	}
	position := func(r *resource.Resource) int {
		return positions[[3]string{r.GetKind(), r.GetNamespace(), r.GetName()}]
	}
	slices.SortStableFunc(resources, func(a, b *resource.Resource) int { return position(a) - position(b) })
	return resources
}

// decodeEach returns kustomize's reading of each object of a source, or nil for one that it refuses.
// It also reports whether kustomize reads the source as a whole.
func (src *source) decodeEach() (resources []*resource.Resource, isWhole bool) {
	if len(src.Problems) == 0 {
		if resources = decode(src.Text, src.Objects); resources != nil || len(src.Objects) == 0 {
			return resources, true
		}
	}
	for rest := src.Objects; len(rest) > 0; {
		doc := rest[0].Document()
		count := slices.IndexFunc(rest, func(o *kube.Object) bool { return o.Document() != doc })
		if count < 0 {
			count = len(rest)
		}
		decoded := decode(doc.Text[doc.Start-len(indentBefore(doc)):doc.End], rest[:count])
		if decoded == nil {
			decoded = make([]*resource.Resource, count)
		}
		resources = append(resources, decoded...)
		rest = rest[count:]
	}
	return resources, false
}

func indentBefore(doc *document.Document) []byte {
	return doc.Text[len(bytes.TrimRight(doc.Text[:doc.Start], " ")):doc.Start]
}
