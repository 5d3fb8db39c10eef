//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// flatten returns an object's scalars and empty collections, by path.
func flatten(o object) map[string]string {
	leaves := map[string]string{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		fields, _ := v.(map[string]any)
		items, _ := v.([]any)
		for key, field := range fields {
			walk(path+"."+key, field)
		}
		for i, item := range items {
			walk(fmt.Sprintf("%s[%d]", path, i), item)
		}
		if len(fields)+len(items) == 0 {
			leaves[path] = fmt.Sprintf("%#v", v)
		}
	}
	walk("", map[string]any(o))
	return leaves
}

var (
	// bookkeeping is what differs between two copies of one object, however they were made.
	bookkeeping = regexp.MustCompile(`^\.status|` +
		`^\.metadata\.(uid|resourceVersion|generation|creationTimestamp|managedFields|annotations$)|` +
		`last-applied-configuration$|deployment\.kubernetes\.io/revision$|daemonset\.template\.generation$|` +
		`controller-uid$|yamlsplit/(template-digest|owner|token)$`)
	allocatedPath = regexp.MustCompile(`\.(nodePort|healthCheckNodePort)$`)
	allocatedText = regexp.MustCompile(`10\.0\.\d+\.\d+|kube-api-access-\w+`)
)

// essence returns what must be equal in two stored copies of an object, which may differ in name.
func essence(stored object) map[string]string {
	leaves := flatten(stored)
	name := strings.NewReplacer(stored.text("metadata", "name"), "NAME")
	for path, text := range leaves {
		switch {
		case bookkeeping.MatchString(path), text == `"foregroundDeletion"`:
			delete(leaves, path)
		case stored["aggregationRule"] != nil && strings.HasPrefix(path, ".rules"): // a controller writes them
			delete(leaves, path)
		case allocatedPath.MatchString(path):
			leaves[path] = "allocated"
		case path == ".metadata.name", strings.HasSuffix(path, "job-name"), strings.HasSuffix(path, "/metadata.name"):
			leaves[path] = name.Replace(text)
		default:
			leaves[path] = allocatedText.ReplaceAllString(text, "allocated")
		}
	}
	return leaves
}

// differences lists the paths at which two flattened objects differ.
func differences(got, want map[string]string) (lines []string) {
	both := map[string]string{}
	maps.Copy(both, got)
	maps.Copy(both, want)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if got[path] != want[path] {
			lines = append(lines, fmt.Sprintf("%s is %.80s, not %.80s", path, got[path], want[path]))
		}
	}
	return lines
}

// fresh returns what the server would store if it created the object now, under another name.
func (c *cluster) fresh(o object) (object, error) {
	renamed := o.copy()
	renamed.at("metadata")["name"] = "fresh-copy"
	return c.dryRun(c.collection(o), renamed)
}
