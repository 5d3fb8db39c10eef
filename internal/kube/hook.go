package kube

import (
	"slices"
	"strings"
)

// HookEvents is the set of events on which Helm runs a hook. It is empty for an object that is no hook.
type HookEvents uint16

var hookEventNames = []string{
	"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
	"pre-delete", "post-delete", "test",
}

// HookEvents reads the annotation helm.sh/hook as Helm does.
func (o *Object) HookEvents() (events HookEvents) {
	isComma := func(r rune) bool { return r == ',' }
	for name := range strings.FieldsFuncSeq(o.annotation("helm.sh/hook").Text(), isComma) {
		name = strings.ToLower(strings.TrimSpace(name))
		if name == "test-success" { // Helm 2's name
			name = "test"
		}
		if i := slices.Index(hookEventNames, name); i >= 0 {
			events |= 1 << i
		}
	}
	return events
}

// MayShareKey reports whether Helm never has two objects in the cluster for the same event, so that they may have
// the same kind, namespace and name. Only a post-delete hook is made after the release's own objects are gone.
func MayShareKey(a, b HookEvents) bool {
	if a == 0 || b == 0 {
		return (a | b).String() == "post-delete"
	}
	return a&b == 0
}

// String returns the events' names, with "_" between them. It is part of file names, and must never change.
func (events HookEvents) String() string {
	var names []string
	for i, name := range hookEventNames {
		if events&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "_")
}
