package document

import (
	"bytes"
	"slices"

	"yamlsplit/internal/problem"
	"yamlsplit/internal/syntax"
)

// List is a large document whose items are cut into runs, which can be parsed side by side.
type List struct {
	// Envelope is the document without its items.
	Envelope *Document
	origin   *problem.Origin
	runs     []syntax.Run
}

// CutList cuts a Kubernetes object's top-level "items" into runs of about size bytes.
// It returns nil if there are none, or if the rest of the document cannot be read without them.
func CutList(in Input, options Options, size int) *List {
	above, below, runs := syntax.CutItems(&in.Piece, size)
	if len(runs) == 0 {
		return nil
	}
	options.Lint = true // so that nothing worth reporting lies in the envelope
	text := slices.Concat(above, below)
	envelope := ParseText(text, options)
	if envelope == nil || len(envelope.Text) < len(text) || len(envelope.Deferred) > 0 || envelope.NotJSON != nil ||
		envelope.tree.HasAliases || // an item may give the anchor another value
		envelope.Root.node().Style != syntax.Plain && !in.JSON {
		return nil
	}
	// The key must be the one that was cut, and not text in a quote that only looks like it.
	items := envelope.Root.Get("items")
	if items.Kind() == Missing || items.Len() > 0 ||
		!in.JSON && items.Key().Offset() != bytes.LastIndexByte(above[:len(above)-1], '\n')+1 {
		return nil
	}
	return &List{envelope, &problem.Origin{Input: in}, runs}
}

// Runs returns how many runs there are.
func (l *List) Runs() int { return len(l.runs) }

// Start returns the offset at which a run begins.
func (l *List) Start(run int) int { return l.runs[run].From }

// ParseRun reads a run of items as a sequence. With a problem, it also reports
// whether only reading the whole document can tell if that problem is real.
func (p *Parser) ParseRun(l *List, run int) (d *Document, prob *problem.Problem, needsRest bool) {
	d = p.next(l.origin)
	if prob := d.tree.ReadItems(l.origin, l.runs[run]); prob != nil {
		return nil, prob, d.tree.NeedsRest
	}
	d.To = len(d.Text) + 1
	if run > 0 {
		d.From = l.Start(run)
	}
	if run+1 < len(l.runs) {
		d.To = l.Start(run + 1)
	}
	d, prob = p.resolve(d, true)
	return d, prob, false
}
