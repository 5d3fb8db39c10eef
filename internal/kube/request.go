package kube

import (
	"fmt"
	"slices"

	"yamlsplit/internal/document"
)

// request is what an object remembers of the spec that its user sent.
type request struct {
	applied document.Node   // the spec in kubectl's annotation
	managed []document.Node // each field manager's share of the spec; a value that the server allocates is in none
}

func (o *Object) request() (r request) {
	if applied := document.ParseText(o.annotation(LastApplied).Bytes(), document.Options{}); applied != nil {
		r.applied = applied.Root.Get("spec")
	}
	for entry := range o.Root.Get("metadata", "managedFields").Items() {
		if share := entry.Get("fieldsV1", "f:spec"); share.Len() > 0 {
			r.managed = append(r.managed, share)
		}
	}
	return r
}

func (r request) isKnown() bool { return r.applied.Len() > 0 || len(r.managed) > 0 }

func (r request) has(field string) bool {
	value := r.applied.Get(field)
	return value.Len() > 0 || !value.Is("") && !value.Is("0") || r.manages("f:"+field)
}

func (r request) manages(path ...string) bool {
	return slices.ContainsFunc(r.managed, func(share document.Node) bool { return !share.Get(path...).IsNull() })
}

func (r request) hasNodePort(port document.Node) bool {
	for applied := range r.applied.Get("ports").Items() {
		if applied.Get("nodePort").Is(port.Get("nodePort").Text()) {
			return true
		}
	}
	key := fmt.Sprintf(`k:{"port":%s,"protocol":%q}`, port.Get("port").Text(), port.Get("protocol").Text())
	return r.manages("f:ports", key, "f:nodePort")
}
