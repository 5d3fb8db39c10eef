// Package jsonschema owns the JSON Schemas that catalogues publish for custom resources.
// Nearly all were converted from CRDs, so it converts them back, and package crd builds the type.
package jsonschema

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/schema/crd"
	"yamlsplit/internal/schema/lifecycle"
	"yamlsplit/internal/split"
)

// Load reads the schema of one version of a kind. The location is the file or URL that the text came from.
func Load(text []byte, version, location string, release lifecycle.Release) (*crd.Version, error) {
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	c := converter{root: root, fromCRD: isFromCRD(root, text), open: map[string]int{}}
	openAPI := c.convert(root, atRoot)
	if c.err != nil {
		return nil, c.err
	}
	v := crd.FromJSONSchema(version, location, openAPI, release)
	v.Kind = kindOf(root)
	return v, nil
}

// kindOf returns the kind that kubebuilder's stock description names, or "".
func kindOf(root document.Node) string {
	kind, rest, _ := strings.Cut(root.Get("description").Text(), " ")
	if !strings.HasPrefix(rest, "is the Schema for the ") {
		return ""
	}
	return kind
}

func parse(text []byte) (document.Node, error) {
	piece, err := split.New(bytes.NewReader(text), len(text)).Next()
	if err != nil {
		return document.Node{}, errors.New("it holds no JSON Schema")
	}
	parser := document.Parser{Options: document.Options{Typing: document.Core, LastKeyWins: true}}
	// What is no schema may be anything, and so no message quotes it.
	doc, fault := parser.Parse(document.Input{Piece: piece, IsPrivate: true})
	switch {
	case fault != nil:
		return document.Node{}, fmt.Errorf("it is not JSON: line %d: %s", fault.Line, fault.Message)
	case doc == nil || doc.NotJSON != nil || !isSchema(doc.Root):
		return document.Node{}, errors.New("it holds no JSON Schema")
	}
	return doc.Root, nil
}

// isFromCRD reports whether a schema has the marks of a CRD's. The converters add no "$schema".
func isFromCRD(root document.Node, text []byte) bool {
	const stockDescription = "APIVersion defines the versioned schema"
	return root.Get("$schema").IsNull() && (bytes.Contains(text, []byte(`"x-kubernetes-`)) ||
		bytes.HasPrefix(root.Get("properties", "apiVersion", "description").Bytes(), []byte(stockDescription)))
}
