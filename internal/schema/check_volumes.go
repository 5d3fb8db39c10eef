package schema

import (
	"maps"
	"slices"
)

func mountsHaveVolumes(pod Value) {
	volumes := pod.field("volumes").byName("name")
	claims := pod.object().field("spec", "volumeClaimTemplates").byName("metadata", "name")
	maps.Copy(volumes, claims)
	reported := map[string]bool{}
	for container := range pod.containers() {
		for _, field := range [...]string{"volumeMounts", "volumeDevices"} {
			for use := range container.field(field).items() {
				name := use.field("name")
				volume, found := volumes[string(name.Bytes())]
				if !found {
					if !reported[name.text()] {
						refersToNothing(name, "volume", volumes, `add it to the pod's "volumes"`)
					}
					reported[name.text()] = true
					continue
				}
				if field == "volumeDevices" && !claims[name.text()].isSet() &&
					!volume.has("persistentVolumeClaim") && !volume.has("ephemeral") {
					name.Report(Conflict, "the volume "+name.Show()+" is no claim, so it cannot be a device",
						`move it to "volumeMounts"`)
				}
			}
		}
	}
}

func envFilesAreInEmptyDirs(pod Value) {
	var volumes map[string]Value
	for container := range pod.containers() {
		for variable := range container.field("env").items() {
			if !variable.has("valueFrom", "fileKeyRef", "volumeName") {
				continue
			}
			if volumes == nil {
				volumes = pod.field("volumes").byName("name")
			}
			name := variable.field("valueFrom", "fileKeyRef", "volumeName")
			volume, found := volumes[name.text()]
			hasSource := func(source string) bool { return volume.has(source) }
			switch {
			case !found:
				refersToNothing(name, "volume", volumes, `add it to the pod's "volumes"`)
			case !hasSource("emptyDir") && slices.ContainsFunc(volumeSources, hasSource):
				name.Report(Conflict, "a variable can be read only from an emptyDir, which "+name.Show()+" is not",
					"name a volume of that type")
			}
		}
	}
}

func devicesAreNotMounted(container Value) {
	if !container.has("volumeDevices") {
		return
	}
	mounts := container.field("volumeMounts")
	names, paths := repeats{}, repeats{}
	for mount := range mounts.items() {
		names[mount.field("name").text()] = mount
		paths[mount.field("mountPath").text()] = mount
	}
	for device := range container.field("volumeDevices").items() {
		name, path := device.field("name"), device.field("devicePath")
		names.add(name.text(), name, Conflict, "volume")
		paths.add(path.text(), path, Conflict, "path")
	}
}

func projectedPaths(projected Value) {
	paths := repeats{}
	for source := range projected.field("sources").items() {
		for _, field := range [...]string{"secret", "configMap", "downwardAPI"} {
			for item := range source.field(field, "items").items() {
				path := item.field("path")
				paths.add(path.text(), path, Conflict, "path")
			}
		}
		for _, path := range [...]Value{
			source.field("clusterTrustBundle", "path"), source.field("podCertificate", "credentialBundlePath"),
			source.field("podCertificate", "keyPath"), source.field("podCertificate", "certificateChainPath"),
		} {
			if path.isSet() {
				paths.add(path.text(), path, Conflict, "path")
			}
		}
	}
}

func distinctPaths(items Value) {
	paths := repeats{}
	for item := range items.items() {
		path := item.field("path")
		paths.add(path.text(), path, Unwise, "path")
	}
}

func removedVolumeType(v Value) {
	v.key().Report(Unwise, "current nodes cannot mount a volume of type "+v.Label(), "use a CSI driver")
}

func fileMode(v Value) {
	if mode, _ := v.number(); mode < 0 || mode > 0o777 {
		v.Report(BadValue, v.Label()+" must be from 0 to 511, which is 0777 in octal"+v.butIs(),
			"write an octal mode with a leading zero, like 0644")
	}
}

func azureDiskAddress(disk Value) {
	prefix := "https://"
	if disk.field("kind").is("Managed") {
		prefix = "/subscriptions/"
	}
	if uri := disk.field("diskURI"); !hasAnyPrefix(uri.text(), prefix) {
		uri.Report(Conflict, `for this kind of disk, "diskURI" must begin with `+prefix, `correct it, or "kind"`)
	}
}

// claimTemplateNames checks the names of a StatefulSet's claims, which become those of volumes.
func claimTemplateNames(templates Value) {
	for template := range templates.items() {
		if name := template.field("metadata", "name"); name.isSet() {
			name.checkFormat(&LabelName)
		} else {
			template.lacks("metadata.name")
			template.markFaulty()
		}
	}
}

// isReplacedByClaim reports whether a StatefulSet's volume gives way to a claim template of the same name.
func isReplacedByClaim(volume Value) bool {
	w := volume.w
	if w.claims == nil {
		w.claims = map[string]bool{}
		for template := range w.root.Get("spec", "volumeClaimTemplates").Items() {
			w.claims[template.Get("metadata", "name").Text()] = true
		}
	}
	return w.claims[string(volume.Get("name").Bytes())]
}
