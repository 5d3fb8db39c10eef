package repo

import (
	"bytes"
	"regexp"
	"strings"
)

func anyOf(expressions ...string) func() *regexp.Regexp {
	return lazyPattern(strings.Join(expressions, "|"))
}

// variable is what a program substitutes.
var variable = anyOf(
	`\$\{ *[A-Za-z_{][^}]*\}`, // ${VAR}: envsubst, Flux, clusterctl
	`\$[A-Z_][A-Z0-9_]+`,      // $VAR: envsubst
	`\$\([A-Za-z_][^)]*\)`,    // $(VAR): make, kustomize
	`^\(\$\w+\)$`,             // ($var): Chainsaw
)

// blank is what a person or a script fills in.
var blank = anyOf(
	`<[\w#:/. |-]+>`,  // <your-domain>, and Argo CD's Vault plugin
	`\(\([\w.-]+\)\)`, // ((NAME))
	`\{[A-Za-z]\w+\}`, // {name}
	`\[[A-Z]+_\w+\]`,  // [PROJECT_ID]
	`__\w+__`, `\$\$\w+\$\$`, `%[A-Z_]+%`, `@[A-Z_]+@`,
	`PLACEHOLDER`, `CHANGE[_-]?ME`, `REPLACE`, `YOUR[_-]`, `\.\.\.`, `goes here`,
)

// capitals is a blank in a sample, and elsewhere a mistake.
var capitals = anyOf(`\b[A-Z]{2,}(_[A-Z0-9]+)+\b`, `\b(NAME|NAMESPACE|VERSION|TAG|DOMAIN|HOSTNAME)\b`)

// standIn is what the author of a base writes where an overlay will put the real value.
var standIn = anyOf(
	`^[_*.-]*$`, `[A-Z]{2}[_-][A-Z]{2}`,
	`(?i:placeholder|change.?me|replace|overrid|overwrit|overlay|patch|dummy|unset|not.used|^(tbd|todo|xxx+)$)`,
)

// unquotable is a blank that YAML does not take for a value: @NAME@, %NAME%, or {NAME} with more text after it.
var unquotable = lazyPattern(`[ \[](@[A-Z][A-Z0-9_]+@|%%?[A-Z][A-Z0-9_]+%%?|\{[A-Z][A-Z0-9_]+\}[^\s,\]}])`)

// HasVariable reports whether text holds a variable that a later tool substitutes, such as ${VAR}.
func HasVariable(text []byte) bool { return bytes.ContainsRune(text, '$') && variable().Match(text) }

// IsBlank reports whether a value is marked as one to fill in, as <your-domain> is.
func IsBlank(text string) bool { return blank().MatchString(text) }

// IsSampleValue reports whether a value such as PROJECT_ID stands in a file that is kept to be copied or filled in.
func (t *Tree) IsSampleValue(file, text string) bool {
	isSample := hasWord(t.inProject(t.Resolve(file)),
		"template", "templates", "tpl", "docs", "example", "examples", "sample", "samples", "test", "tests", "hack")
	return isSample && capitals().MatchString(text)
}

// IsStandIn reports whether a value of a kustomize base looks as if it were written only to be replaced.
func IsStandIn(text string) bool { return IsBlank(text) || standIn().MatchString(text) }

// ReadPastVariables returns a file's text as rewriteVariables leaves it, or nil if that changes nothing.
func ReadPastVariables(file string) []byte {
	text := readSmall(file)
	if rewritten := rewriteVariables(text); !bytes.Equal(rewritten, text) {
		return rewritten
	}
	return nil
}

// rewriteVariables rewrites the variables that keep a text from being YAML, and moves
// no other character. Inside brackets a ${VAR} is not a value, but a $(VAR) is, and
// @VAR@ becomes $VAR@. A variable on a line of its own stands for whole lines, and is blanked out.
func rewriteVariables(text []byte) []byte {
	text = unquotable().ReplaceAllFunc(text, func(marked []byte) []byte {
		marked = bytes.ReplaceAll(marked, []byte("}"), []byte("_"))
		marked[1] = '$'
		return bytes.Replace(marked, []byte("$%"), []byte("$_"), 1)
	})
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
