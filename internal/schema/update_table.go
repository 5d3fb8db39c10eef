package schema

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"yamlsplit/internal/schema/lifecycle"
)

// updateTable holds what the server asks of an update. Its head explains its words.
//
//go:embed updates.txt
var updateTable string

// updateRule is one field of a line of the table, with one of the line's words.
type updateRule struct {
	path           []string // to the struct that has the field
	field          string   // or "." for the struct itself
	word, argument string
	from, before   lifecycle.Release // zero if there is no such bound
}

// updateIndex holds the rules by type, in the table's order.
type updateIndex map[string][]updateRule

var updateRules = sync.OnceValue(func() updateIndex { return indexUpdates(updateTable) })

func indexUpdates(text string) updateIndex {
	index := updateIndex{}
	for name, sections := range indexRules(text) {
		for line := range strings.Lines(strings.Join(sections, "\n")) {
			line, _, _ = strings.Cut(line, "#")
			index[name] = append(index[name], parseUpdateLine(strings.Fields(line))...)
		}
	}
	return index
}

func parseUpdateLine(words []string) (rules []updateRule) {
	if len(words) == 0 {
		return nil
	}
	var rule updateRule
	words, rule.before = cutBound(words, "before")
	words, rule.from = cutBound(words, "from")
	for path := range strings.SplitSeq(words[0], ",") {
		steps := strings.Split(path, ".")
		if path == "." {
			steps = []string{path}
		}
		rule.path = steps[:len(steps)-1]
		rule.field = steps[len(steps)-1]
		for _, word := range words[1:] {
			rule.word, rule.argument, _ = strings.Cut(word, ":")
			rules = append(rules, rule)
		}
	}
	return rules
}

// cutBound takes an end such as "from 1.30" off a line.
func cutBound(words []string, bound string) (rest []string, release lifecycle.Release) {
	last := len(words) - 2
	if words[last] != bound {
		return words, 0
	}
	release, err := lifecycle.ParseRelease(words[last+1])
	if err != nil {
		panic("updates.txt: " + err.Error())
	}
	return words[:last], release
}

func (u *comparison) rulesOf(typeName string) []updateRule {
	return slices.DeleteFunc(slices.Clone(u.rules[typeName]), func(rule updateRule) bool {
		return u.release < rule.from || rule.before != 0 && u.release >= rule.before
	})
}

// judge applies a rule of a kind to an object of that kind.
func (rule updateRule) judge(c change) {
	if len(rule.path) > 0 {
		inner := c.field(rule.path[0])
		rule.path = rule.path[1:]
		rule.judge(inner)
		for _, item := range inner.items() {
			rule.judge(item)
		}
		return
	}
	field := c
	if rule.field != "." {
		field = c.field(rule.field)
	}
	switch rule.word {
	case "immutable":
		field.forbidChanges()
	case "no-addition":
		field.forbidAddition()
	case "no-change":
		field.forbidChangesIfInBoth()
	case "no-removal":
		field.forbidRemoval()
	case "mutable":
		c.allow(rule.field)
	case "generated":
		if c.isExport && !field.new.isWritten() {
			c.allow(rule.field)
		}
	case "check":
		updateCheckNamed(rule.argument)(field)
	case "default", "default-from", "defaults": // setDefaults has applied them
	default:
		panic("updates.txt: no such word as " + rule.word)
	}
}

func updateCheckNamed(name string) func(change) {
	switch name {
	case "addedTolerations":
		return onlyAddedTolerations
	case "attributesClass":
		return keepsAttributesClass
	case "claimClass":
		return sameClaimClass
	case "claimSize":
		return claimSize
	case "claimSource":
		return sameClaimSource
	case "completions":
		return sameCompletions
	case "csiNodeDrivers":
		return sameCSINodeDrivers
	case "exportedPod":
		return allowInjectedFields
	case "gatedPod":
		return gatedPodScheduling
	case "immutableData":
		return sameDataIfImmutable
	case "jobSelector":
		return allowGeneratedSelector
	case "podAnnotations":
		return samePodAnnotations
	case "podRequests":
		return samePodRequests
	case "renamedNodeLabels":
		return allowRenamedNodeLabels
	case "sameSet":
		return sameSet
	case "serviceAddresses":
		return sameServiceAddresses
	case "loadBalancer":
		return sameLoadBalancer
	case "addedItems":
		return onlyAddedItems
	case "shorterDeadline":
		return onlyShorterDeadline
	case "storedVersions":
		return keepsStoredVersions
	case "suspendedJob":
		return allowSchedulingIfSuspended
	case "suspendedJobResources":
		return allowResourcesIfSuspended
	}
	panic("updates.txt: no such check as " + name)
}
