package problem

import (
	"slices"
	"strings"
	"unicode"
)

// Nearest returns the name that word is most likely a misspelling of, or ""
// if none is close.
func Nearest(word string, names []string) string {
	best, limit := "", max(1, min(3, len(word)/3))+1
	for _, name := range names {
		if len(word)-len(name) >= limit {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(name)); d < limit {
			best, limit = name, d
		}
	}
	return best
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			cost := above[j]
			if a[i] != b[j] {
				cost++
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				cost = min(cost, older[j-1]+1)
			}
			row[j+1] = min(cost, above[j+1]+1, row[j]+1)
		}
	}
	return row[len(b)]
}

// IsOneEditFrom reports whether a letter was dropped, added or changed, or two were swapped.
func IsOneEditFrom(a, b string) bool {
	if a == b {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && b == a[1:]+a[:1]
}

// IsMisspeltName leaves out the names that differ on purpose, as db-1 and db-2 or zone-a and zone-b do.
// Unlike IsTypo, it takes a changed letter: its findings are only warnings.
func IsMisspeltName(written, meant string) bool {
	const shortest = 5
	series := func(name string) string {
		words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
		return strings.Join(slices.DeleteFunc(words, func(word string) bool { return len(word) <= 2 }), "-")
	}
	isSeparator := strings.ReplaceAll(written, ".", "-") == strings.ReplaceAll(meant, ".", "-")
	return len(meant) >= shortest && IsOneEditFrom(written, meant) && (isSeparator || series(written) != series(meant))
}
