package repo

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"yamlsplit/internal/document"
)

// This file keeps out of a snapshot what "helm dependency build" has made for the checkout. With an upgraded
// subchart on both sides, all that the upgrade breaks would seem to be old.

// dropLaterArchives takes away each uncommitted archive of a dependency that was another in the snapshot.
func (s *Snapshot) dropLaterArchives(tracked map[string]gitEntry) {
	for file := range tracked {
		if filepath.Base(file) != "Chart.yaml" {
			continue
		}
		chart := filepath.Dir(file)
		entries, _ := realDisk.readDir(filepath.Join(chart, "charts")) // most charts have none
		for _, entry := range entries {
			archive := filepath.Join(chart, "charts", entry.Name())
			if _, isTracked := tracked[archive]; !isTracked && s.disk.overlays[archive] == nil && s.isLater(archive) {
				s.set(archive, overlay{isAbsent: true})
			}
		}
	}
}

func (s *Snapshot) isLater(archive string) bool {
	chart, name := filepath.Dir(filepath.Dir(archive)), filepath.Base(archive)
	return filepath.Ext(name) == ".tgz" && slices.ContainsFunc(s.changedDependencies(chart, map[string]bool{}),
		func(d dependency) bool { return strings.HasPrefix(name, d.name+"-") })
}

type dependency struct{ name, version, repository string }

// changedDependencies returns those of a chart of the checkout that the snapshot lacks, or has otherwise.
func (s *Snapshot) changedDependencies(chart string, seen map[string]bool) []dependency {
	earlier := s.disk.dependenciesOf(chart)
	return slices.DeleteFunc(realDisk.dependenciesOf(chart), func(d dependency) bool {
		folder, isLocal := strings.CutPrefix(d.repository, "file://")
		return slices.Contains(earlier, d) &&
			(!isLocal || !s.changesChart(realPath(JoinUnlessAbsolute(chart, folder)), seen))
	})
}

// changesChart reports whether a chart's files differ, or those of a dependency. seen has the answers so far.
func (s *Snapshot) changesChart(chart string, seen map[string]bool) bool {
	if _, isSeen := seen[chart]; isSeen || !Holds(s.top, chart) {
		return seen[chart]
	}
	seen[chart] = false // charts may depend on each other
	isInChart := func(folder string) bool { return Holds(chart, folder) }
	seen[chart] = slices.ContainsFunc(slices.Collect(maps.Keys(s.disk.names)), isInChart) ||
		len(s.changedDependencies(chart, seen)) > 0
	return seen[chart]
}

func (d *disk) dependenciesOf(chart string) (all []dependency) {
	for _, name := range []string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"} {
		text, _ := d.readRegular(filepath.Join(chart, name), largeFile) // Helm says what is wrong with it
		for entry := range document.First(text).Get("dependencies").Items() {
			all = append(all,
				dependency{entry.Get("name").Text(), entry.Get("version").Text(), entry.Get("repository").Text()})
		}
	}
	return all
}
