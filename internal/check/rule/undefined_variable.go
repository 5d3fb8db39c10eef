package rule

import "yamlsplit/internal/problem"

var undefinedVariable = Rule{
	Name:    problem.UndefinedVariable,
	Summary: "Flux has no value for a variable",
	Help:    "Flux fails, or before 2.9 leaves it empty. Define it, give it a default, or write $${NAME}.",
}
