package problem

import (
	"bytes"
	"sort"
	"sync"

	"yamlsplit/internal/split"
)

// This file decides what a message may show. It goes by the text, since a broken
// document has no tree, and it hides whatever it is unsure of.

// region is a part of a document that is judged alone: an item of a List, or all that is in no item.
type region struct {
	start, end int
	// hiddenFrom returns the offset from which the rest of the region is hidden.
	hiddenFrom func() int
}

// MayBeSecret reports whether any of the text from one offset to another may be a Secret's value.
func (o *Origin) MayBeSecret(from, to int) bool {
	o.regionsOnce.Do(o.findRegions)
	first := sort.Search(len(o.regions), func(i int) bool { return o.regions[i].end > from })
	for _, r := range o.regions[first:] {
		if r.start > to {
			break
		}
		if hidden := r.hiddenFrom(); hidden < r.end && hidden <= to {
			return true
		}
	}
	return false
}

// MayHoldSecret is MayBeSecret for the whole text.
func (o *Origin) MayHoldSecret() bool {
	o.secretOnce.Do(func() { o.holdsSecret = o.MayBeSecret(0, len(o.Text)) })
	return o.holdsSecret
}

// Quote returns the text at an offset for a message, or the stand-in if it may be part of a Secret.
func (o *Origin) Quote(offset int, text []byte, standIn string) string {
	if o.MayBeSecret(offset, offset+len(text)) {
		return standIn
	}
	return Quote(string(text))
}

func (o *Origin) findRegions() {
	const mostRegions = 300_000
	end := len(o.Text) + 1 // a problem may stand at the very end
	whole := sync.OnceValue(func() int { return min(end, hiddenInPiece(&o.Piece, o.AfterSecret)) })
	o.regions = []region{{0, end, whole}}
	for start := range itemStarts(o.Text, o.Start) {
		last := len(o.regions)
		if last > mostRegions { // the rest is one region of several objects, which is judged as the whole is
			break
		}
		o.regions[last-1].end = start
		o.regions = append(o.regions, region{start, end, sync.OnceValue(func() int {
			item := o.Text[start:min(len(o.Text), o.regions[last].end)]
			if !isOtherObject(item) {
				return whole()
			}
			return start + hiddenInOtherObject(item)
		})})
	}
}

// nowhere is the offset from which text with nothing to hide is hidden.
const nowhere = 1<<30 + 1

func hiddenInPiece(p *split.Piece, afterSecret bool) int {
	start, onMarker := p.ContentLine()
	isIndented := !onMarker && start < p.Start && p.Text[start] == ' ' && !p.JSON
	switch {
	case !isIndented && isOtherObject(p.Text[p.Start:]):
		return hiddenInOtherObject(p.Text)
	case isIndented, afterSecret, namesSecret(p.Text):
		return 0
	}
	return min(firstDataKey(p.Text), secretGenerator(p.Text))
}

// hiddenInOtherObject covers a Secret that is embedded in an object of another kind.
func hiddenInOtherObject(text []byte) int {
	if data := firstDataKey(text); data != nowhere && namesSecret(text) {
		return min(data, secretGenerator(text))
	}
	return secretGenerator(text)
}

// Trail follows a stream, to tell the pieces that a stray "---" may have cut off a Secret.
type Trail struct {
	last        split.Piece
	afterSecret bool
}

// AfterSecret returns Input.AfterSecret for the stream's next piece. It reads each piece at most once.
func (t *Trail) AfterSecret(p *split.Piece) bool {
	if p.Start == p.End {
		return true
	}
	if opensObject(p) {
		t.afterSecret = false
	} else if !t.afterSecret && t.last.Text != nil {
		t.afterSecret = hiddenInPiece(&t.last, false) != nowhere
	}
	t.last = *p
	return t.afterSecret
}

// opensObject is the quick test that nearly every Kubernetes object passes.
func opensObject(p *split.Piece) bool {
	content := p.Text[p.Start:]
	if p.JSON {
		return bytes.Contains(content, []byte(`"apiVersion"`))
	}
	return bytes.HasPrefix(content, []byte("apiVersion:")) ||
		bytes.HasPrefix(content, []byte("kind:")) && bytes.Contains(content, []byte("\napiVersion:"))
}
