// Package secret decides what a message must not show. It has two ways, and hides whatever it is unsure of.
//
// An Index hides by place: the data of a Secret, and what follows a name such as "password". It goes by the text,
// since a broken document has no tree. Values hide by value, wherever a secret has been copied to.
package secret

import (
	"bytes"
	"slices"
	"sort"
	"sync"

	"yamlsplit/internal/split"
)

// Index knows where a piece may hold secrets. It may be used on any goroutine.
type Index struct {
	text    []byte
	regions []region
}

// span is the text from one offset up to another.
type span struct{ start, end int }

// region is a part of a document that is looked at alone, and only when it is asked
// about: an item of a List, or all that is in no item.
type region struct {
	span
	// hiddenFrom returns the offset from which a Secret hides the rest of the region.
	hiddenFrom func() int
	// credentials returns the values of its passwords and the like, in order, from the region's start.
	credentials func() []span
}

// NewIndex indexes a piece. A Trail gives the value of afterSecret.
func NewIndex(p *split.Piece, afterSecret bool) *Index {
	const mostRegions = 300_000
	end := len(p.Text) + 1 // a problem may stand at the very end
	whole := sync.OnceValue(func() int { return hiddenInPiece(p, afterSecret) })
	x := &Index{text: p.Text}
	add := func(start int) {
		i := len(x.regions)
		text := func() []byte { return p.Text[start:min(len(p.Text), x.regions[i].end)] }
		x.regions = append(x.regions, region{
			span: span{start, end},
			hiddenFrom: sync.OnceValue(func() int {
				if i == 0 || !isOtherObject(text()) {
					return whole()
				}
				return start + hiddenInOtherObject(text())
			}),
			credentials: sync.OnceValue(func() []span { return findCredentials(text()) }),
		})
	}
	add(0)
	for start := range itemStarts(p.Text, p.Start) {
		if len(x.regions) > mostRegions { // the rest is one region of several objects, which is treated as the whole is
			break
		}
		x.regions[len(x.regions)-1].end = start
		add(start)
	}
	return x
}

// Hides reports whether any of the text from one offset to another may be in a Secret, or a credential.
func (x *Index) Hides(from, to int) bool {
	return slices.ContainsFunc(x.regionsOf(from, to), func(r region) bool {
		hidden := r.hiddenFrom()
		return hidden < r.end && hidden <= to
	}) || x.HasCredential(from, to)
}

// HasCredential reports whether any of that text is the value of a password, a token or the like.
func (x *Index) HasCredential(from, to int) bool {
	return slices.ContainsFunc(x.regionsOf(from, to), func(r region) bool {
		if x.opensPlainly(r, to) {
			return false
		}
		spans := r.credentials()
		next := sort.Search(len(spans), func(i int) bool { return r.start+spans[i].end >= from })
		return next < len(spans) && r.start+spans[next].start <= to
	})
}

// opensPlainly reports whether an offset is in the first lines of a large region, and they hold no credential.
// That spares a search of the rest, which can only affect them by saying what a "value" is.
func (x *Index) opensPlainly(r region, offset int) bool {
	const near = 1024
	end := r.start + near
	if offset < r.start || offset >= end || end >= min(r.end, len(x.text)) {
		return false
	}
	lineEnd := bytes.IndexByte(x.text[offset:end], '\n')
	head := x.text[r.start : offset+lineEnd+1]
	return lineEnd >= 0 && !bytes.Contains(head, []byte("value")) && len(findCredentials(head)) == 0
}

func (x *Index) regionsOf(from, to int) []region {
	first := sort.Search(len(x.regions), func(i int) bool { return x.regions[i].end > from })
	end := sort.Search(len(x.regions), func(i int) bool { return x.regions[i].start > to })
	return x.regions[first:max(first, end)]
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

// AfterSecret reports whether the stream's next piece may be one of those. It reads each piece at most once.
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
