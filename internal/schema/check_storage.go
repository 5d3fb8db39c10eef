package schema

import (
	"slices"
	"strings"
)

func solePodAccess(modes Value) {
	all := slices.Collect(modes.items())
	isSole := func(mode Value) bool { return mode.is("ReadWriteOncePod") }
	if i := slices.IndexFunc(all, isSole); i >= 0 && len(slices.DeleteFunc(slices.Clone(all), isSole)) > 0 {
		all[i].Report(Conflict, "ReadWriteOncePod cannot stand with another access mode", "delete it, or the others")
	}
}

// hasStorage checks a claim's requests or a volume's capacity.
func hasStorage(amounts Value) {
	storage := amounts.noted().field("storage")
	if size, _ := storage.number(); storage.isSet() && size <= 0 {
		storage.Report(BadValue, `"storage" must be above 0`+storage.butIs(), `write a size, like "1Gi"`)
	} else if !storage.isSet() {
		amounts.lacks("storage")
	}
}

func onlyStorage(capacity Value) {
	for name, v := range capacity.entries() {
		if name != "storage" {
			meant := ""
			if !capacity.has("storage") {
				meant = "storage"
			}
			v.key().reportSuggesting(meant, BadValue, `a volume's capacity is only "storage"`, "delete "+v.Label())
			capacity.markFaulty()
		}
	}
}

func dataSources(spec Value) {
	source, reference := spec.field("dataSource"), spec.field("dataSourceRef")
	// From a claim of its own, a server drops a reference to another namespace unless it allows them.
	if !reference.field("namespace").is("") {
		return
	}
	// From a claim of its own, though not from a template, the server drops a lone source that it does not know.
	isKnown := source.field("kind").is("PersistentVolumeClaim") && source.field("apiGroup").is("") ||
		source.field("kind").is("VolumeSnapshot") && source.field("apiGroup").is("snapshot.storage.k8s.io")
	if isKnown || reference.isSet() || spec.object().Name != "core.v1.PersistentVolumeClaim" {
		source.checkDataSource()
	}
	reference.checkDataSource()
	for _, name := range [...]string{"apiGroup", "kind", "name"} {
		if source.isSet() && reference.isSet() && !source.field(name).is(reference.field(name).text()) {
			source.Report(Conflict, `"dataSource" differs from "dataSourceRef"`, "delete it")
			return
		}
	}
}

func (v Value) checkDataSource() {
	kind, group := v.field("kind"), v.field("apiGroup")
	switch {
	case !v.isSet():
	case !v.has("name"):
		v.lacks("name")
	case !kind.isSet():
		v.lacks("kind")
	case !group.is(""):
		group.checkFormat(&SubdomainName)
	case !kind.is("PersistentVolumeClaim"):
		v.lacksBecause(" for a kind other than PersistentVolumeClaim", "apiGroup")
	}
}

func keysAreNotEmpty(parameters Value) {
	for name, v := range parameters.entries() {
		if name == "" {
			v.key().Report(BadValue, "a key cannot be empty", "name it, or delete it")
		}
	}
}

// commonSources are the types of volume that both a pod and a PersistentVolume can have.
const commonSources = `csi nfs hostPath iscsi fc awsElasticBlockStore gcePersistentDisk azureDisk azureFile
	cephfs cinder flexVolume flocker glusterfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos
	vsphereVolume`

var volumeSources = strings.Fields(
	"emptyDir secret configMap persistentVolumeClaim projected downwardAPI ephemeral gitRepo image " + commonSources)

// atMostOneSource allows a pod's volume to have none, which makes it an emptyDir.
func atMostOneSource() Check { return checkOfFields("at-most-one", volumeSources) }

func oneSource() Check { return checkOfFields("one-of", strings.Fields("local "+commonSources)) }
