package stream

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
	"yamlsplit/internal/schema"
)

// Value is what a placeholder stands for.
type Value struct {
	Text                   string
	IsUnknown, IsSensitive bool
}

// placeholder matches ${NAME}, and $${NAME}, which is its escape.
var placeholder = regexp.MustCompile(`\$?\$\{([^${}]+)\}`)

// filler fills in the placeholders of one run. It is safe for concurrent use.
type filler struct {
	values map[string]Value
	// forDisplay leaves each placeholder as it is, but in an object's name.
	forDisplay bool

	lock sync.Mutex
	// unknownObjects and unknownLines have a placeholder whose value is unknown. A line has no column.
	unknownObjects, unknownLines map[problem.Place]bool
	// used has the names of the values that have a placeholder.
	used           map[string]bool
	hasUnknownName bool
	fault          *problem.Problem
}

func newFiller(values map[string]Value, forDisplay bool) *filler {
	return &filler{
		values: values, forDisplay: forDisplay, used: map[string]bool{},
		unknownObjects: map[problem.Place]bool{}, unknownLines: map[problem.Place]bool{},
	}
}

// prepare is a pipeline's Prepare.
func (f *filler) prepare(o *kube.Object) bool {
	if len(f.values) == 0 {
		return true
	}
	isBase64 := map[document.Node]bool{}
	if o.IsSecret() {
		for _, value := range o.Root.Get("data").Pairs() {
			isBase64[value] = true
		}
	}
	filled := map[document.Node]string{}
	for n := range o.Root.Scalars() {
		text := n.Text()
		if isBase64[n] {
			text = f.fillBase64(o, n)
		} else if n.Kind() == document.String {
			text = f.fill(o, n, text)
		}
		if !n.Is(text) {
			filled[n] = text
		}
	}
	if len(filled) > 0 {
		o.Edit(o.Root.WithStrings(filled))
		o.ID = kube.Identify(o.Root)
	}
	return true
}

// fillBase64 fills a value of a Secret's data. A placeholder that is not itself encoded stands for base64.
func (f *filler) fillBase64(o *kube.Object, n document.Node) string {
	if decoded, ok := schema.DecodeBytes(n); ok {
		if text := f.fill(o, n, string(decoded)); text != string(decoded) {
			return base64.StdEncoding.EncodeToString([]byte(text))
		}
		return n.Text()
	}
	text := f.fill(o, n, n.Text())
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if _, isLeft := f.values[match[1]]; isLeft {
			return base64.StdEncoding.EncodeToString([]byte(text))
		}
	}
	return text
}

// fill makes one pass, so a value that looks like a placeholder stays as it is.
func (f *filler) fill(o *kube.Object, n document.Node, text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	metadata := o.Root.Get("metadata")
	isName := n == metadata.Get("name") || n == metadata.Get("namespace") ||
		n == o.Root.Get("kind") || n == o.Root.Get("apiVersion")
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "${}")
		value, isGiven := f.values[name]
		if !isGiven {
			return match
		} else if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		f.noteUsed(name)
		switch {
		case value.IsUnknown, value.IsSensitive && isName:
			f.noteUnfilled(o, n, value, isName)
			return match
		case f.forDisplay && !isName:
			return match
		}
		return value.Text
	})
}

func (f *filler) noteUsed(name string) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.used[name] = true
}

func (f *filler) noteUnfilled(o *kube.Object, n document.Node, value Value, isName bool) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if value.IsSensitive && isName {
		f.fault = n.Problem("a sensitive value cannot be part of an object's name, which every plan shows",
			"move it to values")
	}
	f.hasUnknownName = f.hasUnknownName || isName
	f.unknownObjects[o.Root.Place()] = true
	f.unknownLines[lineOf(n.Place())] = true
}

func lineOf(p problem.Place) problem.Place {
	p.Column = 0
	return p
}
