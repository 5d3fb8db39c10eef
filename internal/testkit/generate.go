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
	Level Level

	keys              int
	anchors, mappings []string // the anchors of the document so far, and those of them on mappings
}

// Level is how much of YAML a Generator uses.
type Level int

// The levels.
const (
	Common Level = iota
	Rich         // also anchors, aliases, merges, tags, tabs and explicit keys
	Rare         // also the valid forms that yaml.v3 refuses
)

// NewGenerator returns a Generator that gives the same text for the same seed.
func NewGenerator(seed uint64) *Generator {
	return &Generator{Rand: rand.New(rand.NewPCG(seed, 0))}
}

// Pick returns one of the choices.
func (g *Generator) Pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// Document returns a block mapping.
func (g *Generator) Document() string {
	g.anchors, g.mappings = nil, nil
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
		insert := g.Pick("", "", " ", "\n", "\t", "\r", ":", ": ", "- ", "#", " #", "'", `"`, `\`, "[", "]",
			"{", "}", ",", "?", "|", ">", "&a ", "*a", "!", "---", "...", "%")
		text = text[:i] + insert + text[min(len(text), i+g.IntN(3)):]
	}
	return text
}

func (g *Generator) word() string {
	return g.Pick("web", "a b", "8080", "-1", "0644", "0x1F", "1e3", "1.10", ".5",
		"yes", "No", "true", "null", "~", "2024-01-15", "1:30", "100Mi", "--flag=x", "a:b", "a#b", "http://h/p",
		"é", "日本", "😀", "it's", "a-very-long-word-that-takes-several-machine-words", "=", "$(X)")
}

func (g *Generator) key() string {
	g.keys++
	return fmt.Sprintf(g.Pick("k%d", "k%d", "a.b/c-%d", "two words%d", `"q %d"`, "'s:%d'", "%d", "é%d"), g.keys)
}

func (g *Generator) endLine(indent string) string {
	if g.sometimes(Rich, 20) {
		return g.Pick("\t\n", "\t# note\n")
	}
	if g.sometimes(Rare, 30) {
		return g.Pick("\n\t\n", "\n"+indent+"  \t\n", "\n\t# note\n")
	}
	return g.Pick("\n", "\n", "\n", "\n", "  \n", " # note\n", "\n\n", "\n# note\n", "\n"+indent+"# note: [x\n")
}

func (g *Generator) mapping(indent string, depth int) (text string) {
	for i := range 1 + g.IntN(4) {
		key := g.key()
		switch {
		case i == 0 && g.sometimes(Rare, 40):
			key = ""
		case g.sometimes(Rich, 10):
			key = g.Pick("? "+key+"\n"+indent, "&key "+key, key+"\t")
		default:
			key += g.Pick("", "", "", " ")
		}
		text += indent + key + ":" + g.value(indent, depth, true) + g.merge(indent)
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
	if alias := g.alias(g.anchors); alias != "" {
		return " " + alias + g.endLine(indent)
	}
	n := g.IntN(12)
	properties, done := g.properties(n < 2 && depth > 0)
	defer done()
	if !inMapping && g.Level < Rare { // a tab after a dash is a rare form
		properties = strings.ReplaceAll(properties, "\t", " ")
	}
	return properties + g.content(indent, inner, n, depth, inMapping)
}

// content returns the nth sort of value, less its properties.
func (g *Generator) content(indent, inner string, n, depth int, inMapping bool) string {
	switch {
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
	gap := g.Pick(" ", " ", " ", "  ", "\n"+inner)
	if g.sometimes(Rare, 20) || inMapping && gap == " " && g.sometimes(Rich, 10) {
		gap += "\t"
	}
	return gap + g.scalar(inner) + g.endLine(indent)
}

func (g *Generator) scalar(indent string) string {
	text := g.word()
	for g.IntN(4) == 0 {
		text += g.Pick(g.blank(), "\n"+indent, " \n\n"+indent) + g.word()
	}
	switch g.IntN(5) {
	case 0:
		return "'" + strings.ReplaceAll(text, "'", "''") + g.Pick("", " ", ": #", "\t", "\n"+indent+"# x") + "'"
	case 1:
		return `"` + text + g.Pick("", `\n`, `\"`, `\\`, `\u00e9`, `\x7f`, `\N`,
			`\U0001F600`, "\\\n"+indent+"x", `\n\n`, `\t `, `\r\n`) + `"`
	}
	return text
}

func (g *Generator) blockScalar(indent string) string {
	text := g.Pick("|", ">") + g.Pick("", "", "-", "+", "2", "2-", "+2")
	text += g.Pick("\n", "\n", g.blank()+"# note\n", "\n\n") + indent + "  "
	if g.sometimes(Rare, 5) {
		text += "\t"
	}
	text += "first\n"
	for range g.IntN(5) {
		text += g.Pick("", indent, indent+"  ", indent+"  "+g.word(), indent+"    deeper ",
			indent+"  # text", indent+"  ---", indent+"  \ttab") + "\n"
	}
	return text
}

func (g *Generator) flowItem(indent string, depth int) string {
	if alias := g.alias(g.anchors); alias != "" {
		return alias
	}
	if depth > 0 && g.IntN(3) == 0 {
		return g.flow(indent, depth-1)
	}
	if g.sometimes(Rich, 10) {
		return g.Pick("&in ", "!Ref ") + g.rareOr(":x", g.scalar(indent))
	}
	return g.flowScalar(indent)
}

func (g *Generator) flow(indent string, depth int) string {
	isMapping := g.IntN(2) == 0
	var items []string
	for range g.IntN(4) {
		item := g.flowItem(indent, depth)
		switch {
		case isMapping && g.sometimes(Rare, 10):
			item = g.key() + "\n" + indent + ": " + item
		case len(items) == 0 && g.sometimes(Rare, 40):
			item = ": " + item
		case isMapping && g.sometimes(Rich, 20):
			item = g.key()
		case isMapping, g.sometimes(Rich, 20):
			item = g.key() + ":" + g.blank() + item
		}
		items = append(items, item)
	}
	comma := g.Pick(",", ","+g.blank(), ",\n"+indent, ", # note\n"+indent)
	text := g.Pick("", " ", "\n"+indent) + strings.Join(items, comma) + g.Pick("", " ", "\n"+indent)
	if isMapping {
		return "{" + text + "}"
	}
	return "[" + text + "]"
}

// SeedDocuments gives a fuzz target its first inputs.
func SeedDocuments(f *testing.F) {
	g := NewGenerator(3)
	for i := range 60 {
		g.Level = Level(i % 3)
		f.Add(g.Document())
	}
	f.Add("a: &x {b: 1}\nc: {<<: *x, d: !!str 2}\n")
	f.Add("kind: List\nitems:\n# one\n- a: |\n    x\n- b: [1,\n  2]\n")
	f.Add("---\n1\n2\n")
	f.Add(`{"a": [1.5e3, "\ud83d\ude00\/", null]}`)
}
