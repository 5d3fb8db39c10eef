package rule

import "yamlsplit/internal/schema"

var serverWarning = Rule{
	Name:    "server-warning",
	Summary: "The server takes a value with a warning, or only server-side apply refuses it",
	Help:    "The value is unlikely to do what was meant. Change it as the hint says.",
	classes: []schema.Class{schema.Unwise, schema.RepeatedItem},
}
