package schema

import (
	"fmt"
	"strconv"

	"yamlsplit/internal/document"
	"yamlsplit/internal/problem"
)

// mostRefusals bounds the faults of one update, since one remedy serves for them all.
const mostRefusals = 20

// refuse reports the change. The words follow the field's path.
func (c change) refuse(words string) { c.refuseWithHint(words, UpdateHint(c.kind)) }

func (c change) refuseWithHint(words, hint string) {
	if len(c.faults) >= mostRefusals {
		return
	}
	const longestPath = 200
	field := strconv.Quote(c.path[:min(len(c.path), longestPath)])
	c.faults = append(c.faults, Fault{
		Class: Immutable, Node: c.nearest, At: Value{Node: c.nearest, Above: c.above}.place(), Hint: hint,
		Message: fmt.Sprintf("%s of an existing %s %s", field, problem.Printable(c.kind), words),
	})
}

// UpdateHint says how to make a change that the server refuses in an object of a kind.
func UpdateHint(kind string) string {
	const undo = "undo the change, or "
	switch kind {
	case "PersistentVolumeClaim", "PersistentVolume":
		return undo + "make one with a new name and copy the data to it; deleting this one may delete its data"
	case "StatefulSet":
		return undo + "delete it with --cascade=orphan, which keeps its Pods, and create it again"
	case "CustomResourceDefinition":
		return undo + "make a CRD with a new name; deleting this one deletes all its custom resources"
	}
	return undo + "give the object a new name, or delete it and create it again"
}

// fromTo ends a message with both values, if they can be shown.
func (c change) fromTo() string {
	before, after := c.old.shown(), c.new.shown()
	if before == "" || after == "" {
		return ""
	}
	return " from " + before + " to " + after
}

// shown returns a scalar for a message, or "" if it is long or may be a secret.
func (s *stored) shown() string {
	const longest = 60
	switch {
	case s == nil || s.Shape == Bytes || s.Shape == Any || len(s.text) > longest:
		return ""
	case s.node.Kind() == document.Missing && s.Shape == String:
		return "the default " + problem.Quote(s.text)
	case s.node.Kind() == document.Missing:
		return "the default " + problem.Printable(s.text)
	case s.node.MayBeSecret():
		return ""
	}
	return Value{Node: s.node, Type: s.Type}.Show()
}
