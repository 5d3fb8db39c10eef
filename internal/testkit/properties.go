package testkit

import "fmt"

// This file is the Generator's part for anchors, aliases, merges, tags, tabs and rare forms.

// sometimes is true about once in n calls if the Generator is at this level or above.
func (g *Generator) sometimes(level Level, n int) bool { return g.Level >= level && g.IntN(n) == 0 }

// blank returns what parts two tokens on a line.
func (g *Generator) blank() string {
	if g.sometimes(Rich, 12) {
		return g.Pick("\t", " \t", "\t ")
	}
	return " "
}

// properties returns an anchor, a tag, both or neither, each after a blank. Call
// done when the node has been written: only then may aliases name it.
func (g *Generator) properties(isMapping bool) (text string, done func()) {
	anchor, tag := "", ""
	done = func() {}
	if g.sometimes(Rich, 5) {
		g.keys++
		name := fmt.Sprintf(g.Pick("a%d", "a-%d", "%d_"), g.keys)
		if g.sometimes(Rare, 4) {
			name = fmt.Sprintf(g.Pick("a.%d", "a/%d", "é%d", "a:%d", "a%d?"), g.keys)
		}
		anchor = g.blank() + "&" + name
		done = func() {
			g.anchors = append(g.anchors, name)
			if isMapping {
				g.mappings = append(g.mappings, name)
			}
		}
	}
	if g.sometimes(Rich, 10) {
		tag = g.blank() + g.Pick("!Ref", "!a.b/c", "!!python/tuple", "!<tag:example.org,2020:t>", "!Fn::Sub")
	}
	if anchor != "" && tag != "" && g.IntN(2) == 0 {
		return tag + anchor, done
	}
	return anchor + tag, done
}

// alias now and then returns an alias of one of the anchors, and otherwise "".
func (g *Generator) alias(anchors []string) string {
	if len(anchors) == 0 || !g.sometimes(Rich, 6) {
		return ""
	}
	return "*" + g.Pick(anchors...)
}

// merge now and then returns a line that merges other mappings, and otherwise "".
func (g *Generator) merge(indent string) string {
	first := g.alias(g.mappings)
	if first == "" {
		return ""
	}
	value := g.Pick(first, first, "["+first+", *"+g.Pick(g.mappings...)+" ]", "{<<: "+first+" , merged: 1}")
	return indent + "<<: " + value + g.endLine(indent)
}

// flowScalar is scalar inside brackets.
func (g *Generator) flowScalar(indent string) string {
	if g.sometimes(Rare, 6) {
		return g.Pick("http://h/p?q=1", "?x", ":x", "a ? b", "why?", `"a\/b"`)
	}
	if g.sometimes(Rich, 20) {
		return "!!str " + g.word()
	}
	return g.scalar(indent)
}

// rareOr now and then returns a rare form, and otherwise the usual text.
func (g *Generator) rareOr(rare, usual string) string {
	if g.sometimes(Rare, 6) {
		return rare
	}
	return usual
}
