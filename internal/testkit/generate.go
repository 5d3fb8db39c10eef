package testkit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Generator writes YAML in every style. Most of it is valid.
type Generator struct {
	*rand.Rand
	keys int
}

// NewGenerator returns a Generator that gives the same text for the same seed.
func NewGenerator(seed uint64) *Generator {
	return &Generator{Rand: rand.New(rand.NewPCG(seed, 0))}
}

// Pick returns one of the choices.
func (g *Generator) Pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// Document returns a block mapping.
func (g *Generator) Document() string {
	text := g.mapping("", 3)
	if g.IntN(8) == 0 {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// Damage returns text with a few bytes inserted or deleted.
func (g *Generator) Damage(text string) string {
	for range 1 + g.IntN(3) {
		i := g.IntN(len(text) + 1)
		insert := g.Pick("", "", " ", "\n", "\t", "\r", ":", ": ", "- ", "#", " #", "'", `"`, `\`, "[", "]", "{", "}", ",", "?", "|", ">", "&a ", "*a", "!", "---", "...", "%")
		text = text[:i] + insert + text[min(len(text), i+g.IntN(3)):]
	}
	return text
}

func (g *Generator) word() string {
	return g.Pick("web", "a b", "8080", "-1", "0644", "0x1F", "1e3", "1.10", ".5", "yes", "No", "true", "null", "~", "2024-01-15", "1:30",
		"100Mi", "--flag=x", "a:b", "a#b", "http://h/p", "é", "日本", "😀", "it's", "a-very-long-word-that-takes-several-machine-words", "=", "$(X)")
}

func (g *Generator) key() string {
	g.keys++
	return fmt.Sprintf(g.Pick("k%d", "k%d", "a.b/c-%d", "two words%d", `"q %d"`, "'s:%d'", "%d", "é%d"), g.keys)
}

func (g *Generator) endLine(indent string) string {
	return g.Pick("\n", "\n", "\n", "\n", "  \n", " # note\n", "\n\n", "\n# note\n", "\n"+indent+"# note: [x\n")
}

func (g *Generator) mapping(indent string, depth int) (text string) {
	for range 1 + g.IntN(4) {
		text += indent + g.key() + g.Pick(":", ":", ":", " :") + g.value(indent, depth, true)
	}
	return text
}

func (g *Generator) sequence(indent string, depth int) (text string) {
	for range 1 + g.IntN(3) {
		switch inner := indent + "  "; {
		case depth > 0 && g.IntN(3) == 0:
			text += indent + "- " + strings.TrimPrefix(g.mapping(inner, depth-1), inner)
		case depth > 0 && g.IntN(8) == 0:
			text += indent + "- " + strings.TrimPrefix(g.sequence(inner, depth-1), inner)
		default:
			text += indent + "-" + g.value(indent, depth, false)
		}
	}
	return text
}

// value returns what follows a colon or a dash, to the end of its last line.
func (g *Generator) value(indent string, depth int, inMapping bool) string {
	inner := indent + g.Pick(" ", "  ", "  ", "    ")
	switch n := g.IntN(12); {
	case n < 2 && depth > 0:
		return g.endLine(indent) + g.mapping(inner, depth-1)
	case n < 4 && depth > 0:
		if inMapping {
			inner = g.Pick(indent, inner)
		}
		return g.endLine(indent) + g.sequence(inner, depth-1)
	case n == 4:
		return " " + g.flow(inner, 2) + g.endLine(indent)
	case n == 5:
		return " " + g.blockScalar(indent)
	case n == 6:
		return g.endLine(indent)
	}
	return g.Pick(" ", " ", " ", "  ", "\n"+inner) + g.scalar(inner) + g.endLine(indent)
}

func (g *Generator) scalar(indent string) string {
	text := g.word()
	for g.IntN(4) == 0 {
		text += g.Pick(" ", "\n"+indent, " \n\n"+indent) + g.word()
	}
	switch g.IntN(5) {
	case 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + g.Pick("", " ", ": #", "\t", "\n"+indent+"# x") + "'"
	case 1:
		return `"` + text + g.Pick("", `\n`, `\"`, `\\`, `\u00e9`, `\x7f`, `\N`, `\U0001F600`, "\\\n"+indent+"x", `\n\n`, `\t `, `\r\n`) + `"`
	}
	return text
}

func (g *Generator) blockScalar(indent string) string {
	text := g.Pick("|", ">") + g.Pick("", "", "-", "+", "2", "2-", "+2") + g.Pick("\n", "\n", " # note\n", "\n\n") + indent + "  first\n"
	for range g.IntN(5) {
		text += g.Pick("", indent, indent+"  ", indent+"  "+g.word(), indent+"    deeper ", indent+"  # text", indent+"  ---", indent+"  \ttab") + "\n"
	}
	return text
}

func (g *Generator) flow(indent string, depth int) string {
	isMapping := g.IntN(2) == 0
	var items []string
	for range g.IntN(4) {
		item := g.scalar(indent)
		if depth > 0 && g.IntN(3) == 0 {
			item = g.flow(indent, depth-1)
		}
		if isMapping {
			item = g.key() + ": " + item
		}
		items = append(items, item)
	}
	text := g.Pick("", " ", "\n"+indent) + strings.Join(items, g.Pick(",", ", ", ",\n"+indent, ", # note\n"+indent)) + g.Pick("", " ", "\n"+indent)
	if isMapping {
		return "{" + text + "}"
	}
	return "[" + text + "]"
}

// SeedDocuments gives a fuzz target its first inputs.
func SeedDocuments(f *testing.F) {
	g := NewGenerator(3)
	for range 40 {
		f.Add(g.Document())
	}
	f.Add("a: &x {b: 1}\nc: {<<: *x, d: !!str 2}\n")
	f.Add("kind: List\nitems:\n# one\n- a: |\n    x\n- b: [1,\n  2]\n")
	f.Add("---\n1\n2\n")
	f.Add(`{"a": [1.5e3, "\ud83d\ude00\/", null]}`)
}
