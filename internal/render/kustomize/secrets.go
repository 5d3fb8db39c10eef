package kustomize

import (
	"bytes"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/secret"
)

// This file finds what a build may have taken from a Secret, or from a file that git ignores. A replacement can
// copy any part of a value anywhere. So a built value is hidden unless all its words stand in the public sources.

// IsSecret reports whether a Secret is generated from a file. A kustomization with
// errors may be meant to do that with any file near it that is no manifest.
func (b *Builder) IsSecret(file string) bool {
	for folder := filepath.Dir(file); !b.secret[file] && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if l := b.layers[folder]; l != nil && l.File != file && l.hasErrors() {
			return !bytes.Contains(b.tree.Read(file), []byte("apiVersion")) && !l.isEmpty && !l.listsAsObjects(file)
		}
	}
	return b.secret[file]
}

func (l *layer) listsAsObjects(file string) bool {
	return slices.ContainsFunc(l.entries,
		func(e *entry) bool { return e.holds != data && slices.Contains(e.files, file) })
}

func (b *Build) mayCopySecret() bool {
	for file := range b.Files {
		if b.builder.tree.IsPrivate(file) {
			return true
		}
	}
	return slices.ContainsFunc(b.order, (*step).makesSecret) && slices.ContainsFunc(b.order, (*step).copies)
}

// findSecrets returns nil for a build that has no secret, or nothing that could copy one.
func (b *Build) findSecrets() *secret.Values {
	if !b.mayCopySecret() {
		return nil
	}
	public := b.publicWords()
	isPrivate := func(word string) bool { return !public[word] }
	values := &secret.Values{}
	isSeen := map[string]bool{}
	for i := range b.objects {
		root := b.Output.Root(i)
		if root.IsNull() {
			continue
		}
		eachOutsideSecret(root, func(text string) {
			switch {
			case isSeen[text]:
			case slices.ContainsFunc(slices.Collect(wordsOf(kube.WithoutHash(text))), isPrivate):
				values.Add(text)
			default:
				values.AddPublic(text)
			}
			isSeen[text] = true
		})
	}
	return values
}

// generatedWords are those that kustomize writes by itself.
var generatedWords = strings.Fields(`apiVersion v1 kind ConfigMap Secret metadata name namespace labels annotations
	data binaryData type Opaque immutable true false null default`)

func (b *Build) publicWords() map[string]bool {
	public := map[string]bool{}
	add := func(text string) {
		for word := range wordsOf(text) {
			public[word] = true
		}
	}
	add(strings.Join(generatedWords, " "))
	for _, s := range b.order {
		s.eachPublicText(add)
	}
	addScalars(b.Metadata, add)
	for file, use := range b.Files {
		if use.IsData && !b.builder.secret[file] && !b.builder.tree.IsPrivate(file) {
			add(string(b.builder.tree.Read(file)))
		}
	}
	return public
}

func (s *step) eachPublicText(add func(string)) {
	switch {
	case s.node.Kind() == document.Missing || s.node.Document().IsPrivate:
	case s.makesSecret(), s.isTargeted() && get(s.target(), "kind").Is("Secret"):
		eachOutsideData(s.node, add)
	default:
		addScalars(s.node, add)
	}
}

// eachOutsideSecret leaves out a Secret's own values, which their place hides.
func eachOutsideSecret(root document.Node, add func(string)) {
	if root.Get("kind").Is("Secret") {
		eachOutsideData(root, add)
	} else {
		addScalars(root, add)
	}
}

func eachOutsideData(secret document.Node, add func(string)) {
	for key, value := range secret.Pairs() {
		add(key.Text())
		if !slices.Contains([]string{"data", "stringdata", "literals"}, strings.ToLower(key.Text())) {
			addScalars(value, add)
		}
	}
}

func addScalars(n document.Node, add func(string)) {
	if !n.IsNull() {
		for scalar := range n.Scalars() {
			add(scalar.Text())
		}
	}
}

func wordsOf(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
