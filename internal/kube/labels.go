package kube

import "yamlsplit/internal/document"

// labelSet shows an object's labels to a label selector.
type labelSet struct {
	mapping document.Node
}

func (l labelSet) Lookup(key string) (value string, exists bool) {
	label := l.mapping.Get(key)
	return label.Text(), label.Kind() != document.Missing
}

func (l labelSet) Has(key string) bool { return l.mapping.Get(key).Kind() != document.Missing }

func (l labelSet) Get(key string) string { return l.mapping.Get(key).Text() }
