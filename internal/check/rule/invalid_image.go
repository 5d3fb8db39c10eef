package rule

import (
	"bytes"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema"
)

var invalidImage = Rule{
	Name:      "invalid-image",
	Summary:   "An image is no reference that a container runtime takes",
	Help:      "The server stores it, and the Pod stays in InvalidImageName. Write it as REGISTRY/NAME:TAG.",
	AppliesTo: wholeObjects,
	inspect:   inspectImages,
}

func inspectImages(s *subject) {
	spec := s.pod.Get("spec")
	for container := range containersOf(spec) {
		s.checkImage(container.Get("image"))
	}
	for volume := range spec.Get("volumes").Items() {
		s.checkImage(volume.Get("image", "reference"))
	}
}

func (s *subject) checkImage(image document.Node) {
	text := image.Bytes()
	switch {
	case image.Kind() != document.String, isImageReference(image.Text()):
	case len(bytes.TrimSpace(text)) == 0: // OpenShift fills in a blank from an image stream
	case bytes.HasPrefix(text, []byte("ko://")): // ko builds it, and fills it in
	case s.Kind == "Pod" && len(bytes.TrimSpace(text)) < len(text): // the server refuses that itself
	default:
		message := image.Shown() + " is not a valid image reference"
		s.reportOwn(schema.BadValue, image, message, adviseOnImage(image.Text()))
	}
}

func adviseOnImage(image string) string {
	switch {
	case strings.Contains(image, "e+"), strings.Contains(image, "%!"):
		return "Helm took the tag for a number or found none: put it in quotes in the values, or use --set-string"
	case strings.Contains(image, "://"):
		return "leave out the scheme"
	case strings.HasSuffix(image, ":"), strings.HasPrefix(image, ":"), strings.HasPrefix(image, "/"):
		return "a part of it is empty: give the registry, the name and the tag their values"
	case strings.Contains(image, "+"):
		return `a tag cannot hold "+"; registries mostly have "_" in its place`
	}
	return "write it as REGISTRY/NAME:TAG, with the name in lower case, and any digest whole"
}
