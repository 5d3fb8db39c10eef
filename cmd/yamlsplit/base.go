package main

import (
	"cmp"

	"yamlsplit/internal/document"
	"yamlsplit/internal/repo"
	"yamlsplit/internal/schema/lifecycle"
)

// releaseIn returns the release that the config file names in a base, or zero. What a change to it breaks is new.
func (c *checker) releaseIn(base *repo.Tree) lifecycle.Release {
	const flag = "kubernetes-version"
	path := cmp.Or(c.found.path, c.config)
	if c.hasVersionFlag || path == "" || !base.Differs(base.Resolve(path)) {
		return 0
	}
	settings := document.First(base.Read(base.Resolve(path)))
	for _, section := range []document.Node{settings.Get("check"), settings} {
		for key, value := range section.Pairs() {
			if release, err := lifecycle.ParseRelease(value.Text()); flagName(key) == flag && err == nil {
				return release
			}
		}
	}
	return 0
}
