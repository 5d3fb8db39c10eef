package repo

import (
	"bytes"
	"strings"
)

var (
	// envsubst, Flux and clusterctl fill in ${VAR}, make and kustomize $(VAR), and Chainsaw ($var).
	variable = lazyPattern(`\$\{[A-Za-z_{][^}]*\}|\$\([A-Za-z_][^)]*\)|\$[A-Z_][A-Z0-9_]+|^\(\$\w+\)$`)
	// People and scripts fill in these. The first is also the form of Argo CD's Vault plugin.
	blank = lazyPattern(`<[\w#:/. |-]+>|__\w+__|%%?[A-Z_]+%|@[A-Z_]+@|#\{\w+\}|` +
		`PLACEHOLDER|CHANGE[_-]?ME|REPLACE|YOUR[_-]`)
	standIn = lazyPattern(`^[_*.-]*$|^0$|[A-Z]{2}[_-][A-Z]{2}|` +
		`(?i)placeholder|change.?me|replace|overrid|overwrit|overlay|patch|dummy|unset|not.used|^(tbd|todo|xxx+)$`)
)

// HasVariable reports whether text holds a variable that a later tool substitutes, such as ${VAR}.
func HasVariable(text []byte) bool { return bytes.ContainsRune(text, '$') && variable().Match(text) }

// IsBlank reports whether a value is marked as one to fill in, as <your-domain> is.
func IsBlank(text string) bool { return blank().MatchString(text) }

// IsStandIn reports whether a value of a kustomize base looks as if it were written only to be replaced.
func IsStandIn(text string) bool { return IsBlank(text) || standIn().MatchString(text) }

// Readable rewrites the variables that keep a text from being YAML, and moves
// no other character. Inside brackets a ${VAR} is not a value, but a $(VAR) is.
// A variable on a line of its own stands for whole lines, and is blanked out.
func Readable(text []byte) []byte {
	text = bytes.Clone(text)
	for line := range bytes.Lines(text) {
		start := -1
		depth := 0
		for i, c := range line {
			switch {
			case c == '{' && (depth > 0 || i > 0 && line[i-1] == '$'):
				line[i] = '('
				if depth == 0 {
					start = i - 1
				}
				depth++
			case c == '}' && depth > 0:
				line[i] = ')'
				depth--
				if depth == 0 && len(bytes.TrimSpace(line)) == i+1-start {
					copy(line[start:], strings.Repeat(" ", i+1-start))
				}
			case depth > 0 && bytes.ContainsRune([]byte(",[]?: #"), rune(c)):
				line[i] = '_'
			}
		}
	}
	return text
}
