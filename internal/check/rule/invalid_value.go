package rule

import "yamlsplit/internal/schema"

var invalidValue = Rule{
	Name:    "invalid-value",
	Summary: "The server would refuse a value, alone or beside another",
	Help:    "Change the value to one that the message allows, or change the field that it conflicts with.",
	classes: []schema.Class{schema.BadValue, schema.Conflict},
}
