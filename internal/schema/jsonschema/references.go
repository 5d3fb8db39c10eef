package jsonschema

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// mostNested is how often a schema that refers to itself is followed. Values that lie deeper are not checked.
const mostNested = 3

// resolve returns a schema's keywords, with those of the schema that its "$ref" names.
// The caller calls leave once it has converted the schemas within them.
func (c *converter) resolve(n document.Node) (k keywords, leave func()) {
	k = keywords{}
	var followed []string
	for c.err == nil {
		for key, value := range n.Pairs() {
			if _, found := k[key.Text()]; !found {
				k[key.Text()] = value
			}
		}
		reference := n.Get("$ref").Text()
		if reference == "" || c.open[reference] == mostNested {
			break
		}
		c.open[reference]++
		followed = append(followed, reference)
		n, c.err = c.target(reference)
	}
	return k, func() {
		for _, reference := range followed {
			c.open[reference]--
		}
	}
}

// target follows a JSON Pointer within the schema.
func (c *converter) target(reference string) (document.Node, error) {
	pointer, isLocal := strings.CutPrefix(reference, "#")
	if !isLocal {
		return document.Node{}, fmt.Errorf("it refers to %s, and other files are never read: use a standalone schema",
			problem.Quote(reference))
	}
	pointer, err := url.PathUnescape(pointer)
	steps := strings.Split(pointer, "/")
	n := c.root
	for _, step := range steps[1:] {
		n = child(n, strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
	}
	if err != nil || steps[0] != "" || n.IsNull() {
		return document.Node{}, fmt.Errorf("its reference %s leads nowhere", problem.Quote(reference))
	}
	return n, nil
}

func child(n document.Node, step string) document.Node {
	if i, err := strconv.Atoi(step); err == nil && n.Kind() == document.Sequence && i >= 0 && i < n.Len() {
		return slices.Collect(n.Items())[i]
	}
	return n.Get(step)
}
