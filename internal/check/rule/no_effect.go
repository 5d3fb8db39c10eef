package rule

import "yamlsplit/internal/problem"

// These rules are for what is written and has no effect. The plan and the builders make their findings.

var unlistedFile = Rule{
	Name:    problem.UnlistedFile,
	Summary: "A manifest or a folder lies beside a kustomization, and nothing lists it",
	Help:    `It is not deployed. List it under "resources", or in a comment if it is off on purpose.`,
}

var unmatchedImage = Rule{
	Name:    problem.UnmatchedImage,
	Summary: `An entry of "images" names no image of the build`,
	Help:    "kustomize passes over it in silence. Give the image's whole name, as the objects have it.",
}

var unreadValue = Rule{
	Name:    problem.UnreadValue,
	Summary: "A release sets a value that its chart never reads",
	Help:    "Helm passes over it in silence. Correct its spelling or its indentation, or delete it.",
}

var unsubstitutedVariable = Rule{
	Name:    problem.UnsubstitutedVariable,
	Summary: "A Flux Kustomization substitutes nothing, and has a variable that others define",
	Help:    `The object gets the variable's name for a value. Give the Kustomization a "postBuild".`,
}
