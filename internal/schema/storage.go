package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"yamlsplit/internal/document"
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
	storage := amounts.field("storage")
	if size, _ := storage.number(); storage.isSet() && size <= 0 {
		storage.Report(BadValue, `"storage" must be above 0`+storage.butIs(), `write a size, like "1Gi"`)
	} else if !storage.isSet() {
		amounts.lacks("storage")
	}
}

func onlyStorage(capacity Value) {
	if !capacity.has("storage") {
		return
	}
	for name, v := range capacity.entries() {
		if name != "storage" {
			v.key().Report(BadValue, `a volume's capacity is only "storage"`, "delete "+v.Label())
		}
	}
}

func dataSources(spec Value) {
	source, reference := spec.field("dataSource"), spec.field("dataSourceRef")
	if reference.has("namespace") { // a server that does not allow this drops the field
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

// secretKeys checks that a Secret has what its type promises.
func secretKeys(secret Value) {
	switch secret.field("type").text() {
	case "kubernetes.io/tls":
		secret.needsKey("tls.crt")
		secret.needsKey("tls.key")
	case "kubernetes.io/basic-auth":
		secret.needsKey("username", "password")
	case "kubernetes.io/ssh-auth":
		if v, text := secret.needsKey("ssh-privatekey"); v.Kind() != document.Missing && len(text) == 0 {
			v.key().Report(BadValue, v.Label()+" cannot be empty", "give it a value")
		}
	case "kubernetes.io/dockercfg":
		secret.needsJSON(".dockercfg")
	case "kubernetes.io/dockerconfigjson":
		secret.needsJSON(".dockerconfigjson")
	case "kubernetes.io/service-account-token":
		const annotation = "kubernetes.io/service-account.name"
		if secret.field("metadata", "annotations", annotation).is("") {
			secret.field("type").Report(Missing, "a Secret of this type needs the annotation "+annotation, "add it")
		}
	}
}

// needsKey returns the first of some keys that a Secret has, and its decoded value.
func (v Value) needsKey(names ...string) (entry Value, text []byte) {
	for _, field := range [...]string{"stringData", "data"} {
		for name, entry := range v.field(field).entries() {
			if !slices.Contains(names, name) {
				continue
			}
			text = entry.Bytes()
			if field == "data" {
				text, _ = DecodeBytes(entry.Node)
			}
			return entry, text
		}
	}
	v.field("type").Report(Missing, "a Secret of this type needs the key "+eitherField(names), `add it to "data" or "stringData"`)
	return entry, nil
}

func (v Value) needsJSON(name string) {
	var settings map[string]json.RawMessage
	if entry, text := v.needsKey(name); entry.Kind() != document.Missing && json.Unmarshal(text, &settings) != nil {
		entry.Report(BadValue, "the value of "+entry.Label()+" is not a JSON object",
			"make it with kubectl create secret docker-registry")
	}
}

func keysAreNotEmpty(parameters Value) {
	for name, v := range parameters.entries() {
		if name == "" {
			v.key().Report(BadValue, "a key cannot be empty", "name it, or delete it")
		}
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

// commonSources are the types of volume that both a pod and a PersistentVolume can have.
const commonSources = `csi nfs hostPath iscsi fc awsElasticBlockStore gcePersistentDisk azureDisk azureFile cephfs
	cinder flexVolume flocker glusterfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume `

// atMostOneSource allows a pod's volume to have none, which makes it an emptyDir.
func atMostOneSource() Check {
	const own = "emptyDir secret configMap persistentVolumeClaim projected downwardAPI ephemeral gitRepo image "
	return checkOfFields("at-most-one", strings.Fields(own+commonSources))
}

func oneSource() Check { return checkOfFields("one-of", strings.Fields("local "+commonSources)) }

func fileMode(v Value) {
	if mode, _ := v.number(); mode < 0 || mode > 0o777 {
		v.Report(BadValue, v.Label()+" must be from 0 to 511, which is 0777 in octal"+v.butIs(),
			"write an octal mode with a leading zero, like 0644")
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
