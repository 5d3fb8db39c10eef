package rule

import (
	"bytes"
	"fmt"
	"slices"

	"yamlsplit/internal/document"
	"yamlsplit/internal/emit"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

var tooLarge = Rule{
	Name:      problem.TooLarge,
	Summary:   "An object is over a size limit",
	Help:      "Divide the object, or move its large values to a volume.",
	AppliesTo: wholeObjects,
	inspect:   checkSize,
}

// The server's limits, in bytes.
const (
	maxAnnotations = 256 << 10
	maxData        = 1 << 20
	maxStored      = 3 << 19 // etcd's limit, unless it was raised
	maxRequest     = 3 << 20
)

func checkSize(s *subject) {
	const mostGrowth = 6  // JSON may spell a byte as \u003c
	const small = 8 << 10 // so far below every limit that the weight need not be worked out
	if s.To-s.From+s.document.Expansion() < small {
		return
	}
	weight := s.Root.Weight()
	if !s.goesToServer || s.IsList() || (mostGrowth+1)*weight+len(kube.LastApplied) <= maxAnnotations {
		return
	}
	over := func(what string, size, limit int) string {
		return fmt.Sprintf("%s %d bytes, and the limit is %d (%s)", what, size, limit, problem.Size(limit))
	}
	annotations, own := s.Root.Get("metadata", "annotations"), 0
	for key, value := range annotations.Pairs() {
		own += len(key.Bytes()) + len(value.Bytes())
	}
	field, data := s.dataSize()
	s.shared.scratch = emit.JSON(slices.Grow(s.shared.scratch[:0], 2*weight), s.Root)
	json := s.shared.scratch
	size := len(json)
	for _, c := range "<>&" { // kubectl escapes these
		size += (mostGrowth - 1) * bytes.Count(json, []byte{byte(c)})
	}
	// Client-side apply replaces its copy in the annotations, and does not copy the copy.
	applied := size + own + len(kube.LastApplied) - 2*len(annotations.Get(kube.LastApplied).Bytes())

	stored := size
	switch {
	case s.IsSecret() || s.Is("", "ConfigMap"):
		stored = own + data
	case !s.isCustom && !s.IsCRD():
		stored = textSize(s.Root)
	}

	switch at := s.Root.FirstKey(); {
	case own > maxAnnotations:
		message := over("the annotations take", own, maxAnnotations)
		s.add(annotations.Key().Problem(message, "move the large values to a ConfigMap"))
	case data > maxData:
		message := over("the values take", data, maxData)
		s.add(field.Problem(message, "divide them between several objects, or use a volume"))
	case stored > maxStored:
		s.add(at.Problem(over("in etcd the object would take at least", stored, maxStored), "divide it"))
	case len(json) > maxRequest:
		s.add(at.Problem(over("as JSON the object takes", len(json), maxRequest), "divide it"))
	case applied > maxAnnotations:
		s.reportTooLargeToCopy(
			over("too large for client-side apply, whose annotation would take", applied, maxAnnotations))
	}
}

func (s *subject) reportTooLargeToCopy(message string) {
	switch at := s.Root.FirstKey(); s.input.MethodFor(s.Object) {
	case kube.AnyMethod:
		s.warn(at.Problem(message, "use kubectl apply --server-side"))
	case kube.ClientSide:
		s.add(at.Problem(message, "add the sync option ServerSideApply=true").With(problem.WhenDeployed))
	}
}

// textSize is the least that a built-in object takes as Protocol Buffers, which hold no names of fields.
func textSize(n document.Node) (size int) {
	for _, value := range n.Pairs() {
		size += textSize(value)
	}
	for item := range n.Items() {
		size += textSize(item)
	}
	if n.Kind() == document.String {
		size += len(n.Bytes())
	}
	return size
}

// dataSize adds up the values of a ConfigMap or Secret, and returns the key of the first field that has any.
func (s *subject) dataSize() (first document.Node, total int) {
	if !s.IsSecret() && !s.Is("", "ConfigMap") {
		return first, 0
	}
	sizes := map[string]int{} // stringData overrides data
	for _, name := range []string{"data", "binaryData", "stringData"} {
		field := s.Root.Get(name)
		for key, value := range field.Pairs() {
			text := value.Bytes()
			if name == "binaryData" || name == "data" && s.IsSecret() {
				text, _ = schema.DecodeBytes(value)
			}
			total += len(text) - sizes[key.Text()]
			sizes[key.Text()] = len(text)
			if first.Kind() == document.Missing {
				first = field.Key()
			}
		}
	}
	return first, total
}
