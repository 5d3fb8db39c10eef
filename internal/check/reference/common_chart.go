package reference

import "yamlsplit/internal/document"

// This file reads the values of bjw-s's common chart, which app-template and many others are built on.

// takeChartVolume takes a volume, with its mounts.
func (f *Facts) takeChartVolume(l link, volume document.Node, namespace string) {
	u := f.take(l, volume, namespace)
	if u == nil || volume.Get("items").Len() > 0 {
		return
	}
	addMount := func(mount document.Node) { f.addSubPath(*u, mount) }
	each(volume, "globalMounts", addMount)
	for _, containers := range volume.Get("advancedMounts").Pairs() {
		for _, mounts := range containers.Pairs() {
			each(mounts, "", addMount)
		}
	}
}

// markForeign takes the references in all of a release's values. The chart makes only the objects that those ask for.
func markForeign(uses []use, values document.Node) {
	if values.Get("controllers").Len() == 0 || values.Get("rawResources").Len() > 0 {
		return
	}
	makesClaims := false
	for _, volume := range values.Get("persistence").Pairs() {
		makesClaims = makesClaims || !volume.Get("size").IsNull()
	}
	isForeign := map[string]bool{
		"ConfigMap":             values.Get("configMaps").IsNull() && values.Get("configMapsFromFolder").IsNull(),
		"Secret":                values.Get("secrets").IsNull() && values.Get("secretsFromFolder").IsNull(),
		"PersistentVolumeClaim": !makesClaims,
	}
	for i := range uses {
		uses[i].isForeign = isForeign[uses[i].kind]
	}
}
