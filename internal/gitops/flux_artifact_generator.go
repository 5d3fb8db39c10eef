package gitops

import (
	"path"
	"strings"

	"yamlsplit/internal/document"
)

const extensionsGroup = "source.extensions.fluxcd.io"

// copiedFrom follows a path of an ExternalArtifact back to the source that an ArtifactGenerator copies it from.
// It knows copies of whole folders. The build then sees the checkout, and so more than the artifact may have.
func (r *Reader) copiedFrom(o *Object, reference document.Node, inArtifact string) (
	s Source, inSource string, ok bool,
) {
	if !reference.Get("kind").Is("ExternalArtifact") {
		return s, "", false
	}
	var generators []*Object
	for _, made := range r.ofKind("ArtifactGenerator").all {
		if made.Cluster() == o.Cluster() {
			generators = append(generators, made)
		}
	}
	for _, generator := range append(generators, r.generators...) {
		for artifact := range generator.spec().Get("artifacts").Items() {
			if !artifact.Get("name").Is(reference.Get("name").Text()) {
				continue
			}
			alias, inSource := originOf(artifact, path.Join("/", inArtifact))
			for source := range generator.spec().Get("sources").Items() {
				if source.Get("alias").Is(alias) && alias != "" {
					s = r.fluxSource(generator, source)
					s.isCopied = true
					return s, inSource, true
				}
			}
		}
	}
	return s, "", false
}

// originOf returns the alias of the source, and the path in it, that the last copy onto a path takes.
func originOf(artifact document.Node, inArtifact string) (alias, inSource string) {
	for operation := range artifact.Get("copy").Items() {
		own, from, _ := strings.Cut(strings.TrimPrefix(operation.Get("from").Text(), "@"), "/")
		to := path.Join("/", strings.TrimPrefix(operation.Get("to").Text(), "@artifact"))
		from, isContent := strings.CutSuffix("/"+from, "/**")
		// The folder itself is copied. Flux builds the one above it as if it were that folder.
		if !isContent && inArtifact != to {
			to = path.Join(to, path.Base(from))
		}
		rest, isBelow := strings.CutPrefix(inArtifact+"/", strings.TrimSuffix(to, "/")+"/")
		if isBelow && !strings.ContainsAny(from, "*?[{") {
			alias = own
			inSource = "." + path.Join("/", from, rest)
		}
	}
	return alias, inSource
}
