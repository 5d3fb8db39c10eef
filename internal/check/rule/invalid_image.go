package rule

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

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

// imageGrammar is that of github.com/distribution/reference, with which a test compares it. That
// library compiles its patterns when a program starts, which would slow every command.
var imageGrammar = sync.OnceValue(func() (g struct{ registry, path, tag, digest *regexp.Regexp }) {
	const label = `[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?`
	const component = `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
	g.registry = regexp.MustCompile(`^(` + label + `(\.` + label + `)*|\[[a-fA-F0-9:]+\])(:[0-9]+)?$`)
	g.path = regexp.MustCompile(`^` + component + `(/` + component + `)*$`)
	g.tag = regexp.MustCompile(`^\w[\w.-]*$`)
	g.digest = regexp.MustCompile(`^[a-f0-9]+$`)
	return g
})

var digestLengths = map[string]int{"sha256": 64, "sha384": 96, "sha512": 128}

func isImageReference(image string) bool {
	const longestPath, longestTag, longest = 255, 128, 1000
	g := imageGrammar()
	if len(image) > longest || len(image) == digestLengths["sha256"] && g.digest.MatchString(image) {
		return false
	}
	name, digest, hasDigest := strings.Cut(image, "@")
	algorithm, sum, _ := strings.Cut(digest, ":")
	if hasDigest && (len(sum) != digestLengths[algorithm] || !g.digest.MatchString(sum)) {
		return false
	}
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		if tag := name[colon+1:]; len(tag) > longestTag || !g.tag.MatchString(tag) {
			return false
		}
		name = name[:colon]
	}
	if registry, path, hasSlash := strings.Cut(name, "/"); hasSlash && g.registry.MatchString(registry) {
		name = path
	}
	return len(name) <= longestPath && g.path.MatchString(name)
}
