package main

import (
	"yamlsplit/internal/document"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
)

// releaseIn returns the release that the file names in a base, or zero. What a change to it breaks is new.
func (f foundConfig) releaseIn(base *repo.Tree) lifecycle.Release {
	const flag = "kubernetes-version"
	if f.sets[flag] == nil || !base.Differs(f.path) {
		return 0
	}
	settings := document.First(base.Read(base.Resolve(f.path)))
	for _, section := range []document.Node{settings.Get("check"), settings} {
		for key, value := range section.Pairs() {
			if release, err := lifecycle.ParseRelease(value.Text()); flagName(key) == flag && err == nil {
				return release
			}
		}
	}
	return 0
}
