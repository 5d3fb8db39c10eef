package helm

import (
	"slices"
	"strings"
)

// Helm does not say which line of a template wrote a line of its output. So the two are aligned,
// much as diff does it: each rendered line is given to a line of the template, such that the
// most text agrees and the template is read in order with the fewest jumps.

// The scores of an alignment.
const (
	forStart    = 8 // the rendered line begins with the template's text; one more for every two letters
	forRest     = 2 // it ends with the template's text
	forIndent   = 3
	forMismatch = -12
	forSkip     = -1  // over lines that wrote nothing, as under an "if"
	forReturn   = -6  // to an earlier line, as in a "range"
	forCrossing = -40 // to another of the template's documents
)

// alignUpTo finds the sources of a part's lines as far as an index. Aligning a window at a time bounds the memory.
func (p *part) alignUpTo(index int, template []*templateLine) {
	const window, lookahead = 200, 50
	for len(p.sources) <= index {
		start, previous := len(p.sources), -1
		if start > 0 {
			previous = p.sources[start-1]
		}
		rendered := p.lines[start:min(start+window+lookahead, len(p.lines))]
		sources := alignVerbatim(rendered, template, previous)
		if sources == nil {
			sources = p.alignNear(rendered, template, previous)
		}
		p.sources = append(p.sources, sources[:min(window, len(sources))]...)
	}
}

// alignNear keeps the time linear in a long template. It tries the lines around the previous one first,
// and all of them only a few times, where those explain too little.
func (p *part) alignNear(rendered []string, template []*templateLine, previous int) []int {
	const before, after, mostWide = 300, 700, 10
	if len(template) <= 2*(before+after) {
		return align(rendered, template, previous)
	}
	from := max(0, previous-before)
	sources := align(rendered, template[from:min(len(template), previous+after)], previous-from)
	explained := 0
	for i, line := range rendered {
		sources[i] += from
		if text := strings.TrimSpace(line); text == "" || template[sources[i]].score(text, indentOf(line)) > 0 {
			explained++
		}
	}
	if 2*explained > len(rendered) || p.wideSearches == mostWide {
		return sources
	}
	p.wideSearches++
	return align(rendered, template, previous)
}

// alignVerbatim is the quick way through a long template without actions, such as a CRD.
// It returns nil unless the rendered lines are those that follow the template's previous one.
func alignVerbatim(rendered []string, template []*templateLine, previous int) (sources []int) {
	for _, line := range rendered {
		if text := strings.TrimSpace(line); text != "" {
			previous++
			if previous == len(template) || template[previous].start != text {
				return nil
			}
		}
		sources = append(sources, max(previous, 0))
	}
	return sources
}

// align returns the index of the template's line for each rendered one. The line before them came from previous, or -1.
func align(rendered []string, template []*templateLine, previous int) []int {
	// best[j] is the highest score so far of the alignments that end at the template's line j.
	best, next := make([]int, len(template)), make([]int, len(template))
	if previous >= 0 {
		best[previous] = -forReturn
	}
	cameFrom := make([][]int32, len(rendered))
	for i, line := range rendered {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		cameFrom[i] = make([]int32, len(template))
		indent := indentOf(line)
		overall := highest(best, 0, len(best))
		var inDocument, earlier int // the best lines of the template's document, and of its part before j
		for j, candidate := range template {
			if j == 0 || candidate.isSeparator() {
				inDocument, earlier = highest(best, j, endOfDocument(template, j)), j
			}
			from, score := overall, best[overall]+forCrossing
			consider := func(k, bonus int) {
				if best[k]+bonus > score {
					from, score = k, best[k]+bonus
				}
			}
			consider(inDocument, forReturn)
			if candidate.action > 0 {
				consider(j, 0)
			}
			if earlier < j {
				consider(j-1, 0)
				consider(earlier, forSkip)
			}
			if best[j] > best[earlier] {
				earlier = j
			}
			cameFrom[i][j] = int32(from)
			next[j] = score + candidate.score(text, indent)
		}
		best, next = next, best
	}
	sources := make([]int, len(rendered))
	j := highest(best, 0, len(best))
	for i := range slices.Backward(rendered) {
		sources[i] = j
		if cameFrom[i] != nil {
			j = int(cameFrom[i][j])
		}
	}
	return sources
}

// highest returns the index of the first highest score in a range.
func highest(scores []int, from, to int) int {
	return from + slices.Index(scores[from:to], slices.Max(scores[from:to]))
}

func (l *templateLine) isSeparator() bool { return l.start == "---" }

func endOfDocument(template []*templateLine, start int) int {
	if i := slices.IndexFunc(template[start+1:], (*templateLine).isSeparator); i >= 0 {
		return start + 1 + i
	}
	return len(template)
}

// score says how well the template's line explains a rendered one.
func (l *templateLine) score(text string, indent int) (score int) {
	const longest = 40
	isWhole := l.action == 0 && l.rest == ""
	switch {
	case l.start != "" && strings.HasPrefix(text, l.start):
		score = forStart + min(len(l.start), longest)/2
		if isWhole && text != l.start {
			score = -1 // an action on the next line may have added to it
		}
	case l.action == 0, indent < l.indent:
		return forMismatch
	case l.start != "": // a later line of what its action wrote
		return -1
	case indent == l.indent:
		return 1
	}
	if l.rest != "" && strings.HasSuffix(text, l.rest) {
		score += forRest
	}
	if l.start != "" && indent == l.indent {
		score += forIndent
	}
	return score
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
