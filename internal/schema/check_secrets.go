package schema

import (
	"encoding/json"
	"slices"

	"yamlsplit/internal/document"
)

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
	v.field("type").Report(Missing, "a Secret of this type needs the key "+eitherField(names),
		`add it to "data" or "stringData"`)
	return entry, nil
}

func (v Value) needsJSON(name string) {
	var settings map[string]json.RawMessage
	if entry, text := v.needsKey(name); entry.Kind() != document.Missing && json.Unmarshal(text, &settings) != nil {
		entry.Report(BadValue, "the value of "+entry.Label()+" is not a JSON object",
			"make it with kubectl create secret docker-registry")
	}
}
