package syntax

import (
	"cmp"
	"fmt"
	"sync"

	"yamlsplit/internal/bytescan"
	"yamlsplit/internal/problem"
)

// This file decides what yaml.v3 is given. It takes some 300 bytes for each
// node, so it reads a document only up to a size. Past that, it sees just the
// text around the place where the scanner stopped, to explain what is wrong there.

const (
	maxGeneralBytes = 32 << 20
	maxGeneralMarks = 600_000 // each makes at most two nodes, or a comment
	heavyMarks      = 30_000
)

var marks = bytescan.Set(",:-?[{#")

// heavy lets only one worker at a time give yaml.v3 a large document.
var heavy sync.Mutex

// stop is where the scanner gave up, and what it had seen.
type stop struct {
	at        int
	isUnusual bool   // it never began, because of the character there
	read      []span // of the large collections and the open ones, the entries before the last
	forms     []Form
}

type span struct{ from, to int }

// readWithYAMLv3 is the general reader, and the judge of all that the scanner declines.
func (t *Tree) readWithYAMLv3(stopped *stop) *problem.Problem {
	count := countMarks(t.Src[t.content.From:])
	if count > maxGeneralMarks {
		return t.refuseLarge(stopped)
	}
	if count > heavyMarks {
		heavy.Lock()
		defer heavy.Unlock()
	}
	in := newYAMLInput(t, t.Src)
	root, failure := in.parse()
	if failure == nil {
		c := converter{Tree: t, in: in}
		c.convert(root, t.content.depth)
		if t.prob == nil {
			return nil
		}
	}
	// yaml.v3 may have stumbled over a form that is valid. The real error is then where the scanner stopped.
	if len(stopped.forms) > 0 {
		failure = cmp.Or(t.errorAt(stopped), failure)
	}
	if failure == nil {
		return t.prob
	}
	return t.explain(*failure)
}

// countMarks bounds the nodes in text. It stops counting past the limit.
func countMarks(text []byte) (count int) {
	if len(text) > maxGeneralBytes {
		return maxGeneralMarks + 1
	}
	for i := 0; i < len(text) && count <= maxGeneralMarks; i++ {
		if marks[text[i]] && (text[i] != '-' || text[i+1] <= ' ') {
			count++
		}
	}
	return count
}

func (t *Tree) refuseLarge(stopped *stop) *problem.Problem {
	limit := fmt.Sprintf("up to the limit of %s or about %d entries in a document",
		problem.Size(maxGeneralBytes), maxGeneralMarks)
	if stopped.isUnusual {
		return t.SyntaxProblem(stopped.at,
			"a Unicode line break, or a byte order mark, is read only "+limit,
			"delete the character, or write it as an escape inside double quotes")
	}
	if failure := t.errorAt(stopped); failure != nil {
		return t.explain(*failure)
	}
	return t.SyntaxProblem(stopped.at, "this is a mistake, or a rare form of YAML that is read only "+limit,
		`write this part more plainly, or divide the document with "---" lines`)
}
