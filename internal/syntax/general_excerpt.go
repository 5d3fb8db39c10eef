package syntax

import (
	"slices"
	"unicode/utf8"
)

// afterStop is how much text yaml.v3 is shown past the place where the scanner stopped.
const afterStop = 64 << 10

// errorAt asks yaml.v3 about the place where the scanner stopped. It returns nil if it finds no problem there.
func (t *Tree) errorAt(stopped *stop) *syntaxError {
	e := t.excerpt(stopped)
	if countMarks(e.text[t.content.From:]) > maxGeneralMarks {
		return nil
	}
	_, failure := newYAMLInput(t, e.text).parse()
	if failure == nil {
		return nil
	}
	ranOut := e.isCut && failure.at >= len(e.text)
	failure.at, failure.token = e.original(failure.at), e.original(failure.token)
	if failure.collection >= 0 {
		failure.collection = e.original(failure.collection)
	}
	switch {
	case ranOut && (failure.text != unclosedScalar || failure.token != stopped.at):
		return nil
	case failure.text == unknownAnchor && failure.at != stopped.at: // it is in the text that was left out
		return nil
	}
	return failure
}

// excerpt is a document less most entries that were sound, with its forms made plain.
type excerpt struct {
	text  []byte
	gaps  []span // what was left out of the source, in order
	isCut bool   // the source goes on after it
}

func (t *Tree) excerpt(stopped *stop) (e excerpt) {
	from := 0
	add := func(to int) {
		first := len(e.text)
		e.text = append(e.text, t.Src[from:to]...)
		makePlain(e.text[first:], from, stopped.forms)
	}
	slices.SortFunc(stopped.read, func(a, b span) int { return a.from - b.from })
	for _, gap := range stopped.read {
		if gap.from >= from && gap.from < gap.to { // one may lie inside another
			add(gap.from)
			e.gaps = append(e.gaps, gap)
			from = gap.to
		}
	}
	end := min(len(t.Src), max(from, stopped.at)+afterStop)
	for end < len(t.Src) && !utf8.RuneStart(t.Src[end]) {
		end++
	}
	add(end)
	e.isCut = end < len(t.Src)
	if e.isCut {
		e.text = append(e.text, '\n')
	}
	return e
}

// makePlain overwrites the forms in text, which was copied from the source at an offset.
func makePlain(text []byte, offset int, forms []Form) {
	for _, f := range forms {
		for i := max(int(f.From), offset); i < min(int(f.To), offset+len(text)); i++ {
			text[i-offset] = formWords[f.Kind].filler
		}
	}
}

// original maps an offset in the excerpt to one in the source.
func (e *excerpt) original(offset int) int {
	for _, gap := range e.gaps {
		if offset >= gap.from {
			offset += gap.to - gap.from
		}
	}
	return offset
}
