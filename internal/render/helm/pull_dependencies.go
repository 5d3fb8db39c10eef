package helm

import (
	"cmp"
	"path/filepath"
	"strings"

	"yamlsplit/internal/document"
	"yamlsplit/internal/render"
)

// pullDependencies gets those that a local chart and its local dependencies lack, as "helm dependency build" would.
func (r *Renderer) pullDependencies(c *Chart, depth int) error {
	if c.pulled != nil || c.IsPulled() || depth > mostNested {
		return nil
	}
	c.pulled = []dependency{}
	c.listed = nil
	c.paths = nil
	clear(c.subcharts)
	var waits []func() (Pulled, error)
	for entry := range c.metadata.root.Get("dependencies").Items() {
		name, url := entry.Get("name"), entry.Get("repository")
		if c.needsPull(entry) {
			version := cmp.Or(c.lockedVersion(entry), entry.Get("version"))
			c.pulled = append(c.pulled, dependency{entry: entry})
			waits = append(waits, r.StartPull(Remote{
				Address: Address{URL: url.Text(), Name: name.Text(), Version: version.Text()},
				At:      name, VersionAt: version, Written: []document.Node{name, url, version},
			}))
		}
	}
	for i, wait := range waits {
		var err error
		if c.pulled[i].Pulled, err = wait(); err != nil {
			return err
		}
	}
	for _, local := range c.localCharts() {
		if local == nil {
			continue
		}
		if err := r.pullDependencies(local, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// needsPull takes an entry of the chart's dependencies.
func (c *Chart) needsPull(entry document.Node) bool {
	url := entry.Get("repository").Text()
	return strings.Contains(url, "://") && !strings.HasPrefix(url, "file://") && !c.hasVendored(entry.Get("name").Text())
}

// lackedBelow returns the name of a remote dependency that a local one lacks, or "". Helm would not notice that.
func (c *Chart) lackedBelow(seen map[string]bool) string {
	for _, local := range c.localCharts() {
		if local == nil || seen[local.Folder] {
			continue
		}
		seen[local.Folder] = true
		for entry := range local.metadata.root.Get("dependencies").Items() {
			if local.pulled == nil && local.needsPull(entry) {
				return entry.Get("name").Text()
			}
		}
		if name := local.lackedBelow(seen); name != "" {
			return name
		}
	}
	return ""
}

// dependency is an entry of Chart.yaml that was pulled.
type dependency struct {
	Pulled
	entry document.Node
}

// lockedVersion returns the one in Chart.lock, if that is within the entry's range, or the zero Node.
func (c *Chart) lockedVersion(entry document.Node) document.Node {
	file := filepath.Join(c.Folder, "Chart.lock")
	for locked := range render.Parse(file, c.read(file), asHelm).First().Get("dependencies").Items() {
		version := locked.Get("version")
		if locked.Get("name").Is(entry.Get("name").Text()) &&
			highestIn([]string{version.Text()}, entry.Get("version").Text()) != "" {
			return version
		}
	}
	return document.Node{}
}
