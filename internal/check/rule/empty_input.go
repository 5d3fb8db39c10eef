package rule

import "yamlsplit/internal/problem"

var emptyInput = Rule{
	Name:    problem.EmptyInput,
	Summary: "There are no documents",
	Help:    "Check the command that feeds this one. --allow-empty accepts empty input.",
}
