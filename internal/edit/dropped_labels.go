package edit

import (
	"fmt"

	"yamlsplit/internal/document"
	"yamlsplit/internal/kube"
	"yamlsplit/internal/problem"
)

// label is a label on objects of one kind or, as a selector asks for it, a set of such labels.
type label struct {
	kind, key, value string
	anyValue         bool
}

const anyKind = ""

type droppedLabel struct {
	label
	owner string
}

func newDroppedLabel(o *kube.Object, value document.Node, inTemplate bool) droppedLabel {
	l := label{kind: o.Kind, key: value.Key().Text(), value: value.Text()}
	if inTemplate {
		l.kind = "Pod"
	}
	return droppedLabel{l, nameOf(o)}
}

// sets returns each way in which a selector can ask for the label.
func (l label) sets() [4]label {
	return [...]label{
		l, {kind: anyKind, key: l.key, value: l.value},
		{kind: l.kind, key: l.key, anyValue: true}, {kind: anyKind, key: l.key, anyValue: true},
	}
}

// ledger matches dropped labels with the selectors that need them, whichever comes first.
type ledger struct {
	droppedFrom map[label]string
	needed      map[label]need
}

func (l *ledger) add(dropped []droppedLabel, needs []need) *problem.Problem {
	for _, d := range dropped {
		for _, set := range d.sets() {
			if n, isNeeded := l.needed[set]; isNeeded {
				return n.problem(d.owner)
			}
			l.droppedFrom[set] = d.owner
		}
	}
	for _, n := range needs {
		if owner, isDropped := l.droppedFrom[n.label]; isDropped {
			return n.problem(owner)
		}
		l.needed[n.label] = n
	}
	return nil
}

func (n need) problem(droppedFrom string) *problem.Problem {
	return problem.New(n.place,
		fmt.Sprintf("%s selects by the label %s, which --drop-label would take from %s",
			n.owner, problem.Quote(n.key), droppedFrom),
		"narrow the globs of --drop-label, so that this label stays")
}
