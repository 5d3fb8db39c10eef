package helm

import (
	"slices"
	"strings"

	"yamlsplit/internal/pattern"
)

// This file follows a path of values into the block of a "with", where the dot stands for it.

var (
	action     = pattern.Lazy(`(?s)\{\{-?\s*(.*?)\s*-?\}\}`)
	withValues = pattern.Lazy(`^with +\$?\.Values((?:\.\w+)+)$`)
	opensBlock = pattern.Lazy(`^(?:if|with|range|define|block)\b`)
	// dotPath matches the dot, and any fields after it.
	dotPath = pattern.Lazy(`(?:^|[^\w$)])(\.[\w.]*)`)
)

// addTemplate is like addPaths, but counts only what the block of a "with" reads of its value.
func (t *valueTree) addTemplate(text []byte) {
	const deepest = 32
	var dots []*valueTree // of each open block, or nil if it is not a value's
	rest := action().ReplaceAllFunc(text, func(whole []byte) []byte {
		words := action().FindSubmatch(whole)[1]
		if match := withValues().FindSubmatch(words); match != nil && len(dots) < deepest {
			dots = append(dots, t.at(string(match[1])))
			return nil
		}
		for _, dot := range dots[:min(len(dots), deepest)] {
			if dot != nil {
				dot.addDotPaths(words)
			}
		}
		switch {
		case opensBlock().Match(words):
			dots = append(dots, nil)
		case string(words) == "end" && len(dots) > 0:
			if dot := dots[len(dots)-1]; dot != nil && dot.children == nil { // any key makes it true
				dot.isWhole = true
			}
			dots = dots[:len(dots)-1]
		}
		return whole
	})
	for _, unclosed := range slices.DeleteFunc(dots, func(dot *valueTree) bool { return dot == nil }) {
		unclosed.isWhole = true
	}
	t.addPaths(rest)
}

func (t *valueTree) addDotPaths(words []byte) {
	for _, match := range dotPath().FindAllSubmatch(words, -1) {
		t.at(strings.TrimRight(string(match[1]), ".")).isWhole = true
	}
}
