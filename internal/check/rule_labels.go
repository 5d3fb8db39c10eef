package check

import (
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

const labelCharacters = `letters, digits, "-", "_" and ".", with a letter or digit at each end`

var (
	labelValue    = nameRule{schema.IsLabelValue, 63, "use " + labelCharacters + "; other text belongs in an annotation"}
	labelKey      = nameRule{schema.IsLabelKey, 253 + 1 + 63, `after an optional "domain.name/", use at most 63 ` + labelCharacters}
	annotationKey = nameRule{isAnnotationKey, labelKey.longest, labelKey.hint}
)

func isAnnotationKey(key string) bool { return schema.IsLabelKey(strings.ToLower(key)) }

// invalidLabels looks only where the server does: it lets the metadata of a
// job or claim template through, for example.
func invalidLabels(s *subject) {
	if _, isResource := s.nameRule(); !s.goesToServer || !isResource {
		return
	}
	s.metadata(s.Root.Get("metadata"))
	for _, v := range s.Collections {
		switch v.Name {
		case "core.v1.PodTemplateSpec":
			s.metadata(v.Get("metadata"))
		case "meta.v1.LabelSelector":
			s.labels(v.Get("matchLabels"))
		case "core.v1.PodSpec":
			s.labels(v.Get("nodeSelector"))
		case "core.v1.ServiceSpec":
			s.labels(v.Get("selector"))
		}
	}
}

func (s *subject) metadata(metadata document.Node) {
	s.labels(metadata.Get("labels"))
	for key := range metadata.Get("annotations").Pairs() {
		s.checkName(key, "annotation key", annotationKey)
	}
}

func (s *subject) labels(labels document.Node) {
	for key, value := range labels.Pairs() {
		s.checkName(key, "label key", labelKey)
		s.checkName(value, "label value", labelValue)
	}
}
