package rule

import "yamlsplit/internal/schema"

var duplicateEnv = Rule{
	Name:    "duplicate-env",
	Summary: "A container sets one variable twice",
	Help:    "The later value wins, and server-side apply refuses the repeat. Delete one.",
	classes: []schema.Class{schema.RepeatedEnv},
}
