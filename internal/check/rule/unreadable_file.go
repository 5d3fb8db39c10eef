package rule

import "yamlsplit/internal/pipeline"

var unreadableFile = Rule{
	Name:    pipeline.UnreadableFile,
	Summary: "A file or folder cannot be opened",
	Help:    "Nothing in it was checked. Fix the link or the permissions, or leave it out with --ignore-path.",
}
