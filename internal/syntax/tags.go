package syntax

import (
	"bytes"
	"iter"
	"regexp"
	"sort"
	"strings"
	"sync"
)

// Tag is what an explicit tag asks of a node.
type Tag uint8

// The tags. Those from BinaryTag on say something that the value alone does not, so the tree keeps their names.
const (
	NoTag Tag = iota
	StrTag
	NullTag
	BoolTag
	IntTag
	FloatTag
	MergeTag
	BinaryTag
	StandardTag // one of YAML's that JSON can do without, such as !!set
	AppTag      // an application's, such as !Ref
)

// HasName reports whether Tree.TagName knows the tag.
func (t Tag) HasName() bool { return t >= BinaryTag }

func tagOf(name string) Tag {
	switch name {
	case "":
		return NoTag
	case "!!str", "!!map", "!!seq":
		return StrTag
	case "!!null":
		return NullTag
	case "!!bool":
		return BoolTag
	case "!!int":
		return IntTag
	case "!!float":
		return FloatTag
	case "!!merge":
		return MergeTag
	case "!!binary":
		return BinaryTag
	case "!!timestamp", "!!set", "!!omap", "!!pairs":
		return StandardTag
	}
	return AppTag
}

// TagName is the name of the tag of the node at an offset: "!Ref", "!!set" or a URI.
type TagName struct {
	Offset int
	Name   string
}

// TagName returns the name of a node's tag, or "" if it has none that is kept.
func (t *Tree) TagName(n *Node) string {
	if !n.Tag.HasName() {
		return ""
	}
	i := sort.Search(len(t.TagNames), func(i int) bool { return t.TagNames[i].Offset >= int(n.Pos) })
	return t.TagNames[i].Name
}

// shortTag writes YAML's own tags with "!!", as yaml.v3 does.
func shortTag(name string) string {
	if rest, ok := strings.CutPrefix(name, "tag:yaml.org,2002:"); ok {
		return "!!" + rest
	}
	return name
}

var tagDirective = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%TAG[ \t]+(![a-zA-Z0-9-]*!|!)[ \t]+([\w!][\w;/?:@&=+$,.!~*'()-]*)([ \t]+#.*|[ \t]*)$`)
})

// tagPrefixes returns what each handle of the %TAG directives stands for, if the scanner can read them all.
func (t *Tree) tagPrefixes() (prefixes map[string]string, ok bool) {
	for _, line := range t.tagDirectives() {
		parts := tagDirective().FindSubmatch(line)
		if parts == nil || prefixes[string(parts[1])] != "" {
			return nil, false
		}
		if prefixes == nil {
			prefixes = map[string]string{}
		}
		prefixes[string(parts[1])] = string(parts[2])
	}
	return prefixes, true
}

// tagDirectives yields the %TAG lines that serve the document: its own or, failing those, an earlier one's.
func (t *Tree) tagDirectives() iter.Seq2[int, []byte] {
	return func(yield func(offset int, line []byte) bool) {
		for line := range bytes.Lines(t.Inherited) {
			if !yield(t.Marker, bytes.TrimSuffix(line, []byte("\n"))) {
				return
			}
		}
		for offset, line := range t.Directives() {
			if bytes.HasPrefix(line, []byte("%TAG")) && !yield(offset, line) {
				return
			}
		}
	}
}
